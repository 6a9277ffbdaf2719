"""Gathering what this repository knows, for a message that makes claims."""

import os
from collections.abc import Collection

from guards.checks.processes import callers
from guards.core.message import Evidence, Receipt
from guards.git.committing import may_be_amending, rewritten_messages
from guards.git.repository import Repository
from guards.git.snapshot import staged_ids, staged_paths, take_snapshot
from guards.ledger.receipts import read_receipts
from guards.ledger.store import LedgerError


def for_index(repository: Repository, checks: Collection[str], *, lists_paths: bool) -> Evidence:
    """For the message of the commit that is being made, which cites `checks`."""
    receipts, trouble = _receipts_of(repository, checks)
    amending = lists_paths and is_amending(repository)
    return Evidence(
        receipts,
        staged_ids(repository) if receipts else {},
        [staged_paths(repository, base) for base in (["HEAD", "HEAD^"] if amending else ["HEAD"])],
        rewritten_messages(repository),
        trouble,
    )


def for_working_tree(
    repository: Repository, checks: Collection[str], besides: Collection[str]
) -> Evidence:
    """For a text about the work as it stands. `besides` are the files that hold the text."""
    receipts, trouble = _receipts_of(repository, checks)
    if not receipts:
        return Evidence([], {}, trouble=trouble)
    now = take_snapshot(repository)
    drafts = {path for path in besides if path in now.untracked}
    files = {path: each for path, each in now.files.items() if path not in drafts}
    return Evidence(receipts, files)


def is_amending(repository: Repository) -> bool:
    return may_be_amending(repository) or _git_was_told_to_amend()


def _git_was_told_to_amend() -> bool:
    """With `--reset-author` or `--date`, only git's command line shows it."""
    gits = (words for words in callers() if os.path.basename(words[0]) == "git")
    return "--amend" in next(gits, ())


def _receipts_of(repository: Repository, checks: Collection[str]) -> tuple[list[Receipt], str]:
    try:
        return read_receipts(repository.common_dir, checks) if checks else [], ""
    except LedgerError as error:
        return [], str(error)
