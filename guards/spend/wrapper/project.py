"""Where a command is run: a repository, or else a plain folder."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from guards.catalog import read_policy
from guards.core.config import Config
from guards.core.files import FolderTree, read_file
from guards.core.text import decode
from guards.git.repository import NotARepositoryError, Repository
from guards.git.trees import WorkingTree
from guards.spend.wrapper.scripts import is_readable


class Project(NamedTuple):
    folder: str  # where the command runs
    tree: FolderTree
    config: Config
    ledger_home: str  # what the ledger's functions call `common_dir`
    repository: Repository | None = None

    def dotenv(self, *script_folders: str) -> dict[str, str]:
        """The `.env` nearest to the script, over that nearest to the folder. Needs `[all]`.

        A loader goes above the project and follows symlinks, and what it finds must be known here.
        """
        from dotenv import dotenv_values

        values: dict[str, str | None] = {}
        for start in map(Path, (self.folder, *script_folders)):
            places = (folder / ".env" for folder in (start, *start.parents))
            if place := next(filter(is_readable, places), None):
                values |= dotenv_values(stream=io.StringIO(decode(read_file(place))))
        return {name: value for name, value in values.items() if value is not None}


@contextmanager
def open_project(folder: str = ".") -> Iterator[Project]:
    folder = os.path.realpath(folder)
    repository = None
    with suppress(NotARepositoryError):
        repository = Repository(folder) if shutil.which("git") else None
    if repository is None:
        tree = FolderTree(folder)
        state_home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        yield Project(folder, tree, read_policy(tree).config, state_home)
        return
    with repository:
        tree = WorkingTree(repository)
        yield Project(folder, tree, read_policy(tree).config, repository.common_dir, repository)
