"""Adding to JSON and taking out of it, while its comments, order and layout stay as they are."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_BLANKS = re.compile(r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALARS = json.JSONDecoder()

Path = Sequence[str | int]


class Member(NamedTuple):
    key: str | int
    start: int  # of its key, in an object
    value: "Node"
    comma: int | None  # the one that follows it


class Node(NamedTuple):
    start: int
    end: int
    data: Any
    members: Sequence[Member] = ()


def parse(text: str) -> Node:
    """Comments and trailing commas are allowed. Raises json.JSONDecodeError."""
    try:
        node = _value(text, _skip(text, 0))
    except RecursionError:
        raise json.JSONDecodeError("nested too deeply", text, 0) from None
    if (end := _skip(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def appended(text: str, path: Path, value: object, key: str | None = None) -> str:
    """With one more item in the array at `path`, or one more `key` in the object there."""
    node = _at(text, path)
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r'(?m)^([ \t]+)"', text)
    step, margin = indented[1] if indented else "  ", _margin(text, node.start)
    last = node.members[-1] if node.members else None
    beside = last is not None and "\n" in text[node.start : last.start]
    lead = newline + (_margin(text, last.start) if last and beside else margin + step)
    label = "" if key is None else f"{json.dumps(key)}: "
    item = lead + label + json.dumps(value, indent=step).replace("\n", lead)
    end = len(text[: node.end - 1].rstrip())
    if last is None:
        closing = "" if "\n" in text[end : node.end] else newline + margin
        return text[:end] + item + closing + text[end:]
    if last.comma is not None:
        return f"{text[:end]}{item},{text[end:]}"
    return f"{text[: last.value.end]},{text[last.value.end : end]}{item}{text[end:]}"


def removed(text: str, path: Path) -> str:
    parent = _at(text, path[:-1])
    member = _member(parent, path[-1])
    start, end = member.start, member.value.end
    # Whatever shares its line must not end up behind a comment on the line above.
    if re.match(r",?[ \t]*\r?\n", text[end:]) or "//" not in text[parent.start : start]:
        start = len(text[:start].rstrip())
    cuts = [(start, end)]
    if (comma := member.comma) is None and len(parent.members) > 1:
        comma = parent.members[-2].comma
    if comma is not None:
        cuts.append((comma, comma + 1))
    if not (text[parent.start + 1 : start] + text[end : parent.end - 1]).strip():
        cuts = [(parent.start + 1, parent.end - 1)]
    for first, last in sorted(cuts, reverse=True):
        text = text[:first] + text[last:]
    return text


def _at(text: str, path: Path) -> Node:
    node = parse(text)
    for key in path:
        node = _member(node, key).value
    return node


def _member(node: Node, key: str | int) -> Member:
    """Of two with one key, the last counts."""
    found: Member = next(member for member in reversed(node.members) if member.key == key)
    return found


def _margin(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, at: int) -> int:
    blanks = _BLANKS.match(text, at)
    return blanks.end() if blanks else at


def _value(text: str, start: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        data, end = _SCALARS.raw_decode(text, start)
        return Node(start, end, data)
    members: list[Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if members and members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        first, key = at, len(members)
        if closer == "}":
            name = _value(text, at)
            key, at = name.data, _skip(text, name.end)
            if not isinstance(name.data, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a quoted name and ':'", text, first)
            at = _skip(text, at + 1)
        value = _value(text, at)
        at = _skip(text, value.end)
        members.append(Member(key, first, value, at if text.startswith(",", at) else None))
        at = _skip(text, at + text.startswith(",", at))
    by_key = {member.key: member.value.data for member in members}
    return Node(start, at + 1, by_key if closer == "}" else list(by_key.values()), members)
