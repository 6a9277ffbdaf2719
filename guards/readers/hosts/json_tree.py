"""JSON with comments and trailing commas, read with positions and past its mistakes."""

import json
import re

from guards.core.document import Document, Span
from guards.core.limits import Allowance, check_nesting
from guards.readers.hosts.nodes import NOTHING, Node, allowances

_TOKEN = re.compile(
    r"(?:[\s:]++|//.*|/\*(?s:.*?)(?:\*/|\Z))*+"
    r'(?P<word>"(?P<inside>(?:[^"\\\n]++|\\.)*+)(?P<closed>"?)|[{}\[\]]|,[\s,]*+|[^\s{}\[\]:,"]+|\Z)'
)
_LITERAL = re.compile(r"true|false|null|-?\d[\d.eE+-]*")


def load_json(document: Document) -> Node:
    values, steps = allowances()
    root = Node(steps)
    # Each open container, its closing bracket, and the key that waits for a value.
    stack: list[tuple[Node, str]] = [(root, "")]
    key: str | None = None
    flaw: Span | None = None
    for token in _TOKEN.finditer(document.text):
        word, (parent, closer) = token["word"], stack[-1]
        if not word or word[0] == ",":
            key = None
            continue
        if word == closer:
            stack.pop()
            key = None
            continue
        values.spend()
        if not (token["closed"] or word in "{[" or _LITERAL.fullmatch(word)):
            flaw = flaw or Span(*token.span("word"))
        if word in "}]":
            key = None
            continue
        node = _node(token, steps)
        if closer != "}":
            parent.items.append(node)
        elif key is None:
            key = node.text
        else:
            parent.fields[key], key = node, None
        if word in "{[":
            stack.append((node, "}" if word == "{" else "]"))
            key = None
            check_nesting(len(stack))
    if flaw or len(stack) > 1 or len(root.items) > 1:
        document.could_not_read("not valid JSON; read as far as possible", flaw)
    return next((item for item in root.items if item.fields or item.items), NOTHING)


def _node(token: re.Match[str], steps: Allowance) -> Node:
    word, source = token["word"], token["inside"]
    if word in "{[":
        return Node(steps)
    if source is None:
        return Node(steps, "" if word == "null" else word, word, token.start("word"))
    try:
        text = json.loads(f'"{source}"', strict=False) if "\\" in source else source
    except ValueError:
        text = source
    return Node(steps, text, source, token.start("inside"), '"')
