"""Running checks on the working tree, and keeping a receipt for each."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from guards.checks.lines import ONE_OFF
from guards.checks.run import run_check
from guards.core.config import CONFIG_PATH
from guards.core.errors import GuardsError, did_you_mean
from guards.core.message import Receipt, Snapshot
from guards.core.text import printable
from guards.git.repository import Repository
from guards.git.snapshot import take_snapshot
from guards.ledger.receipts import record_receipt
from guards.ledger.store import LedgerError


class Verified(NamedTuple):
    receipt: Receipt
    altered: list[str]  # the files that changed while the check ran
    trouble: str  # why the receipt was not kept


def choose_checks(
    checks: Mapping[str, str], names: Sequence[str], one_off: str | None
) -> dict[str, str]:
    if one_off is not None:
        named = (name for name, command in checks.items() if command == one_off)
        return {next(named, ONE_OFF): one_off}
    if not checks:
        raise GuardsError(
            f'{CONFIG_PATH} names no checks. Add one under [checks], as in tests = "pytest -q". '
            f"{how_to_run(names)}"
        )
    for name in names:
        if name not in checks:
            hint = did_you_mean(name, checks) or f"; the checks are {', '.join(checks)}."
            raise GuardsError(f"there is no check '{name}'{hint} {how_to_run(names)}")
    return {name: checks[name] for name in names or checks}


def how_to_run(words: Sequence[str]) -> str:
    """For someone who may have meant the names of checks as a command."""
    return f"A command goes after two dashes: guards verify -- {shlex.join(words) or 'COMMAND'}"


def verify(
    repository: Repository, checks: Mapping[str, str], output: IO[bytes]
) -> Iterator[Verified]:
    before = take_snapshot(repository)
    for name, command in checks.items():
        output.write(f"$ {printable(command)}\n".encode())
        output.flush()
        folder = "." if name == ONE_OFF else repository.root
        result = run_check(name, command, folder, output)
        after = take_snapshot(repository)
        receipt = Receipt(result, _with_products(before, after))
        altered = [path for path, each in before.files.items() if after.files.get(path) != each]
        rewritten = {path: after.files[path] for path in altered if path in after.files}
        trouble = ""
        try:
            record_receipt(repository.common_dir, receipt, rewritten)
        except LedgerError as error:
            trouble = str(error)
        yield Verified(receipt, altered, trouble)
        before = after


def _with_products(before: Snapshot, after: Snapshot) -> Snapshot:
    """What a run creates, such as a lock file, may be committed with what it tested."""
    created = {path: after.files[path] for path in after.new if path not in before.files}
    return before._replace(files={**before.files, **created}, new={*before.new, *created})
