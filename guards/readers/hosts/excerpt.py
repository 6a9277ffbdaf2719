"""Text taken from a host file, in which every character remembers where it stood."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from guards.core.document import Span
from guards.readers.actions import Context, Dialect
from guards.readers.script import Script
from guards.readers.values import Unknown, Value, join

BLANK = "\ufffc"  # holds the place of one unknown


class Excerpt:
    __slots__ = ("ends", "starts", "text", "unknowns")

    def __init__(
        self,
        text: str = "",
        starts: Sequence[int] = (),
        ends: Sequence[int] = (),
        unknowns: tuple[Unknown, ...] = (),
    ) -> None:
        self.text = text if unknowns else text.replace(BLANK, "?")
        self.starts, self.ends, self.unknowns = starts, ends, unknowns

    def __bool__(self) -> bool:
        return bool(self.text)

    def __getitem__(self, part: slice) -> "Excerpt":
        text, unknowns = self.text[part], self.unknowns
        if unknowns:
            first = self.text.count(BLANK, 0, part.start or 0)
            unknowns = unknowns[first : first + text.count(BLANK)]
        return Excerpt(text, self.starts[part], self.ends[part], unknowns)

    @property
    def span(self) -> Span:
        return Span(self.starts[0], max(self.starts[0], self.ends[-1])) if self else Span(0, 0)

    @property
    def value(self) -> Value:
        first, *rest = self.text.split(BLANK)
        return join([first, *map(join, zip(self.unknowns, rest, strict=True))])

    def group(self, found: re.Match[str], group: int | str = 0) -> "Excerpt":
        return self[slice(*found.span(group))] if found[group] else Excerpt()

    def strip(self) -> "Excerpt":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def findall(self, pattern: str) -> "list[Excerpt]":
        return [self.group(found) for found in re.finditer(pattern, self.text)]

    def sub(
        self, pattern: str, fill: "str | Callable[[re.Match[str]], Value | str | None]"
    ) -> "Excerpt":
        """With each match replaced, except where `fill` gives None."""
        parts, done = [], 0
        for found in re.finditer(pattern, self.text):
            filling = fill if isinstance(fill, str) else fill(found)
            if filling is not None:
                parts += [self[done : found.start()], spelled(filling, self.group(found).span)]
                done = found.end()
        return concat([*parts, self[done:]]) if parts else self

    def script(
        self,
        context: Context,
        dialect: Dialect = "sh",
        options: str = "",
        environment: Mapping[str, Value] | None = None,
    ) -> Script:
        script = Script(context, dialect, options=options, environment=environment)
        unknowns = iter(self.unknowns)
        at, length = 0, len(self.text)
        while at < length:
            stop, source = at + 1, Span(self.starts[at], self.ends[at])
            is_verbatim = source.end - source.start == 1
            if self.text[at] == BLANK:
                script.insert(Value((next(unknowns),)), source)
            else:
                while stop < length and self._continues(stop, is_verbatim):
                    stop += 1
                if is_verbatim:
                    script.copy(self.text[at:stop], source.start)
                else:
                    script.insert(self.text[at:stop], source)
            at = stop
        return script

    def _continues(self, at: int, step: int) -> bool:
        return (
            self.starts[at] == self.starts[at - 1] + step
            and self.ends[at] == self.ends[at - 1] + step
            and self.text[at] != BLANK
        )


def verbatim(text: str, start: int = 0) -> Excerpt:
    end = start + len(text)
    return Excerpt(text, range(start, end), range(start + 1, end + 1))


def spelled(value: Value | str, source: Span) -> Excerpt:
    """Text that the file spells differently, at `source`."""
    parts = (value,) if isinstance(value, str) else value.parts
    text = "".join(part.replace(BLANK, "?") if isinstance(part, str) else BLANK for part in parts)
    unknowns = tuple(part for part in parts if not isinstance(part, str))
    return Excerpt(text, [source.start] * len(text), [source.end] * len(text), unknowns)


def concat(parts: Iterable[Excerpt], separator: str = "") -> Excerpt:
    pieces: list[Excerpt] = []
    for part in filter(None, parts):
        if pieces and separator:
            pieces.append(_at(pieces[-1], -1, separator))
        pieces.append(part)
    if len(pieces) == 1:
        return pieces[0]
    return Excerpt(
        "".join(piece.text for piece in pieces),
        [*chain.from_iterable(piece.starts for piece in pieces)],
        [*chain.from_iterable(piece.ends for piece in pieces)],
        tuple(chain.from_iterable(piece.unknowns for piece in pieces)),
    )


def _at(excerpt: Excerpt, index: int, text: str) -> Excerpt:
    return spelled(text, Span(excerpt.starts[index], excerpt.ends[index]))


def wrapped(opening: str, body: Excerpt, closing: str = "") -> Excerpt:
    return concat([_at(body, 0, opening), body, _at(body, -1, closing)]) if body else body


def command_line(words: Iterable[Excerpt]) -> Excerpt:
    """An argument list that no shell splits, as the shell command that would give it."""
    return concat(map(_quoted, words), " ")


def _quoted(word: Excerpt) -> Excerpt:
    if re.fullmatch(r"[\w./:=@%+,-]*", word.text):
        return word
    return wrapped("'", word.sub("'", "'\\''"), "'")


def fed_to(program: str, code: Excerpt) -> Excerpt:
    """Code in another language, as the shell command that would run it."""
    return wrapped(f"{program} - <<'END_OF_HOSTED_CODE'\n", code, "\nEND_OF_HOSTED_CODE\n")
