"""`guards hook pre-commit`, as git, pre-commit and prek run it."""

import os

import click

from guards.catalog import judge, read_policy
from guards.cli.options import format_option, only_option, show
from guards.git import sources
from guards.git.repository import Repository
from guards.git.trees import WorkingTree


class _FilesLast(click.Command):
    """Runners put no `--` before file names, and a file may be called `--help`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        position = 0
        while position < len(args) and args[position].startswith("--"):
            if args[position] == "--" or os.path.lexists(args[position]):
                break
            position += 2 if args[position] in ("--only", "--format") else 1
        if args[position : position + 1] != ["--"]:
            args = [*args[:position], "--", *args[position:]]
        return super().parse_args(ctx, args)


@click.command("pre-commit", cls=_FilesLast)
@click.argument("files", nargs=-1)
@only_option
@format_option("sarif", "github")
def command(files: tuple[str, ...], only: tuple[str, ...], form: str) -> int:
    """Judge the commit being made, or what a runner hands over."""
    under_runner = "PRE_COMMIT" in os.environ
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    with Repository() as repository:
        tree = WorkingTree(repository)
        if start and end:
            change = sources.net_change(repository, start, end)
        elif "GIT_INDEX_FILE" in os.environ or not files:
            change = sources.staged(repository)
        else:
            # `run --all-files` and `run --files` look alike, and have nothing staged.
            change = sources.named_files(tree, files)
        report = judge([change], read_policy(tree), only)
        if under_runner:
            # The runner leaves out what the user's `files` and `exclude` patterns reject.
            present = {edit.path for edit in change.edits if edit.new is not None}
            named = {os.path.normpath(file).replace(os.sep, "/") for file in files}
            report = report.without(present - named if files else ())
    return show(report, form, quiet=True)
