"""`guards grade`"""

import os
import sys

import click

from guards.catalog import read_policy
from guards.cli.options import format_option
from guards.core.document import Document
from guards.core.errors import GuardsError
from guards.core.files import FolderTree, is_inside, read_file
from guards.core.limits import MAX_FILE_BYTES
from guards.core.text import decode
from guards.git.repository import NotARepositoryError, Repository
from guards.git.trees import WorkingTree


@click.command("grade")
@click.argument("file")
@click.option(
    "--rubric",
    type=click.Choice(["v1", "v2"]),
    default="v2",
    help="v1 is the published rubric, weaknesses included; v2, the default, is stricter.",
)
@format_option()
def command(file: str, rubric: str, form: str) -> int:
    """Grade a loop prompt or script.

    FILE may be - for standard input. The exit status is 1 if the gate rejects the loop; the
    score never changes it.
    """
    content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if file == "-" else read_file(file)
    if len(content) > MAX_FILE_BYTES:
        raise GuardsError(f"{file} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    try:
        repository = Repository()
    except NotARepositoryError:
        return _show(_document(file, content, FolderTree(".")), rubric, form)
    with repository:
        return _show(_document(file, content, WorkingTree(repository)), rubric, form)


def _document(file: str, content: bytes, tree: FolderTree) -> Document:
    config = read_policy(tree).config
    if file == "-":
        return Document(file, decode(content), config, tree)
    place = os.path.realpath(file)
    if not is_inside(place, tree.root):
        tree = FolderTree(os.path.dirname(place))
    return Document(tree.name_of(place), decode(content), config, tree)


def _show(document: Document, rubric: str, form: str) -> int:
    # Imported here, so that `guards --help` does not compile the rubrics.
    from guards.loops.grading import grade
    from guards.output.data import to_json
    from guards.output.grade import grade_data, render

    result = grade(document, rubric)
    click.echo(to_json(grade_data(result)) if form == "json" else render(result))
    return int(result.gate == "reject")
