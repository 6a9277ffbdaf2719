"""A repository's files: in a commit, in the index and on disk."""

import os
import posixpath
from collections.abc import Collection
from functools import cached_property

from guards.core.files import FolderTree
from guards.git.objects import is_file_mode
from guards.git.repository import Repository


class StoredTree:
    """The files of a commit or tree, or of the index if `name` is None."""

    def __init__(self, repository: Repository, name: str | None) -> None:
        self._repository = repository
        self._name = name

    def read(self, path: str) -> bytes | None:
        path = posixpath.normpath(path)
        if path == "." or path.partition("/")[0] in ("", ".."):
            return None
        # Git's batch mode takes one name a line.
        name = self.blob_ids.get(path) if "\n" in path else f"{self._name or ':0'}:{path}"
        found = self._repository.objects.find(name) if name else None
        return found.content if found is not None and found.type == "blob" else None

    def paths(self) -> Collection[str]:
        return self.blob_ids.keys()

    @cached_property
    def blob_ids(self) -> dict[str, str]:
        """By path, for regular files."""
        if self._name is None:
            listing, id_column = self._repository.run("ls-files", "-z", "--stage"), 1
        else:
            listing, id_column = self._repository.run("ls-tree", "-z", "-r", self._name), 2
        entries = (os.fsdecode(entry).split("\t", 1) for entry in listing.split(b"\0") if entry)
        return {
            path: about.split()[id_column] for about, path in entries if is_file_mode(about[:6])
        }


class WorkingTree(FolderTree):
    """The files on disk that git tracks or would track."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self._repository = repository

    def read(self, path: str) -> bytes | None:
        content = super().read(path)
        return self._left_out(path) if content is None else content

    def paths(self) -> Collection[str]:
        return self._paths

    def _left_out(self, path: str) -> bytes | None:
        """A sparse checkout leaves tracked files off the disk, `.guards/` among them."""
        repository = self._repository
        if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
            return None
        content = StoredTree(repository, None).read(path)
        if content is None:
            return None
        tagged = repository.run("ls-files", "-t", "--", f":(literal){path}")
        return content if tagged.startswith(b"S") else None

    @cached_property
    def _paths(self) -> dict[str, None]:
        listing = self._repository.run(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard"
        )
        return dict.fromkeys(os.fsdecode(path) for path in listing.split(b"\0") if path)
