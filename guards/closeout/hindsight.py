"""A second look at a claim that did not hold. A commit that passes never pays for it."""

from contextlib import suppress

from guards.closeout.evidence import is_amending
from guards.closeout.findings import Account, some_of
from guards.closeout.parse import parse
from guards.core.message import Evidence, Message
from guards.core.policy import Ruling
from guards.core.report import Report
from guards.git.repository import Repository
from guards.git.snapshot import staged_paths
from guards.ledger.receipts import rewritten_by_runs
from guards.ledger.store import LedgerError


def allow_for_rewording(repository: Repository, message: Message, report: Report) -> Report:
    """An amend of the message alone keeps the commit's lines, as a rebase's `reword` does."""
    head = repository.find_commit("HEAD")
    if head is None or staged_paths(repository, head) or not is_amending(repository):
        return report
    had = {entry.text for entry in parse(repository.objects.commit(head).message).verified}
    account = Account(message)
    kept = {account.line_of(e.span): e.span for e in parse(message).verified if e.text in had}
    rulings, notes = [], []
    for ruling in report.rulings:
        if ruling.finding.rule.name == "false-claim" and ruling.finding.line in kept:
            remark = "unbacked, since it comes from the amended commit"
            notes.append(account.note(kept[ruling.finding.line], remark))
        else:
            rulings.append(ruling)
    return report._replace(rulings=rulings, unchecked=[*report.unchecked, *dict.fromkeys(notes)])


def name_own_output(repository: Repository, evidence: Evidence, report: Report) -> Report:
    """A result can be stale through nobody's edit, but through a file that its check wrote."""
    written: list[str] = []
    with suppress(LedgerError):
        versions = rewritten_by_runs(repository.common_dir) if evidence.receipts else ()
        written = sorted(path for path, each in versions if evidence.files.get(path) == each)
    return report._replace(rulings=[_with_cause(ruling, written) for ruling in report.rulings])


def _with_cause(ruling: Ruling, written: list[str]) -> Ruling:
    finding = ruling.finding
    harm = finding.message.replace(", ", " ")
    named = [path for path in written if f" {path} " in harm]
    if not named or " changed since " not in harm:
        return ruling
    cause = (
        f"the check itself rewrote {some_of(named)}: put what is generated in .gitignore, and "
        "take it out of the commit with `git rm --cached`"
    )
    return ruling._replace(finding=finding._replace(fix=f"{cause}\n{finding.fix}"))
