"""Damaged copies of well-formed text."""

import re

_SPLINTERS = [
    *"\"'`()[]{}\\\n\r\t |;$*=-:#%@<>,~/0²٣İß\ufffc\x0c\u2028",
    *("$(", "${", "&&", "<<E\n", "--", "$@", "${!x}", "${a[9]}", "((", "..", "__unknown0__"),
    *("null", "true", "[]", "{}", '""', "&a ", "*a", "-1", "1e999", "NaN", "\\ud800", "9" * 5000),
]


def mutated(text, dice):
    pieces = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(dice.randint(1, 4)):
        at, source = dice.randint(0, len(pieces)), dice.randint(0, len(pieces))
        new = dice.choice([[], [dice.choice(_SPLINTERS)], pieces[source : source + 8]])
        pieces[at : at + dice.randint(0, 3)] = new
    return "".join(pieces)
