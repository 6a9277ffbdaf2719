"""The names that a piece of Python uses, defines and changes. An attribute's starts with a dot."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from guards.readers.program.python import statements_in
from guards.readers.program.remembered import remembered

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_CALLED_WITH_THEIR_OBJECT = ("forward", "run")  # as are those that start with two underscores
_CHANGE_THEIR_OBJECT = ("append", "extend", "insert", "add", "update", "setdefault", "set_defaults")


class Names(NamedTuple):
    uses: set[str]
    defines: set[str]
    changes: set[tuple[str, str]]  # the variable that is the way to each, and its own name
    owner: str  # the class, for a member of one


@remembered(1_000_000)
def names_of(text: str, owner: str) -> Names | None:
    """None if it cannot be parsed. A member of a class comes as `as_member` gives it."""
    body = statements_in(text)
    if body is None:
        return None
    if owner and isinstance(body[0], ast.If):
        body = body[0].body
    names = Names(set(), {name for node in body for name in _bound_by(node)}, set(), owner)
    for statement in body:
        for node in ast.walk(statement):
            _note(node, names)
    if not owner:
        return names
    function = body[0] if isinstance(body[0], _Function) else None
    defines = {f".{name}" for name in names.defines}
    if function is None:  # the body of a class sees its members as variables
        names.uses.update([f".{name}" for name in names.uses])
        return names._replace(defines=defines)
    names.uses.add(owner)
    if function.name.startswith("__") or function.name in _CALLED_WITH_THEIR_OBJECT:
        defines.add(owner)
    # Its object is new, so nothing that was there before is changed.
    own = {each for each in names.changes if function.name == "__init__" and each[0] == "self"}
    return names._replace(defines=defines | {name for _, name in own}, changes=names.changes - own)


def _bound_by(node: ast.AST) -> Iterator[str]:
    waiting = [(node, "")]
    for node, dot in waiting:
        if isinstance(node, _Function | ast.ClassDef):
            yield dot + node.name
            if isinstance(node, ast.ClassDef):
                waiting += [(member, ".") for member in node.body]
        elif isinstance(node, ast.alias):
            yield dot + (node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield dot + node.id
        else:
            waiting += [(inner, dot) for inner in ast.iter_child_nodes(node)]


def _note(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Name):
        names.uses.add(node.id)
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, str) and node.value.isidentifier():  # for `getattr`
            names.uses.add(f".{node.value}")
    elif isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node.ctx, ast.Store):
            names.changes.add(_changed(node))
        if isinstance(node, ast.Attribute):
            names.uses.add(f".{node.attr}")
            if node.attr in _CHANGE_THEIR_OBJECT or node.attr.startswith("add_"):
                names.changes.add(_changed(node.value))
    elif isinstance(node, ast.Global):
        names.changes.update(("", name) for name in node.names)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "setattr":
        names.changes.update(("", f".{getattr(name, 'value', '')}") for name in node.args[1:2])


def _changed(node: ast.expr) -> tuple[str, str]:
    """`self.paths["out"]` is `.paths`, by way of `self`."""
    name = ""
    while isinstance(node, ast.Attribute | ast.Subscript):
        name = name or (f".{node.attr}" if isinstance(node, ast.Attribute) else "")
        node = node.value
    way = node.id if isinstance(node, ast.Name) else ""
    return way, name or way
