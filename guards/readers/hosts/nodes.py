"""One shape for YAML and JSON, which never fails on a missing key or an unexpected type."""

import re
from collections.abc import Iterator

from guards.core.document import Span
from guards.readers.hosts.excerpt import Excerpt, verbatim

_ESCAPE = re.compile(
    r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|x\w\w|u\w{4}|U\w{8}|.)", re.S | re.A
)
_GAP = re.compile(r"(?:\s|\\[\n \tntr]|\\u00(?:0[9aAdD]|20)|\\x(?:0[9aAdD]|20))*")
_SPACE = re.compile(r"\s*")


class Node:
    """A mapping (`fields`), a list (`items`) or a scalar (`text`)."""

    __slots__ = ("fields", "items", "quote", "source", "span", "tag", "text")

    def __init__(self, text: str = "", source: str = "", start: int = 0, quote: str = "") -> None:
        self.text = text
        self.source = source  # how the file spells a scalar, without quotes or header
        self.span = Span(start, start + len(source))
        self.quote = quote
        self.tag = ""
        self.fields: dict[str, Node] = {}
        self.items: list[Node] = []

    def __bool__(self) -> bool:
        return bool(self.text or self.fields or self.items)

    def __getitem__(self, key: str) -> "Node":
        return self.fields.get(key, NOTHING)

    def __iter__(self) -> "Iterator[Node]":
        """The items of a list; anything else is a list of one."""
        return iter(self.items or ([self] if self else []))

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self if item.text]

    @property
    def excerpt(self) -> Excerpt:
        if self.text == self.source:
            return verbatim(self.text, self.span.start)
        starts, ends = [], []
        gap = _GAP if self.quote == '"' else _SPACE
        at, base = 0, self.span.start
        for char in self.text:
            # Folding and indentation change only white space, so all else lines up in order.
            width = 0
            if not char.isspace():
                if self.source[at : at + 1] != char or char == "\\":
                    at = skipped.end() if (skipped := gap.match(self.source, at)) else at
                width = self._width_at(at)
            starts.append(base + at)
            ends.append(base + at + max(width, 1))
            at = min(at + width, len(self.source))
        return Excerpt(self.text, starts, ends)

    def _width_at(self, at: int) -> int:
        if self.quote == '"' and (escape := _ESCAPE.match(self.source, at)):
            return len(escape[0])
        return 2 if self.quote == "'" and self.source.startswith("''", at) else 1


NOTHING = Node()


def descend(root: Node) -> Iterator[tuple[tuple[str, ...], tuple[Node, ...]]]:
    """Each node once, however many aliases it has: its keys, and the nodes down to it."""
    seen = set()
    pending: list[tuple[tuple[str, ...], tuple[Node, ...]]] = [((), (root,))]
    while pending:
        keys, path = pending.pop()
        node = path[-1]
        if id(node) not in seen:
            seen.add(id(node))
            yield keys, path
            pending += [(keys, (*path, item)) for item in reversed(node.items)]
            pending += [((*keys, k), (*path, v)) for k, v in reversed(node.fields.items())]


def scalars(node: Node) -> list[Node]:
    """The strings of a list, through any nested lists."""
    return [path[-1] for keys, path in descend(node) if not keys and path[-1].text]


def variables(node: Node) -> dict[str, Excerpt]:
    """From `{NAME: value}`, `[NAME=value]`, `{NAME: {value: ...}}` or `[{name:, value:}]`."""
    found = {name: (value["value"] or value).excerpt for name, value in node.fields.items()}
    for item in node.items:
        name, equals, _ = item.text.partition("=")
        if equals:
            found[name] = item.excerpt[len(name) + 1 :]
        elif item["name"]:
            found[item["name"].text] = item["value"].excerpt
    return found
