"""SQL files, and enough of a tokenizer to tell statements from comments and strings."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from guards.core.document import Document, Span
from guards.readers.actions import Query

# Dialects disagree on `\'`. It is taken to end a string only where a value could end.
_TOKEN = r"""(?xsm)
    (?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) | \#(?=[\s#!-])[^\n]* )
  | (?P<string> '(?:[^'\\]++|''|\\(?!'\s*(?:[,);]|$)).|\\)*+'?
      | \$(?P<tag>(?:[A-Za-z_]\w*+)?)\$.*?(?:\$(?P=tag)\$|\Z) )
  | (?P<name> "[^"\n]*+" | `[^`\n]*+` | \[[\w $#-]++\] )
  | (?P<client> ^[ \t]*+(?:(?i:go)(?:[ \t]+\d+)?|/)[ \t\r]*$ | ^[ \t]*+(?i:delimiter)[ \t]+\S+
      | \\[a-z!][^\n]* )
  | (?P<word> [\w#@$]+ )
  | (?P<sign> <> | != | [<>]= | \S )
"""
# A dump is nearly all rows of plain values, which hold nothing to judge.
_ROWS = re.compile(r"(?:[\s,]*+\((?:[\w\s,.+-]++|'[^'\\]*+')*+\))*+")
_HALF = re.compile(
    r"(?i)[-#/*\s]*+(?:\+goose |\+migrate |migrate:|!|@|=+ *)?(up|down|undo|rollback)s?"
    r"(?: migration| script| notransaction| transaction:\w+)?[-=:*/\s]*$"
    r"|.*create above / drop (below)"
)
_ROUTINES = frozenset(("FUNCTION", "PROCEDURE", "PROC", "TRIGGER", "EVENT", "PACKAGE", "RULE"))
_BLOCKS_WITH_OWN_END = frozenset(("IF", "LOOP", "WHILE", "REPEAT"))


class Token(NamedTuple):
    kind: Literal["word", "name", "string", "sign"]
    text: str  # a word in upper case; a name or a string without its quotes
    span: Span
    starts_line: bool = False

    @property
    def word(self) -> str:
        """The text of a keyword or a sign; nothing for what was quoted."""
        return self.text if self.kind in ("word", "sign") else ""


class Statement(NamedTuple):
    tokens: list[Token]
    undoes: bool  # it stands in the down half of a migration

    @property
    def defines_routine(self) -> bool:
        """Its body runs when the routine is called, and not when it is defined."""
        head = [token.word for token in self.tokens[:10]]
        if head[0] not in ("CREATE", "ALTER"):
            return False
        kinds = (word for word in head if word in _ROUTINES or word in ("TABLE", "VIEW", "ON", "("))
        return next(kinds, "") in _ROUTINES


def read(document: Document) -> Iterator[Query]:
    yield Query(document.text, Span(0, len(document.text)))


def statements(text: str) -> Iterator[Statement]:
    """Split at `;`, `GO` and MySQL's `DELIMITER`. The body of a routine stays in its statement."""
    current = Statement([], undoes=False)
    delimiter, position, depth, line_end = ";", 0, 0, 0
    pattern = re.compile(_TOKEN)
    while (found := pattern.search(text, position)) is not None:
        kind, written = found.lastgroup, found[0]
        position, ends, undoes = found.end(), False, current.undoes
        if delimiter != ";" and kind != "comment" and text.startswith(delimiter, found.start()):
            position, ends = found.start() + len(delimiter), True
        elif kind == "comment":
            if len(written) < 80 and (half := _HALF.match(written)):
                undoes, ends = (half[1] or half[2]).lower() != "up", True
        elif kind == "client":
            ends = True
            if written.lstrip().lower().startswith("delimiter"):
                delimiter = written.split()[1]
        elif written == ";" and not (depth > 0 and current.defines_routine):
            ends = True
            if [token.word for token in current.tokens[-2:]] == ["FROM", "STDIN"]:
                rows_end = text.find("\n\\.", position)
                position = len(text) if rows_end < 0 else rows_end + 3
        else:
            token = _token(found, starts_line="\n" in text[line_end : found.start()])
            depth += _nesting(token, current.tokens[-1].word if current.tokens else "")
            current.tokens.append(token)
            if token.word == "VALUES" and (rows := _ROWS.match(text, position)):
                position = rows.end()
            line_end = position
        if ends:
            if current.tokens:
                yield current
            current, depth = Statement([], undoes), 0
    if current.tokens:
        yield current


def _token(found: re.Match[str], *, starts_line: bool) -> Token:
    written, span = found[0], Span(*found.span())
    if found["string"]:
        quote = 1 if found["tag"] is None else len(found["tag"]) + 2
        return Token("string", written[quote:-quote], Span(span.start + quote, span.end - quote))
    if found["name"]:
        return Token("name", written[1:-1], span, starts_line)
    return Token("word" if found["word"] else "sign", written.upper(), span, starts_line)


def _nesting(token: Token, previous: str) -> int:
    if previous == "END":  # `END IF` closes what was never counted
        return int(token.word in _BLOCKS_WITH_OWN_END)
    return {"BEGIN": 1, "CASE": 1, "END": -1}.get(token.word, 0)
