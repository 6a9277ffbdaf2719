"""The account that `guards init` gives of what it did."""

import os
from typing import NamedTuple

from guards.core.files import is_inside
from guards.git.repository import Repository


class Step(NamedTuple):
    action: str
    subject: str
    detail: str = ""


class Account:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self.to_commit: list[str] = []

    def name_of(self, path: str) -> str:
        root = self._repository.root
        return os.path.relpath(path, root).replace(os.sep, "/") if is_inside(path, root) else path

    def can_commit(self, path: str) -> bool:
        repository = self._repository
        return is_inside(path, repository.root) and not is_inside(path, repository.common_dir)

    def did(self, action: str, path: str, detail: str = "") -> None:
        self.steps.append(Step(action, self.name_of(path), detail))
        if self.can_commit(path):
            self.to_commit.append(path)
