"""Code in a language of braces, as a flat list of tokens in which brackets know their partners."""

import re
from collections.abc import Iterable, Iterator

from guards.core.document import Document, Span
from guards.core.limits import PastLimitError, check_nesting
from guards.core.regex import regex
from guards.weakening.suites import LITERAL, Strength

MAX_TOKENS = 200_000
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DECLARERS = ("const", "let", "var", "mut")
_TRUE = ("true", f"{LITERAL}1")
_OF_A_MATCHER = regex(r"assert|expect$|to[A-Z]")
_COMMON = frozenset(
    "const let var mut func fn function async await return if else for range in of new nil null "  # noqa: SIM905
    "t require should to be not it test each struct string int err got want tt tc Run _ "
    "Error Errorf Fatalf Fatal Equal NoError unwrap "
    "equal strictEqual deepEqual deepStrictEqual".split()
)


class Tokens:
    """Comments are gone. A literal's text is its value behind the `LITERAL` mark."""

    def __init__(self, document: Document, tokens: Iterable[tuple[str, Span]]) -> None:
        self.document = document
        self.texts: list[str] = []
        self.spans: list[Span] = []
        self.partner: dict[int, int] = {}
        opened: list[int] = []
        for index, (text, span) in enumerate(tokens):
            if index > MAX_TOKENS:
                raise PastLimitError(f"it has more than {MAX_TOKENS:,} tokens")
            self.texts.append(text)
            self.spans.append(span)
            if text in _CLOSERS:
                opened.append(index)
                check_nesting(len(opened))
            elif opened and text == _CLOSERS[self.texts[opened[-1]]]:
                self.partner[index] = opened[-1]
                self.partner[opened.pop()] = index
        if opened:
            document.could_not_read("a bracket is never closed", self.spans[opened[-1]])
        self.whole = range(len(self.texts))

    def __getitem__(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def after(self, index: int) -> int:
        """The index past this token, or past the group that it opens."""
        return max(self.partner.get(index, index), index) + 1

    def inside(self, opener: int) -> range:
        return range(opener + 1, self.after(opener) - 1)

    def level(self, part: range) -> Iterator[int]:
        """The indexes of a stretch, without those inside its groups."""
        index = part.start
        while index < part.stop:
            yield index
            index = self.after(index)

    def find(self, wanted: tuple[str, ...], start: int) -> int:
        """The next of some tokens on this level, or else the level's end."""
        for index in self.level(range(start, len(self.texts))):
            if self[index] in wanted or self[index] in (")", "]", "}"):
                return index
        return len(self.texts)

    def items(self, opener: int) -> list[range]:
        """A group's parts between commas."""
        inner = self.inside(opener)
        commas = [index for index in self.level(inner) if self[index] == ","]
        starts = [inner.start, *(comma + 1 for comma in commas)]
        return [part for part in map(range, starts, [*commas, inner.stop]) if part]

    def spelled(self, part: range) -> list[str]:
        return self.texts[part.start : part.stop]

    def span(self, first: int, last: int) -> Span:
        return Span(self.spans[first].start, self.spans[min(last, len(self.spans) - 1)].end)

    def starts_line(self, index: int) -> bool:
        if not 0 < index < len(self.spans):
            return True
        return "\n" in self.document.text[self.spans[index - 1].end : self.spans[index].start]

    def reachable(self, opener: int) -> range:
        """A block, up to a bare `return`. One at the very top is a skip instead."""
        inner = self.inside(opener)
        for index in self.level(inner[1:]):
            if self[index] == "return" and self[index - 1] not in ("else", ":"):
                is_guarded = self[self.partner.get(index - 1, -1) - 1] == "if"
                is_bare = self[index + 1] == ";" or self.starts_line(index + 1)
                if is_bare and not is_guarded:
                    return range(inner.start, index)
        return inner

    def words(self, part: Iterable[int], *, shared: bool = False) -> list[str]:
        """With `shared`, without the variables that the stretch declares."""
        words, local = [], set()
        for index in part:
            text = self[index]
            if is_literal(text):
                words.append(f"{LITERAL}-{text[1:]}" if self[index - 1] == "-" else text)
            elif text.isidentifier() and not _OF_A_MATCHER.match(text):
                words.append(text)
                if shared and (self[index - 1] in _DECLARERS or self[index + 1] == ":="):
                    local.add(text)
        return [word for word in words if word not in local and word not in _COMMON]

    def truth(self, part: range) -> Strength:
        """How much it asks that this expression is true."""
        operators = {self[index]: index for index in self.level(part)}
        spelled = self.spelled(part)
        if " ".join(spelled) in _TRUE or spelled[-2:] == ["||", "true"]:
            return Strength.VOID
        if "||" in operators or "&&" in operators:
            return Strength.PLAIN
        if (at := operators.get(EQUALS)) is not None:
            return self.equality(range(part.start, at), range(at + 1, part.stop))
        if spelled[-2:] in (["!=", "null"], ["!=", "undefined"], [">", f"{LITERAL}0"]):
            return Strength.LOOSE
        is_negative = "!" in spelled[:1] and "is_empty" not in spelled
        if is_negative or operators.keys() & {"<", ">", "<=", ">=", "!="}:
            return Strength.PLAIN
        return Strength.LOOSE

    def equality(self, left: range, right: range) -> Strength:
        sides = self.spelled(left), self.spelled(right)
        # Two calls that are spelled alike may still differ: that is how caching is tested.
        if sides[0] == sides[1] and "(" not in sides[0]:
            return Strength.VOID
        return Strength.PLAIN if ["true"] in sides else Strength.EXACT


# The operators that begin with the literal mark go by other names.
EQUALS, ASSIGN, ARROW = "<equals>", "<assign>", "<arrow>"
_OPERATORS = {"==": EQUALS, "===": EQUALS, "=": ASSIGN, "=>": ARROW, "!==": "!=", "?.": "."}


def is_literal(text: str) -> bool:
    return text.startswith(LITERAL)


def token_text(source: str, *, literal: bool) -> str:
    if literal:
        return LITERAL + source[:200].strip("\"'`")
    return _OPERATORS.get(source, source)


def scan(document: Document, comments: str, strings: str) -> Tokens:
    pattern = rf"(?s)({comments})|({strings}|\d\w*(?:\.\d\w*)?)|\w+|[=!<>:]=|=>|&&|\|\||::|\S"
    return Tokens(
        document,
        (
            (token_text(found[0], literal=found[2] is not None), Span(*found.span()))
            for found in re.finditer(pattern, document.text)
            if found[1] is None
        ),
    )
