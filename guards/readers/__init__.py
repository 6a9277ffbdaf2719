"""From a file of any kind to the actions that it would take."""

from importlib import import_module
from typing import TYPE_CHECKING

from guards.core.document import Document
from guards.core.limits import PastLimitError
from guards.readers.kinds import kind_of

if TYPE_CHECKING:
    from guards.readers.actions import Action


def actions_in(document: Document) -> "list[Action]":
    """In the order in which they would happen. The file is read once, however often asked."""
    return document.read_once(_read)


def _read(document: Document) -> "list[Action]":
    actions: list[Action] = []
    kind = kind_of(document.path, document.text)
    if kind is not None:
        try:
            # One by one, so that what was read before a limit is still judged.
            for action in import_module(f"guards.readers.{kind}").read(document):
                actions.append(action)
        except PastLimitError as error:
            document.could_not_read(str(error), past_limit=True)
    return actions
