"""closeout/incomplete"""

from collections.abc import Iterator

from guards.closeout.claims import claims_in, excuses_in
from guards.closeout.duty import is_required
from guards.closeout.findings import Account, some_of
from guards.closeout.parse import Closeout, parse
from guards.closeout.task import numbers_accounted_for
from guards.core.change import Change
from guards.core.config import Config
from guards.core.document import Document
from guards.core.message import Message, TaskItem
from guards.core.rule import ChangeCheck, Example, Hit, Rule

_VERIFIED = "Verified: <what you checked, and the exit status, count or value that you saw>"
_NOT_VERIFIED = "Not-verified: <what you did not check, and why>"
_OPEN = "Open: <what is left to do, or none>"


def check(change: Change, config: Config) -> Iterator[tuple[Document, Hit]]:
    message = change.message
    if message is None or not is_required(change, config):
        return
    closeout, account = parse(message), Account(change, message)
    entries = [*closeout.verified, *closeout.not_verified, *closeout.open]
    for entry in entries:
        if entry.unfilled and not entry.aside:
            fix = "fill it in, or take the line out; `Open: none` says that nothing is left"
            yield account.hit(entry.span, "this line is not filled in", fix)
    gaps = list(_gaps(closeout, message, config))
    if gaps:
        harm = "; ".join(gap for gap, _ in gaps) if entries else "the close-out is missing"
        place = "to the text" if message.source else "after the subject"
        template = "\n".join(line for _, lines in gaps for line in lines)
        fix = f"add these lines {place}, unindented and filled in:\n{template}"
        yield account.hit(account.last_line, harm, fix)


def _gaps(closeout: Closeout, message: Message, config: Config) -> Iterator[tuple[str, list[str]]]:
    """Each thing that is missing, with the lines that would supply it."""
    if checks := _unaccounted_checks(closeout, config):
        lines = [
            line
            for name in checks
            for line in (
                f"Verified: <what `guards verify {name}` prints>",
                f"  or  Not-verified: {name}, <the reason>",
            )
        ]
        yield f"nothing accounts for the check {some_of(checks)}", lines
    elif all(entry.says_nothing for entry in (*closeout.verified, *closeout.not_verified)):
        yield "it says neither what was verified nor what was not", [_VERIFIED, _NOT_VERIFIED]
    if items := _unaccounted_items(closeout, message):
        lines = [
            f"Done: item {item.number}  or  Open: item {item.number}, {item.text}" for item in items
        ]
        numbers = some_of([f"item {item.number}" for item in items])
        yield f"neither done nor open: {numbers}", lines
    if not closeout.open:
        yield "there is no Open line", [_OPEN]


def _unaccounted_checks(closeout: Closeout, config: Config) -> list[str]:
    checks = config.checks
    named = {claim.check for entry in closeout.verified for claim in claims_in(entry.text, checks)}
    for entry in closeout.not_verified:
        named |= excuses_in(entry.text, checks)
    return [name for name in checks if name not in named]


def _unaccounted_items(closeout: Closeout, message: Message) -> list[TaskItem]:
    numbers = numbers_accounted_for(closeout, message.text) if message.task else set()
    return [item for item in message.task if item.number not in numbers]


_AGENT = "\n\nCo-authored-by: Codex <noreply@openai.com>\n"

RULE: Rule[ChangeCheck] = Rule(
    guard="closeout",
    name="incomplete",
    check=check,
    summary="A required close-out is missing, or leaves something unaccounted for.",
    harm="Silence reads as success: a reviewer cannot tell what was skipped or left undone.",
    remedy=(
        "Give `Open:` and at least one of `Verified:` and `Not-verified:`. Account for each named "
        "check, and for each item of the task by its number."
    ),
    refused=Example("", f"Retry failed uploads{_AGENT}"),
    accepted=Example(
        "", f"Retry failed uploads\n\nNot-verified: uploads, no server here\nOpen: none{_AGENT}"
    ),
    blind_spots=(
        "An agent that sets no variable and leaves no trailer is taken for a person.",
        "It cannot tell whether `Open: none` is true, or whether an item called done is done.",
    ),
)
