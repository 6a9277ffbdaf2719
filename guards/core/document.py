"""One version of one file, as readers and rules see it."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from guards.core.change import EMPTY_TREE, Tree
from guards.core.config import DEFAULT_CONFIG, Config
from guards.core.live import Live
from guards.core.text import decode

Result = TypeVar("Result")


class Span(NamedTuple):
    """Character offsets into a document's text; `end` is exclusive."""

    start: int
    end: int


class Unchecked(NamedTuple):
    """Something that was not read, and so is not known to be clean."""

    path: str
    reason: str
    past_limit: bool = False
    is_note: bool = False  # it was read, but something in it could not be confirmed


class Document:
    def __init__(
        self,
        path: str,
        text: str,
        config: Config = DEFAULT_CONFIG,
        tree: Tree = EMPTY_TREE,
        live: Live | None = None,
    ) -> None:
        self.path = path
        self.text = text
        self.config = config
        self.live = live  # set if the text is no file, but a command that is about to run
        self.unchecked: list[Unchecked] = []
        self.tree = tree
        self._readings: dict[Callable[..., Any], Any] = {}

    def read_once(self, reader: Callable[["Document"], Result]) -> Result:
        """Share one parse between all the rules that need it."""
        if reader not in self._readings:
            self._readings[reader] = reader(self)
        result: Result = self._readings[reader]
        return result

    def neighbour(self, path: str) -> "Document | None":
        """Another file of the same tree, by its path from the repository's root."""
        data = self.tree.read(path)
        return None if data is None else Document(path, decode(data), self.config, self.tree)

    def neighbour_paths(self) -> Collection[str]:
        return self.tree.paths()

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def could_not_read(
        self, reason: str, where: Span | None = None, *, past_limit: bool = False
    ) -> None:
        if where is not None:
            first, last = self.line_at(where.start), self.line_at(max(where.start, where.end - 1))
            place = f"line {first}" if first == last else f"lines {first}-{last}"
            reason = f"{place}: {reason}"
        entry = Unchecked(self.path, reason, past_limit)
        if entry not in self.unchecked:
            self.unchecked.append(entry)
