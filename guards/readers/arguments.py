"""A command's words as flags and operands, so that `-fr` and `--recursive` are one question."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from guards.readers.values import Value


class Arguments(NamedTuple):
    flags: list[tuple[str, Value | None]]
    operands: list[Value]

    def has(self, *names: str) -> bool:
        return any(flag in names for flag, _ in self.flags)

    def values(self, *names: str) -> list[Value]:
        return [value for flag, value in self.flags if flag in names and value is not None]

    def value(self, *names: str) -> Value | None:
        return next(reversed(self.values(*names)), None)

    @property
    def words(self) -> list[str]:
        return [operand.text for operand in self.operands]


def parse_arguments(
    words: Sequence[Value],
    valued: str = "",
    switches: str = "",
    *,
    clusters: bool = True,
    in_order: bool = False,
) -> Arguments:
    """Read words as getopt does.

    `valued` lists the flags that take a value and `switches` any others, separated by spaces;
    a long flag that is listed may be abbreviated. Without `clusters`, `-auto-approve` is one
    flag and letter case is ignored, as in PowerShell. `in_order` ends at the first operand.
    """
    takes_value = valued.split()
    listed = takes_value + switches.split()
    parsed = Arguments([], [])
    remaining = iter(words)
    for word in remaining:
        first = word.parts[0] if word.parts else ""
        if word.literal == "--":
            parsed.operands.extend(remaining)
        elif not isinstance(first, str) or not first.startswith("-") or word.literal == "-":
            parsed.operands.append(word)
            if in_order:
                parsed.operands.extend(remaining)
        elif first.startswith("--") or not clusters:
            written, equals, _ = first.partition("=")
            flag = _complete(written if clusters else written.lower(), listed)
            if equals:
                parsed.flags.append((flag, word.after(f"{written}=")))
            else:
                parsed.flags.append((flag, next(remaining, None) if flag in takes_value else None))
        else:
            parsed.flags.extend(_cluster(word, first, takes_value, remaining))
    return parsed


def _complete(flag: str, listed: Collection[str]) -> str:
    candidates = [name for name in listed if name.startswith(flag)]
    return candidates[0] if len(candidates) == 1 and flag.strip("-") else flag


def _cluster(
    word: Value, letters: str, takes_value: Collection[str], remaining: Iterator[Value]
) -> Iterator[tuple[str, Value | None]]:
    for end, letter in enumerate(letters[1:], start=2):
        if f"-{letter}" in takes_value:
            attached = word.after(letters[:end])
            yield f"-{letter}", attached if attached.parts else next(remaining, None)
            return
        yield f"-{letter}", None
