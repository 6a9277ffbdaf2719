"""JSON with comments and trailing commas, read with positions and past its mistakes."""

import json
import re

from guards.core.document import Document, Span
from guards.core.limits import MAX_NESTING, PastLimitError
from guards.readers.hosts.nodes import NOTHING, Node

_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"((?:[^"\\\n]|\\.)*+)("?)|[{}\[\]:,]|[^\s{}\[\]:,"]+'
)
_LITERAL = re.compile(r"true|false|null|-?\d[\d.eE+-]*")


def load_json(document: Document) -> Node:
    root = Node()
    # Each open container, its closing bracket, and the key that waits for a value.
    stack: list[tuple[Node, str]] = [(root, "")]
    key: str | None = None
    flaw: Span | None = None
    for token in _TOKEN.finditer(document.text):
        word, (parent, closer) = token[0], stack[-1]
        if word.startswith(("//", "/*")) or word in ":,":
            key = None if word == "," else key
            continue
        if word in "}]":
            if word == closer:
                stack.pop()
            else:
                flaw = flaw or Span(*token.span())
            key = None
            continue
        node = _string(token) if word[0] == '"' else Node()
        if word[0] not in '"{[':
            node = Node("" if word == "null" else word, word, token.start())
        if not (token[2] or word in "{[" or _LITERAL.fullmatch(word)):
            flaw = flaw or Span(*token.span())
        if closer != "}":
            parent.items.append(node)
        elif key is None:
            key = node.text
        else:
            parent.fields[key], key = node, None
        if word in "{[":
            stack.append((node, "}" if word == "{" else "]"))
            key = None
        if len(stack) > MAX_NESTING:
            raise PastLimitError(f"nested more than {MAX_NESTING} deep")
    if flaw or len(stack) > 1 or len(root.items) > 1:
        document.could_not_read("not valid JSON; read as far as possible", flaw)
    return next((item for item in root.items if item.fields or item.items), NOTHING)


def _string(token: re.Match[str]) -> Node:
    source = token[1]
    try:
        text = json.loads(f'"{source}"', strict=False) if "\\" in source else source
    except ValueError:
        text = source
    return Node(text, source, token.start(1), '"')
