"""What `guards init` added in this working tree, so that `--undo` takes out no more than that."""

import json
import os
from contextlib import suppress
from typing import Any, TypedDict

from guards.core.errors import GuardsError, NewerFormatError
from guards.core.files import read_file, write_atomically
from guards.git.repository import Repository

JOURNAL_VERSION = 1


class RunnerAdditions(TypedDict):
    keys: dict[str, Any]
    hook_types: list[str]
    hooks: list[dict[str, Any]]


class Journal(TypedDict):
    """It holds only text that we wrote, never the user's."""

    version: int
    created: list[str]  # files that did not exist
    config: str  # the starter config
    instructions: list[str]  # the section of AGENTS.md
    runner_config: RunnerAdditions
    runner_stages: list[str]  # where we installed pre-commit's or prek's own hook
    team_hooks: list[str]  # scripts in the working tree that we put the guards in
    other_hooks: list[str]  # the ids that the runner's config had by then
    agents: dict[str, list[str]]  # for each vendor, the keys that its settings did not have


def _blank() -> Journal:
    return Journal(
        version=JOURNAL_VERSION,
        created=[],
        config="",
        instructions=[],
        runner_config=RunnerAdditions(keys={}, hook_types=[], hooks=[]),
        runner_stages=[],
        team_hooks=[],
        other_hooks=[],
        agents={},
    )


def read_journal(repository: Repository) -> Journal:
    path, journal = _path(repository), _blank()
    if not os.path.exists(path):
        return journal
    stored: Any = None
    with suppress(ValueError, RecursionError):
        stored = json.loads(read_file(path))
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > JOURNAL_VERSION:
        raise NewerFormatError(path, version, JOURNAL_VERSION)
    if version is None or any(type(stored.get(k, v)) is not type(v) for k, v in journal.items()):
        raise GuardsError(f"{path} is damaged. Delete it; `--undo` will then remove only the hooks")
    journal.update(stored)
    return journal


def save_journal(repository: Repository, journal: Journal) -> None:
    write_atomically(_path(repository), json.dumps(journal, indent=1).encode() + b"\n")


def discard_journal(repository: Repository) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(repository))


def _path(repository: Repository) -> str:
    return os.path.join(repository.git_dir, "guards", "init.json")
