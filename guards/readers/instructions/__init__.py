"""Reads text that is addressed to an agent, where prose is a command."""

from collections.abc import Iterator
from itertools import chain

from guards.core.document import Document, Span
from guards.readers.actions import Action, Instruction
from guards.readers.instructions.clauses import plain, squeezed
from guards.readers.instructions.directives import directives_in
from guards.readers.instructions.orders import orders_in
from guards.readers.script import Script

_MAX_LENGTH = 1_000_000
_RECALL = 300


def read(document: Document) -> Iterator[Action]:
    """Works on any text, whatever its path. Bans, warnings and descriptions are left out."""
    text = document.text[:_MAX_LENGTH]
    if len(document.text) > _MAX_LENGTH:
        rest = Span(_MAX_LENGTH, len(document.text))
        document.could_not_read(f"longer than {_MAX_LENGTH:,} characters", rest, past_limit=True)
    for order in chain(directives_in(text), orders_in(text)):
        if isinstance(order, Script):
            yield from _run(order, document)
        elif isinstance(order, Instruction):
            before = squeezed(plain(text[max(order.span.start - _RECALL, 0) : order.span.start]))
            yield order._replace(before=before)
        else:
            yield order


def _run(script: Script, document: Document) -> list[Action]:
    from guards.readers.shell.interpreter import run

    # Quoted commands are often sketches. One that is not valid shell is not a gap in the check.
    known = len(document.unchecked)
    actions = run(script, document)
    document.unchecked[known:] = [gap for gap in document.unchecked[known:] if gap.past_limit]
    return actions
