"""What an agent would do if it did as a text says."""

from collections.abc import Iterator
from itertools import chain

from guards.core.document import Document
from guards.readers.actions import Action, Instruction
from guards.readers.instructions.clauses import plain, squeezed
from guards.readers.instructions.cues import CloseReading
from guards.readers.instructions.directives import directives_in
from guards.readers.instructions.orders import orders_in
from guards.readers.script import Script

_RECALL = 300


def obey(document: Document) -> Iterator[Action]:
    text, allowance = document.text, CloseReading()
    for order in chain(directives_in(text), orders_in(text, allowance)):
        if isinstance(order, Script):
            allowance.spend_on_code(order.text)
            yield from _run(order, document)
        elif isinstance(order, Instruction):
            before = squeezed(plain(text[max(order.span.start - _RECALL, 0) : order.span.start]))
            yield order._replace(before=before)
        else:
            allowance.spend_on_code(order.text)
            yield order


def _run(script: Script, document: Document) -> list[Action]:
    from guards.readers.shell.interpreter import run

    # Quoted commands are often sketches. One that is not valid shell is not a gap in the check.
    known = len(document.unchecked)
    actions = run(script, document)
    document.unchecked[known:] = [gap for gap in document.unchecked[known:] if gap.past_limit]
    return actions
