"""A commit's files on disk, without touching the user's working tree."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from guards.git.process import environment_for_another_repository, run_git
from guards.git.repository import Repository

# Build folders are not lent: a build of other sources would leave the user's own out of date.
_DEPENDENCY_FOLDERS = (".venv", "venv", "node_modules", "vendor", ".bundle")


def differs_from_head(repository: Repository, *, count_untracked: bool) -> bool:
    repository.require_working_tree()
    untracked = f"--untracked-files={'normal' if count_untracked else 'no'}"
    if repository.run("status", "--porcelain", "-z", untracked):
        return True
    # `git status` does not look at files marked assume-unchanged or skip-worktree.
    entries = repository.run("ls-files", "-v", "-z").split(b"\0")
    return any(entry[:1].islower() or entry.startswith(b"S") for entry in entries)


@contextmanager
def temporary_checkout(repository: Repository, commit: str) -> Iterator[str]:
    """A clone that borrows the repository's objects, submodules and installed dependencies."""
    with tempfile.TemporaryDirectory(prefix="guards-", ignore_cleanup_errors=True) as temporary:
        folder = os.path.join(temporary, os.path.basename(repository.root))
        _clone(repository, commit, folder)
        yield folder


def _clone(repository: Repository, commit: str, folder: str) -> None:
    environment = environment_for_another_repository()
    clone = ["clone", "--quiet", "--shared", "--no-checkout", "--template="]
    run_git([*clone, "--", repository.common_dir, folder], repository.root, environment=environment)
    checkout = ["-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--detach", commit]
    run_git(checkout, folder, environment=environment)
    for path, pinned in _submodules(repository, commit):
        if os.path.exists(os.path.join(repository.root, path, ".git")):
            with Repository(os.path.join(repository.root, path), environment) as submodule:
                _clone(submodule, pinned, os.path.join(folder, path))
    _lend_dependencies(repository, folder)


def _submodules(repository: Repository, commit: str) -> Iterator[tuple[str, str]]:
    for entry in repository.run("ls-tree", "-r", "-z", commit).split(b"\0"):
        if entry.startswith(b"160000 "):
            about, path = os.fsdecode(entry).split("\t", 1)
            yield path, about.split()[2]


def _lend_dependencies(repository: Repository, folder: str) -> None:
    listing = repository.run(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    for entry in os.fsdecode(listing).split("\0"):
        path = entry.rstrip("/")
        if os.path.basename(path) in _DEPENDENCY_FOLDERS:
            with suppress(OSError):  # no parent in this commit, or a system without symlinks
                os.symlink(os.path.join(repository.root, path), os.path.join(folder, path), True)
