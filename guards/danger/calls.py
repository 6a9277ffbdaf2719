"""Questions that several rules ask of a Python or JavaScript call."""

import re

from guards.readers.actions import Call

_LONGEST_CHAIN = 20


def path_of(call: Call) -> str:
    """One spelling for both languages: `users().batch_delete` is `users.batchdelete`."""
    return re.sub(r"\(\)|_", "", call.name).lower()


def method_of(call: Call) -> str:
    return path_of(call).rpartition(".")[2]


def chain_of(call: Call) -> list[Call]:
    """The call, then those that made its object, nearest first."""
    chain = [call]
    while chain[-1].receiver is not None and len(chain) < _LONGEST_CHAIN:
        chain.append(chain[-1].receiver)
    return chain


def inputs_of(call: Call) -> list[str]:
    """The text of every argument and keyword."""
    return [value.text for value in (*call.arguments, *call.keywords.values())]
