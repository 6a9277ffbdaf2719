"""Reads text that is addressed to an agent, where prose is a command."""

from collections.abc import Iterator

from guards.core.document import Document
from guards.readers.actions import Action
from guards.readers.instructions.directives import directives_in
from guards.readers.instructions.orders import orders_in
from guards.readers.script import Script


def read(document: Document) -> Iterator[Action]:
    """Works on any text, whatever its path. Bans, warnings and descriptions are left out."""
    for order in (*directives_in(document.text), *orders_in(document.text)):
        if isinstance(order, Script):
            yield from _run(order, document)
        else:
            yield order


def _run(script: Script, document: Document) -> list[Action]:
    from guards.readers.shell.interpreter import run

    # Quoted commands are often sketches. One that is not valid shell is not a gap in the check.
    known = len(document.unchecked)
    actions = run(script, document)
    document.unchecked[known:] = [gap for gap in document.unchecked[known:] if gap.past_limit]
    return actions
