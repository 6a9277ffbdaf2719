"""Where a command is run: a repository, or else a plain folder."""

import io
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from guards.catalog import read_policy
from guards.core.config import Config
from guards.core.files import FolderTree, read_file
from guards.core.text import decode
from guards.git.repository import NotARepositoryError, Repository
from guards.git.trees import WorkingTree


class Project(NamedTuple):
    folder: str  # where the command runs
    tree: FolderTree
    config: Config
    ledger_home: str  # what the ledger's functions call `common_dir`
    repository: Repository | None = None

    def dotenv(self, *script_folders: str) -> dict[str, str]:
        """The nearest `.env` in the project, found as the loaders find it. Needs `[all]`."""
        from dotenv import dotenv_values

        for start in (*script_folders, self.folder):
            steps = self.tree.name_of(start).split("/")
            for depth in range(len(steps), -1, -1):
                if place := self.tree.locate("/".join([*steps[:depth], ".env"])):
                    values = dotenv_values(stream=io.StringIO(decode(read_file(place))))
                    return {name: value for name, value in values.items() if value is not None}
        return {}


@contextmanager
def open_project(folder: str = ".") -> Iterator[Project]:
    folder = os.path.realpath(folder)
    repository = None
    with suppress(NotARepositoryError):
        repository = Repository(folder) if shutil.which("git") else None
    if repository is None:
        tree = FolderTree(folder)
        yield Project(folder, tree, read_policy(tree).config, _state_home(os.environ))
        return
    with repository:
        tree = WorkingTree(repository)
        yield Project(folder, tree, read_policy(tree).config, repository.common_dir, repository)


def _state_home(environment: Mapping[str, str]) -> str:
    return environment.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
