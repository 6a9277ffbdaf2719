"""Gathering what this repository knows, for a message that makes claims."""

from collections.abc import Collection

from guards.checks.lines import ONE_OFF
from guards.closeout.claims import claims_in
from guards.closeout.parse import parse
from guards.core.config import Config
from guards.core.message import Evidence, Message, Receipt
from guards.git.committing import may_be_amending, rewritten_messages
from guards.git.repository import Repository
from guards.git.snapshot import staged_ids, staged_paths, take_snapshot
from guards.ledger.receipts import read_receipts
from guards.ledger.store import LedgerError


def for_index(repository: Repository, message: Message, config: Config) -> Evidence:
    """For the message of the commit that is being made."""
    receipts, trouble = _receipts_for(repository, message, config)
    bases = ["HEAD", "HEAD^"] if may_be_amending(repository) else ["HEAD"]
    return Evidence(
        receipts,
        staged_ids(repository) if receipts else {},
        [staged_paths(repository, base) for base in bases],
        rewritten_messages(repository),
        trouble,
    )


def for_working_tree(
    repository: Repository, message: Message, config: Config, besides: Collection[str]
) -> Evidence:
    """For a text about the work as it stands. `besides` are the files that hold the text."""
    receipts, trouble = _receipts_for(repository, message, config)
    if not receipts:
        return Evidence([], {}, trouble=trouble)
    now = take_snapshot(repository)
    drafts = {path for path in besides if path in now.untracked}
    files = {path: each for path, each in now.files.items() if path not in drafts}
    return Evidence(receipts, files)


def _receipts_for(
    repository: Repository, message: Message, config: Config
) -> tuple[list[Receipt], str]:
    texts = [entry.text for entry in parse(message).verified]
    checks = {claim.check for text in texts for claim in claims_in(text, config.checks)}
    if any(text.startswith("`") for text in texts):
        checks.add(ONE_OFF)
    try:
        return read_receipts(repository.common_dir, checks) if checks else [], ""
    except LedgerError as error:
        return [], str(error)
