"""Looking inside things: attributes, subscripts, iteration and assignment."""

import ast

from guards.readers.program.calls import call, inherited, lineage, unmodelled_member
from guards.readers.program.library import FIELDS, VALUES, Site
from guards.readers.program.machine import Machine
from guards.readers.program.nodes import Defaulted
from guards.readers.program.paths import path_attribute
from guards.readers.program.source import Placed
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Bound,
    Class,
    Datum,
    Either,
    Function,
    Inherited,
    Items,
    Method,
    Outside,
    Record,
    Thing,
    as_value,
    constant,
    each,
    either,
    in_groups,
    likeliest,
    literal,
    mystery,
    options,
)
from guards.readers.values import Origin, unknown

_RESPONSE_BODY = frozenset(
    {"text", "content", "data", "body", "raw", "read", "aread", "json", "decode", "toString", "on"}
    | {"strip", "trim", "arrayBuffer", "buffer", "readlines", "splitlines", "once"}
    | {"stdout", "rstrip"}
)


def outside(machine: Machine, name: str) -> Thing:
    """What a library holds under a dotted name."""
    return VALUES[name](machine) if name in VALUES else Outside(name)


def member(
    machine: Machine, owner: Thing, name: str, node: Placed, *, called: bool = False
) -> Thing:
    if isinstance(owner, Outside):
        return _outside_member(machine, owner, name)
    if isinstance(owner, Either):
        return each(owner, lambda option: member(machine, option, name, node, called=called))
    if isinstance(owner, Record):
        return _field(machine, owner, name, node, called)
    if isinstance(owner, Class):
        return _class_member(machine, owner, owner, name, node)
    if isinstance(owner, Inherited):
        return _class_member(machine, owner.owner, owner.instance, name, node, skip=1)
    if called:
        return Method(owner, name)
    if isinstance(owner, Function) and owner.decorators:
        return _outside_member(machine, owner.decorators[-1], name)
    if isinstance(owner, Datum) and name == "value" and literal(owner) is not None:
        return owner  # a member of an enumeration stands for its value
    if isinstance(owner, Datum) and owner.is_path:
        return path_attribute(owner, name)
    return unmodelled_member(owner, name)


def _outside_member(machine: Machine, owner: Outside, name: str) -> Thing:
    if owner.name in ("globalThis", "window", "global", "builtins"):
        return outside(machine, name)
    if name == "default" and owner.receiver is None and "." not in owner.name:
        return owner
    dotted = f"{owner.name[-300:]}.{name}"
    if dotted in VALUES:
        return VALUES[dotted](machine)
    text = owner.text
    if text is not None:
        if text.coming_from(Origin.INPUT):
            text = unknown(dotted, Origin.INPUT)
        elif text.coming_from(Origin.TEMP):
            text = text if name in ("name", "path") else None
        elif name not in _RESPONSE_BODY:
            text = None
    return Outside(dotted, owner.receiver, text, owner.ingredients)


def _field(machine: Machine, owner: Record, name: str, node: Placed, called: bool) -> Thing:
    if name in owner.fields:
        held = owner.fields[name]
        if isinstance(held, Function) and _takes_this(held):
            return Bound(held, (owner,))
        return held
    if owner.made_by:
        return _class_member(machine, owner.made_by, owner, name, node)
    if called and owner.kind != "module":
        return Method(owner, name)
    return absent_field(machine, owner, name)


def absent_field(machine: Machine, owner: Record, name: str) -> Thing:
    if owner.kind in FIELDS and (found := FIELDS[owner.kind](machine, owner, name)) is not None:
        return found
    if owner.complete and machine.in_javascript:
        return Datum(unknown(name), None)
    return Outside(name)


def _takes_this(function: Function) -> bool:
    return any(argument.arg == "this" for argument in function.node.args.args[:1])


def _class_member(
    machine: Machine, made_by: Class, owner: Thing, name: str, node: Placed, skip: int = 0
) -> Thing:
    held = inherited(made_by, name, skip=skip)
    if held is None and name == "start":  # a subclass of Thread or Process
        held = inherited(made_by, "run")
    if held is None:
        for base in lineage(made_by):
            if isinstance(base, Outside) and "." in base.name and not base.name.startswith("abc."):
                return Outside(f"{base.name}().{name}")
        return Outside(f"self.{name}")
    if not isinstance(held, Function) or held.decorated("staticmethod"):
        return held
    if held.decorated("classmethod"):
        return Bound(held, (made_by,))
    if isinstance(owner, Class):
        return Bound(held, (owner,)) if _takes_this(held) else held
    if held.decorated("property"):
        return call(machine, held, Site(node, (owner,)))
    return Bound(held, (owner,))


def item(machine: Machine, owner: Thing, key: Thing, node: Placed) -> Thing:
    if isinstance(owner, Either):
        return each(owner, lambda option: item(machine, option, key, node))
    if isinstance(key, Either):
        return each(key, lambda option: item(machine, owner, option, node))
    name = literal(key)
    index = key.default if isinstance(key, Datum) and isinstance(key.default, int) else None
    if isinstance(owner, Record):
        if name is not None or (index is not None and owner.kind == "arguments"):
            return _named_item(machine, owner, name or str(index), node)
        if owner.kind == "dictionary":
            return either(list(owner.fields.values())[:100])
        return elements(machine, owner)[0]
    if isinstance(owner, Items):
        if index is not None and -len(owner.items) <= index < len(owner.items):
            return owner.items[index]
        return either(owner.items[:100])
    if isinstance(owner, Outside) and name is not None and machine.in_javascript:
        return member(machine, owner, name, node)
    if isinstance(owner, Outside):
        return owner._replace(name=f"{owner.name[-300:]}[{name or ''}]")
    text = as_value(owner)
    return (
        owner if text.coming_from(Origin.ANSWER) or text.coming_from(Origin.DOWNLOAD) else UNKNOWN
    )


def _named_item(machine: Machine, owner: Record, name: str, node: Placed) -> Thing:
    if machine.in_javascript:
        return member(machine, owner, name, node)
    return owner.fields.get(name) or absent_field(machine, owner, name)


def elements(machine: Machine, whole: Thing) -> list[Thing]:
    """What a loop over it sees. Never empty: a list may be filled in ways that are not followed."""
    if isinstance(whole, Items):
        return list(whole.items) or [UNKNOWN]
    if isinstance(whole, Either):
        return _elements_of_either(machine, whole)
    if isinstance(whole, Record) and whole.kind == "dictionary":
        keys: list[Thing] = [constant(name) for name in whole.fields]
        return keys if whole.complete and keys else [*keys, UNKNOWN]
    if isinstance(whole, Record) and whole.kind == "arguments":
        return [mystery("argument", Origin.INPUT)]
    if isinstance(whole, Outside):
        return [whole._replace(name=f"{whole.name[-300:]}[]")]
    return [UNKNOWN]


def _elements_of_either(machine: Machine, whole: Either) -> list[Thing]:
    likely, unlikely = (
        [thing for option in choices for thing in elements(machine, option)]
        for choices in (whole.likely, whole.unlikely)
    )
    machine.clock += len(likely) + len(unlikely)
    return in_groups(likely, unlikely)


def assign(machine: Machine, target: ast.expr, thing: Thing, *, declare: bool = True) -> None:
    if isinstance(target, ast.Name):
        scope = machine.frame.scope
        if not declare or target.id in scope.shared:
            scope = scope.holding(target.id) or scope
        if thing is UNKNOWN:
            thing = mystery(target.id)
        machine.write(scope, target.id, thing)
    elif isinstance(target, ast.Attribute):
        _store(machine, machine.evaluate(target.value), target.attr, thing, target)
    elif isinstance(target, ast.Subscript):
        owner = machine.evaluate(target.value)
        _store(machine, owner, literal(machine.evaluate(target.slice)), thing, target)
    elif isinstance(target, ast.Tuple | ast.List):
        for index, inner in enumerate(target.elts):
            if isinstance(inner, ast.Starred):
                is_arguments = isinstance(thing, Record) and thing.kind == "arguments"
                assign(machine, inner.value, thing if is_arguments else UNKNOWN, declare=declare)
            else:
                part = item(machine, thing, constant(index), target)
                assign(machine, inner, part, declare=declare)
    elif isinstance(target, ast.Dict):
        for key, inner in zip(target.keys, target.values, strict=True):
            part = thing if key is None else item(machine, thing, machine.evaluate(key), target)
            assign(machine, inner, part, declare=declare)
    elif isinstance(target, Defaulted):
        fallback, given = machine.evaluate(target.fallback), likeliest(thing)
        missing = isinstance(given, Datum) and given.default is None
        assign(machine, target.target, fallback if missing else thing, declare=declare)


def _store(machine: Machine, owner: Thing, name: str | None, thing: Thing, node: Placed) -> None:
    for option in options(owner):
        if isinstance(option, Record):
            option.complete = option.complete and name is not None
            if option is machine.environment:
                call(machine, Outside("os.putenv"), Site(node, (constant(name), thing)))
            machine.write(option, name or f"#{len(option.fields)}", thing)
        elif isinstance(option, Class) and name is not None:
            option.fields[name] = thing
        elif isinstance(option, Outside) and name and option.text is None and thing != NONE:
            # A setting such as `stripe.api_key = ...` changes what later calls mean.
            call(machine, Outside("setattr"), Site(node, (option, constant(name), thing)))
