"""Finding the finding that a fingerprint stands for."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from guards.calibration.history import walk_from
from guards.calibration.replay import Progress, replay_batches
from guards.catalog import load_guards
from guards.core.change import Blob, Change, Edit
from guards.core.config import Config
from guards.core.engine import Engine
from guards.core.errors import GuardsError
from guards.core.files import read_file
from guards.core.finding import Finding
from guards.git import sources
from guards.git.repository import Repository
from guards.git.trees import WorkingTree


def find_finding(
    repository: Repository, config: Config, fingerprint: str, progress: Progress
) -> Finding:
    for finding in _everywhere(repository, config, progress):
        if finding.fingerprint == fingerprint:
            return finding
    raise GuardsError(
        f"no finding has the fingerprint {fingerprint} in the staged changes, the working tree "
        "or this branch's history. Editing a flagged line or renaming its file changes the "
        "fingerprint: copy it from a fresh run"
    )


def _everywhere(repository: Repository, config: Config, progress: Progress) -> Iterator[Finding]:
    """The cheapest places first."""
    engine = Engine(load_guards(), config)
    with suppress(GuardsError):  # unresolved conflicts; the files are still on disk
        yield from engine.examine(sources.staged(repository)).findings
    yield from engine.examine(_files_on_disk(repository)).findings
    commits = walk_from(repository, "HEAD", None)[1].commits
    for batch in replay_batches(repository, commits, config, progress):
        yield from batch.findings


def _files_on_disk(repository: Repository) -> Change:
    """Untracked ones too, since `guards check PATH` reports on them."""
    tree = WorkingTree(repository)
    places = ((path, tree.locate(path)) for path in tree.paths())
    edits = (Edit(path, None, Blob(partial(read_file, place))) for path, place in places if place)
    return Change(tuple(edits), after=tree)
