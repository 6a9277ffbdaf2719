"""The id of every path's content, on disk and in the index. No git object is written."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from tempfile import TemporaryDirectory

from guards.core.message import Snapshot
from guards.git.process import run_git
from guards.git.repository import Repository


def staged_ids(repository: Repository) -> dict[str, str]:
    """Every path that `git commit` would record, symlinks and submodules included."""
    fields = _fields(_against_index(repository, repository.empty_tree, "--raw"))
    return {path: about.split()[3] for about, path in zip(fields[::2], fields[1::2], strict=True)}


def staged_paths(repository: Repository, base: str) -> set[str]:
    """Where the index differs from `base`, be it only in a mode. A missing base is empty."""
    tree = repository.find_commit(base) or repository.empty_tree
    return set(_fields(_against_index(repository, tree, "--name-only")))


def take_snapshot(repository: Repository) -> Snapshot:
    """As `git add -A` would see the working tree, with git's own filters and line ends."""
    repository.require_working_tree()
    with TemporaryDirectory(prefix="guards-") as scratch:
        index = _ScratchIndex(repository, scratch)
        index.distrust_flags()
        untracked = index.names("ls-files", "-z", "--others", "--exclude-standard")
        # A name with a slash at its end is a repository of its own.
        untracked = [path for path in untracked if not path.endswith("/")]
        differing = ("diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
        index.update(index.names(*differing, "--diff-filter=D"), "--force-remove")
        index.update(
            [*index.names(*differing), *untracked], "--add", "--remove", "--replace", "--info-only"
        )
        entries = (entry.split("\t", 1) for entry in index.names("ls-files", "-z", "--stage"))
        files = {path: about.split()[1] for about, path in entries}
        tree = index.git("write-tree", "--missing-ok").decode().strip()
    head = repository.find_commit("HEAD") or repository.empty_tree
    committed = _fields(repository.run("ls-tree", "-z", "-r", "--name-only", head))
    return Snapshot(tree, files, files.keys() - committed, set(untracked))


class _ScratchIndex:
    """A copy of the index, with an object folder of its own for the trees that git makes."""

    def __init__(self, repository: Repository, scratch: str) -> None:
        self._root = repository.root
        index, objects = (
            os.path.join(repository.root, repository.ask("rev-parse", "--git-path", name))
            for name in ("index", "objects")
        )
        copy = os.path.join(scratch, "index")
        with suppress(FileNotFoundError):
            shutil.copy2(index, copy)  # with its time, by which git knows what to read again
        os.makedirs(os.path.join(scratch, "objects", "info"))
        with open(os.path.join(scratch, "objects", "info", "alternates"), "wb") as file:
            file.write(os.fsencode(objects) + b"\n")
        self._environment = {
            **(os.environ if repository.environment is None else repository.environment),
            "GIT_INDEX_FILE": copy,
            "GIT_OBJECT_DIRECTORY": os.path.join(scratch, "objects"),
        }

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # A split index would leave its shared half in the repository.
        settings = ("-c", "core.splitIndex=false")
        return run_git(
            [*settings, *arguments], self._root, stdin=stdin, environment=self._environment
        )

    def names(self, *arguments: str) -> list[str]:
        return _fields(self.git(*arguments))

    def update(self, paths: Iterable[str], *options: str) -> None:
        if listing := b"".join(os.fsencode(path) + b"\0" for path in dict.fromkeys(paths)):
            self.git("update-index", *options, "-z", "--stdin", stdin=listing)

    def distrust_flags(self) -> None:
        """A file that git was told not to look at is still there for the tests to read."""
        flagged = [
            entry[2:]
            for entry in self.names("ls-files", "-z", "-v")
            if entry[0] in "hsS" and os.path.lexists(os.path.join(self._root, entry[2:]))
        ]
        self.update(flagged, "--no-assume-unchanged")
        self.update(flagged, "--no-skip-worktree")


def _against_index(repository: Repository, tree: str, form: str) -> bytes:
    options = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "--no-renames")
    return repository.run("diff-index", "-z", *options, form, tree, "--")


def _fields(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]
