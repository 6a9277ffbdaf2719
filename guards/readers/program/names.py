"""The names that a piece of Python uses, defines and changes.

.name      an attribute; `.*` is any, for one whose name is worked out
f:name     a variable of the function `f`
f(  f()    what `f` is given, and what it returns
name[]     what it holds
"""

import ast
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from guards.readers.program.python import statements_in
from guards.readers.program.remembered import remembered

ANY_MEMBER = ".*"
_Function = ast.FunctionDef | ast.AsyncFunctionDef
# As are those that start with two underscores.
_CALLED_WITH_THEIR_OBJECT = ("forward", "run", "add_arguments", "handle")
_CHANGE_THEIR_OBJECT = frozenset(
    {"append", "extend", "insert", "add", "push", "unshift", "update", "setdefault", "set_defaults"}
)
_GIVE_A_PART = ("get", "pop", "setdefault", "values", "items")


class Names(NamedTuple):
    uses: set[str]
    defines: set[str]
    changes: set[str]
    aliases: set[tuple[str, str]]  # the first may be the second
    owner: str  # the class, for a member of one
    title: str  # stands for all that it defines


@remembered(1_000_000)
def names_of(text: str, owner: str) -> Names | None:
    """None if it cannot be parsed. A member of a class comes as `as_member` gives it."""
    body = statements_in(text)
    if body is None:
        return None
    if owner and isinstance(body[0], ast.If):
        body = body[0].body
    defines = {"." * bool(owner) + name for node in body for name in _bound_by(node)}
    title = f"={min(defines, default='')}"
    names = Names(set(), defines, set(), set(), owner, title)
    for name in defines:
        names.aliases.update(
            {(title, name), (f"{title}(", f"{name}("), (f"{name}()", f"{title}()")}
        )
    nodes = [node for statement in body for node in ast.walk(statement)]
    fresh = {node for each in nodes for node in _set_on_a_new_object(each)}
    for node in nodes:
        if node not in fresh:
            _note(node, names)
    defines.update(f".{node.attr}" for node in fresh)
    if not body or not isinstance(function := body[0], _Function):
        if owner:  # the body of a class sees its members as variables
            names.uses.update([f".{name}" for name in names.uses])
            names.aliases.update(
                (name, other) for name in defines for other in (name[1:], f"{owner}(")
            )
        return names
    if owner:
        names.uses.add(owner)
        names.aliases.update((first.arg, owner) for first in function.args.args[:1])
        if any("property" in name for name in _roots(*function.decorator_list)):
            names.aliases.add((f".{function.name}", f"{title}()"))
        if function.name.startswith("__") or function.name in _CALLED_WITH_THEIR_OBJECT:
            defines.add(owner)
            names.aliases.add((f"{title}(", f"{owner}("))
            names.aliases.add((f"{owner}()", f"{title}()"))
    return _with_locals(names, function, nodes)


def _set_on_a_new_object(function: ast.AST) -> Iterator[ast.Attribute]:
    """These change nothing that was there before."""
    if isinstance(function, _Function) and function.name == "__init__":
        for node in ast.walk(function):
            if isinstance(node, ast.Attribute) and _is_stored(node):
                yield from [node] * (getattr(node.value, "id", "") == "self")


def _with_locals(names: Names, function: _Function, nodes: list[ast.AST]) -> Names:
    # Not those of the scopes inside it, which may share a name with one of the module's.
    own = {*_parameters(function), *(name for node in function.body for name in _bound_by(node))}
    own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    local = {name + end: f"{function.name}:{name}{end}" for name in own for end in ("", "[]")}
    if any(isinstance(node, ast.Nonlocal) for node in nodes):
        names.changes.update(names.defines)
    return names._replace(
        changes={local.get(name, name) for name in names.changes},
        aliases={(local.get(one, one), local.get(other, other)) for one, other in names.aliases},
    )


def _parameters(function: _Function | ast.Lambda) -> list[str]:
    return [each.arg for each in ast.iter_child_nodes(function.args) if isinstance(each, ast.arg)]


def _is_stored(node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Store)


def _bound_by(node: ast.AST) -> Iterator[str]:
    waiting = [(node, "")]
    for node, dot in waiting:
        if isinstance(node, _Function | ast.ClassDef):
            yield dot + node.name
            if isinstance(node, ast.ClassDef):
                waiting += [(member, ".") for member in node.body]
        elif isinstance(node, ast.alias):
            yield dot + (node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and _is_stored(node):
            yield dot + node.id
        elif not isinstance(node, ast.comprehension):
            waiting += [(inner, dot) for inner in ast.iter_child_nodes(node)]


def _note(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Name):
        names.uses.add(node.id)
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, str) and node.value.isidentifier():  # for `getattr`
            names.uses.add(f".{node.value}")
    elif isinstance(node, ast.Attribute | ast.Subscript):
        if _is_stored(node):
            names.changes.update(_changed_by(node))
        if isinstance(node, ast.Attribute):
            names.uses.add(f".{node.attr}")
            if node.attr in _CHANGE_THEIR_OBJECT or node.attr.startswith("add_"):
                names.changes.update(_roots(node.value))
    elif isinstance(node, ast.Call):
        _note_call(node, names)
    elif isinstance(node, ast.Global):
        names.changes.update(node.names)
    else:
        _note_binding(node, names)


def _note_binding(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr):
        is_container = isinstance(node.value, ast.List | ast.Set | ast.Dict)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(target, ast.Subscript):
                holders = _contents(target.value)
            else:
                holders = _contents(target) if is_container else _roots(target)
            _link(names, holders, _roots(node.value))
    elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        _link(names, _roots(node.target), _roots(node.iter) + _contents(node.iter))
    elif isinstance(node, ast.withitem):
        _link(names, _roots(node.optional_vars), [*_roots(node.context_expr), ".__enter__()"])
    elif isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
        _link(names, [f"{names.title}()"], _roots(node.value))
    elif isinstance(node, ast.alias) and node.asname:
        names.aliases.add((node.asname, f".{node.name}"))
    elif isinstance(node, _Function | ast.Lambda):
        _note_function(node, names)


def _note_call(node: ast.Call, names: Names) -> None:
    called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    given = _roots(*node.args, *(keyword.value for keyword in node.keywords))
    _link(names, (f"{name}(" for name in _roots(node.func)), given)
    member = getattr(node.args[1], "value", None) if len(node.args) > 1 else None
    if called == "Fire" or (called == "getattr" and not isinstance(member, str)):
        names.uses.add(ANY_MEMBER)
    elif called == "setattr":
        names.changes.update([f".{member}"] if isinstance(member, str) else _roots(*node.args[:1]))
    elif called.startswith("DEFINE_"):
        names.changes.add(".FLAGS")
    elif called in _CHANGE_THEIR_OBJECT and isinstance(node.func, ast.Attribute):
        _link(names, _contents(node.func.value), given)


def _note_function(node: _Function | ast.Lambda, names: Names) -> None:
    signature = node.args
    defaults = _roots(*signature.defaults, *signature.kw_defaults)
    known_as = {names.title, *([] if isinstance(node, ast.Lambda) else [node.name])}
    _link(names, _parameters(node), [*defaults, *(f"{name}(" for name in known_as)])
    for decorator in getattr(node, "decorator_list", ()):
        maker = decorator.func if isinstance(decorator, ast.Call) else decorator
        _link(names, (f"{name}(" for name in _roots(maker)), known_as)
        if isinstance(maker, ast.Attribute) and maker.attr in ("command", "callback"):
            _link(names, set(_contents(maker.value)) - {"click[]"}, known_as)


def _link(names: Names, holders: Iterable[str], held: Iterable[str]) -> None:
    """By way of one new name if both are many, so that the pairs do not multiply."""
    first, second = set(holders), set(held)
    if len(first) > 1 < len(second):
        between = f"{min(first)}={min(second)}"
        _link(names, first, [between])
        first = {between}
    names.aliases.update(product(first, second))


def _changed_by(target: ast.Attribute | ast.Subscript) -> list[str]:
    """Of `self`, only the attribute is changed. Of anything else, the object is."""
    owner = target.value
    if isinstance(target, ast.Subscript):
        return _roots(owner)
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    is_named = isinstance(owner, ast.Name) and owner.id not in ("self", "cls")
    return _roots(owner if is_named else target)


def _contents(node: ast.expr) -> list[str]:
    return [name.removesuffix("[]") + "[]" for name in _roots(node)]


def _roots(*nodes: ast.expr | None) -> list[str]:
    """The names of what they may be, or hold. `self.paths["out"]` is `.paths`."""
    found: list[str] = []
    waiting = list(nodes)
    for node in waiting:
        if isinstance(node, ast.Name):
            found.append(node.id)
        elif isinstance(node, ast.Attribute):
            found.append(f".{node.attr}")
        elif isinstance(node, ast.Call):
            called = node.func
            if isinstance(called, ast.Name):
                found.append(f"{called.id}()")
            elif isinstance(called, ast.Attribute):
                found.append(f".{called.attr}()")
                if called.attr in _GIVE_A_PART or called.attr.startswith("add_"):
                    waiting.append(called.value)
            else:
                waiting.append(called)
        elif isinstance(node, ast.Subscript):
            waiting.append(node.value)
            found += (
                _contents(node.value) if isinstance(node.value, ast.Name | ast.Attribute) else ()
            )
        elif isinstance(node, ast.Starred | ast.Await | ast.NamedExpr):
            waiting.append(node.value)
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            waiting += node.elts
        elif isinstance(node, ast.Dict | ast.BoolOp):
            waiting += node.values
        elif isinstance(node, ast.IfExp):
            waiting += (node.body, node.orelse)
    return found
