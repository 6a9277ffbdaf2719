"""`guards: allow RULE -- reason`, in a comment on a finding's lines or just above them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WAIVER = r"guards:\s*allow\s+([\w/-]+(?:\s*,\s*[\w/-]+)*)(?:\s+(?:--|\u2013|\u2014)\s(.*))?"
_COMMENT_START = r"(?:#|//|--\s|/\*|<!--|<#|::|(?i:rem)\s)"
# Quoted text and escapes are consumed first, so a marker inside a string opens no comment.
_STRING_OR_COMMENT = rf"""\\.|"(?:\\.|[^"\\])*"|'[^']*'|(?<![^\s;@])({_COMMENT_START}.*)|(<!--.*)"""


class Waiver(NamedTuple):
    reason: str  # empty if none was given, and then it waives nothing


def waiver_for(names: Sequence[str], lines: Sequence[str], first: int, last: int) -> Waiver | None:
    """The waiver of a rule, by any of its `names`, for `lines[first:last + 1]`."""
    found = None
    for comment in _comments_around(lines, first, last):
        match = re.search(_WAIVER, comment)
        if match and set(names) & set(re.split(r"\s*,\s*", match[1])):
            reason = re.sub(r"(?:-->|\*/|#>|\\)$", "", (match[2] or "").strip()).strip()
            if any(char.isalnum() for char in reason):
                return Waiver(reason)
            found = Waiver("")
    return found


def _comments_around(lines: Sequence[str], first: int, last: int) -> Iterator[str]:
    while last + 1 < len(lines) and _continues(lines[last]):
        last += 1
    yield from (_comment_in(line) for line in lines[first : last + 1] if "guards:" in line)
    # Upwards, through the earlier lines of the same command and the comment block over it.
    for number in range(first - 1, -1, -1):
        line = lines[number].strip()
        if re.match(f"@?{_COMMENT_START}", line):
            yield line
        elif not (_continues(line) or re.fullmatch(r"(?:```|~~~)\w+", line)):
            return


def _continues(line: str) -> bool:
    return line.rstrip().endswith(("\\", "|", "&&", " `", "^"))


def _comment_in(line: str) -> str:
    return next((m[0] for m in re.finditer(_STRING_OR_COMMENT, line) if m[1] or m[2]), "")
