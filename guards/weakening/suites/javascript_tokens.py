"""The tokens of JavaScript, which only a grammar can tell: patterns, templates and JSX."""

from collections.abc import Iterator
from typing import NamedTuple

from guards.core.document import Document, Span
from guards.readers.program.grammars import syntax_tree
from guards.readers.program.source import Source
from guards.weakening.suites.tokens import Tokens, token_text

_LITERALS = {"string", "number", "regex", "jsx_text", "string_fragment"}
_SILENT = {"comment", "`", "escape_sequence"}


class Chain(NamedTuple):
    """`a.b(...).c(...)`: its names, and the opening bracket of each call."""

    start: int
    stop: int
    names: list[str]
    calls: list[int]
    last_call: range


def tokens_of(document: Document) -> Tokens:
    dialect = "ts" if document.path.endswith((".ts", ".mts", ".cts")) else "tsx"
    return Tokens(document, _leaves(Source(document, "javascript"), dialect))


def _leaves(source: Source, dialect: str) -> Iterator[tuple[str, Span]]:
    waiting = [syntax_tree(source.data, dialect).root_node]
    while waiting:
        node = waiting.pop()
        is_literal = node.type in _LITERALS and node.is_named
        if node.type == "template_string" and node.named_child_count < 2:
            is_literal = True
        if node.child_count and not is_literal:
            waiting += reversed(node.children)
        elif node.type not in _SILENT and node.end_byte > node.start_byte:
            span = source.locate(node.start_byte, node.end_byte)
            text = "{" if node.type == "${" else source.text[span.start : span.end]
            yield token_text(text, literal=is_literal), span


def chain_at(tokens: Tokens, start: int) -> Chain | None:
    if not tokens[start].isidentifier() or tokens[start - 1] in (".", "function"):
        return None
    names, calls, index = [tokens[start]], [], start + 1
    while True:
        if tokens[index] == "." and tokens[index + 1].isidentifier():
            names.append(tokens[index + 1])
            index += 2
        elif tokens[index] == "(":
            calls.append(index)
            index = tokens.after(index)
        elif names[-1] == "each" and not calls and tokens[tokens.find(("(", ";"), index)] == "(":
            index = tokens.find(("(",), index)  # past a table in a template, or a type
        else:
            return Chain(
                start, index, names, calls, tokens.inside(calls[-1]) if calls else range(0)
            )
