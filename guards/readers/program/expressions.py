"""The value of each kind of expression."""

import ast
import builtins
from functools import reduce

from guards.readers.program import conditions
from guards.readers.program.calls import call, ingredients_of
from guards.readers.program.definitions import define_class, define_function
from guards.readers.program.imports import settle
from guards.readers.program.library import FUNCTIONS, Site
from guards.readers.program.machine import Handler, Machine
from guards.readers.program.members import assign, elements, item, member, outside
from guards.readers.program.nodes import NOT_GENERIC, Closure, Coalesce, Opaque, Reassign
from guards.readers.program.operators import combine, concatenate, fall_back, up_to, with_unknowns
from guards.readers.program.statements import repeat
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Datum,
    Either,
    Items,
    Outside,
    Record,
    Thing,
    as_value,
    check_length,
    constant,
    each,
    in_groups,
    likeliest,
    literal,
    options,
    row_of,
    verdict,
)
from guards.readers.values import Origin

_GROWS_A_LIST = frozenset({"append", "push", "add", "extend", "insert", "unshift"})
_PROMISE_METHODS = frozenset({"then", "catch", "finally"})


def _constant(machine: Machine, node: ast.Constant) -> Thing:
    script = machine.source.script
    if script is not None and isinstance(node.value, str):
        return with_unknowns(node.value, script)
    return constant(node.value)


def _name(machine: Machine, node: ast.Name) -> Thing:
    scope = machine.frame.scope.holding(node.id)
    if scope is not None:
        thing = scope.fields[node.id]
        return settle(machine, thing, node) if machine.follow_imports else thing
    script = machine.source.script
    if script is not None and node.id.startswith("__unknown"):
        return with_unknowns(node.id, script)
    if machine.starred and not hasattr(builtins, node.id):
        names = [f"{library}.{node.id}" for library in machine.starred]
        return outside(machine, next((name for name in names if name in FUNCTIONS), names[-1]))
    return outside(machine, node.id)


def _attribute(machine: Machine, node: ast.Attribute, *, called: bool = False) -> Thing:
    found = member(machine, machine.evaluate(node.value), node.attr, node, called=called)
    return settle(machine, found, node) if machine.follow_imports else found


def _subscript(machine: Machine, node: ast.Subscript) -> Thing:
    owner, key = machine.evaluate(node.value), machine.evaluate(node.slice)
    if not isinstance(node.slice, ast.Slice):
        return item(machine, owner, key, node)
    if node.slice.lower is None and isinstance(node.slice.upper, ast.Name | ast.Attribute):
        owner = up_to(machine.evaluate(node.slice.upper), owner)
    if isinstance(owner, Items):
        return Items(tuple(in_groups(owner.items)))  # it is not known which of them remain
    return each(owner, lambda option: UNKNOWN if _is_lost_by_slicing(option) else option)


def _is_lost_by_slicing(thing: Thing) -> bool:
    """The start of a person's answer, as in `reply[:1]`, is still their answer."""
    return isinstance(thing, Datum) and not thing.text.coming_from(Origin.ANSWER)


def _call(machine: Machine, node: ast.Call) -> Thing:
    target = node.func
    if isinstance(target, ast.Attribute) and target.attr in _PROMISE_METHODS and node.args:
        return _settle_promise(machine, target, node)
    if isinstance(target, ast.Attribute):
        callee = _attribute(machine, target, called=True)
    else:
        callee = machine.evaluate(target)
    arguments, partial = _unpack(machine, node.args)
    keywords: dict[str, Thing] = {}
    for keyword in node.keywords:
        thing = machine.evaluate(keyword.value)
        if keyword.arg:
            keywords[keyword.arg] = thing
        elif isinstance(table := likeliest(thing), Record):
            keywords.update(table.fields)
        else:
            partial = True
    result = call(machine, callee, Site(node, arguments, keywords, partial))
    if (
        isinstance(target, ast.Attribute)
        and isinstance(target.value, ast.Name | ast.Attribute)
        and target.attr in _GROWS_A_LIST
        and isinstance(likeliest(result), Items)
    ):
        assign(machine, target.value, result, declare=False)
    return result


def _settle_promise(machine: Machine, method: ast.Attribute, node: ast.Call) -> Thing:
    """A promise stands for its own result, as `await` makes no difference here."""
    promised = machine.evaluate(method.value)
    handler, *_ = map(machine.evaluate, node.args)
    if method.attr == "then":
        return call(machine, handler, Site(node, (promised,), partial=True))
    before = machine.flow
    machine.flow = before.detour() if method.attr == "catch" else before
    call(machine, handler, Site(node, partial=True))
    machine.flow = before
    return promised


def _unpack(machine: Machine, nodes: list[ast.expr]) -> tuple[tuple[Thing, ...], bool]:
    """The things in a row, and whether there may be more of them."""
    things: list[Thing] = []
    partial = False
    for node in nodes:
        if not isinstance(node, ast.Starred):
            things.append(machine.evaluate(node))
        elif isinstance(spread := likeliest(machine.evaluate(node.value)), Items):
            things += spread.items
            check_length(things)
        else:
            things += elements(machine, spread)
            partial = True
    return tuple(things), partial


def _dictionary(machine: Machine, node: ast.Dict) -> Thing:
    record = Record()
    for key, value in zip(node.keys, node.values, strict=True):
        name = None if key is None else literal(machine.evaluate(key))
        thing = machine.evaluate(value)
        if name is not None:
            record.fields[name] = thing
        elif key is None and isinstance(other := likeliest(thing), Record):
            record.fields.update(other.fields)
            record.complete = record.complete and other.complete
            machine.clock += len(other.fields) // 10
        else:
            record.complete = False
            if key is not None:
                record.fields[f"#{len(record.fields)}"] = thing
    return record


def _template(machine: Machine, node: ast.JoinedStr) -> Thing:
    empty: Thing = constant("")
    machine.clock += len(node.values) ** 2 // 100  # each piece is joined to all those before
    return reduce(concatenate, [empty, *map(machine.evaluate, node.values)])


def _binary(machine: Machine, node: ast.BinOp) -> Thing:
    left, right = machine.evaluate(node.left), machine.evaluate(node.right)
    if isinstance(node.op, ast.BitOr) and (chained := ingredients_of(left, right)):
        last = likeliest(right)
        return (last if isinstance(last, Outside) else Outside("chain"))._replace(
            ingredients=chained
        )
    return combine(machine, left, node.op, right)


def _unary(machine: Machine, node: ast.UnaryOp) -> Thing:
    operand = machine.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        return verdict(conditions.negate(conditions.truth_of(operand)))
    if isinstance(operand, Datum) and isinstance(operand.default, int | float):
        return constant(-operand.default) if isinstance(node.op, ast.USub) else operand
    return UNKNOWN


def _comparison(machine: Machine, node: ast.Compare) -> Thing:
    left, right, *others = map(machine.evaluate, [node.left, *node.comparators])
    return UNKNOWN if others else conditions.compare(left, node.ops[0], right)


def _boolean(machine: Machine, node: ast.BoolOp) -> Thing:
    left = machine.evaluate(node.values[0])
    for operand in node.values[1:]:
        left = _short_circuit(machine, node, left, operand)
    return left


def _short_circuit(machine: Machine, node: ast.BoolOp, left: Thing, operand: ast.expr) -> Thing:
    is_and = isinstance(node.op, ast.And)
    if not is_and and any(left is given for given in machine.preset):
        return left
    truth = conditions.truth_of(left)
    if isinstance(node.op, Coalesce):
        truth = conditions.truth_of(conditions.compare(left, ast.IsNot(), NONE))
    has_fallback = not is_and and isinstance(operand, ast.Constant)
    if has_fallback and (settled := fall_back(left, truth, machine.evaluate(operand))):
        return settled
    holds, fails = conditions.flows(machine, truth, node.values[0])
    evaluated: list[Thing] = []

    def go_on() -> Thing:
        evaluated.append(machine.evaluate(operand))
        return evaluated[0]

    ways = (
        [(fails, lambda: left), (holds, go_on)]
        if is_and
        else [(holds, lambda: left), (fails, go_on)]
    )
    result = machine.explore(ways)
    if isinstance(node.op, Coalesce):
        return result
    join = conditions.all_of if is_and else conditions.any_of
    truth = join(truth, conditions.truth_of(evaluated[0]))
    if isinstance(result, Either):
        return result._replace(truth=truth)
    return verdict(truth) if as_value(result) == UNKNOWN.text else result


def _choice(machine: Machine, node: ast.IfExp) -> Thing:
    truth = conditions.truth_of(machine.evaluate(node.test))
    if truth.wanted and isinstance(node.orelse, ast.Constant) and not node.orelse.value:
        truth = truth._replace(default=None)  # the input is still wanted
    holds, fails = conditions.flows(machine, truth, node.test)
    return machine.explore(
        [
            (holds, lambda: machine.evaluate(node.body)),
            (fails, lambda: machine.evaluate(node.orelse)),
        ]
    )


def _comprehension(
    machine: Machine, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
) -> Thing:
    results: list[Thing] = []

    def go_through(loop: ast.comprehension, *inner: ast.comprehension) -> None:
        before = machine.flow

        def one_pass(element: Thing) -> None:
            assign(machine, loop.target, element)
            for test in loop.ifs:
                truth = conditions.truth_of(machine.evaluate(test))
                machine.flow, _ = conditions.flows(machine, truth, test)
            if inner:
                go_through(*inner)
            elif isinstance(node, ast.DictComp):
                results.extend(_entry_values(machine, node.key, node.value))
            elif isinstance(node.elt, ast.Starred):
                results.extend(elements(machine, machine.evaluate(node.elt.value)))
            else:
                results.append(machine.evaluate(node.elt))
            machine.flow = before

        repeat(machine, loop, in_groups(elements(machine, machine.evaluate(loop.iter))), one_pass)

    go_through(*node.generators)
    if isinstance(node, ast.DictComp):
        return Record({f"#{at}": thing for at, thing in enumerate(results)}, complete=False)
    return row_of(results)


def _entry_values(machine: Machine, key: ast.expr, value: ast.expr | None) -> list[Thing]:
    """Without a value the key is unpacked, as in `{**part for part in parts}`."""
    first = machine.evaluate(key)
    if value is not None:
        return [machine.evaluate(value)]
    parts = [part for part in options(first) if isinstance(part, Record)]
    return in_groups([thing for part in parts for thing in part.fields.values()]) or [UNKNOWN]


def _assignment(machine: Machine, node: ast.NamedExpr | Reassign) -> Thing:
    thing = machine.evaluate(node.value)
    assign(machine, node.target, thing, declare=isinstance(node, ast.NamedExpr))
    return thing


def _lambda(machine: Machine, node: ast.Lambda) -> Thing:
    if not hasattr(node, "definition"):  # kept, since a function is known by its node
        body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node)]
        definition = ast.FunctionDef("", node.args, body, [], **NOT_GENERIC)
        vars(node)["definition"] = ast.copy_location(definition, node)
    return define_function(machine, vars(node)["definition"])


def _closure(machine: Machine, node: Closure) -> Thing:
    if isinstance(node.definition, ast.ClassDef):
        return define_class(machine, node.definition)
    return define_function(machine, node.definition)


def _yield(machine: Machine, node: ast.Yield | ast.YieldFrom) -> Thing:
    thing = NONE if node.value is None else machine.evaluate(node.value)
    machine.frame.yields += [thing] if isinstance(node, ast.Yield) else elements(machine, thing)
    return UNKNOWN


def _opaque(machine: Machine, node: ast.expr) -> Thing:
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.expr):
            machine.evaluate(part)
    return UNKNOWN


def _inner(machine: Machine, node: ast.Await | ast.FormattedValue | ast.Starred) -> Thing:
    return machine.evaluate(node.value)


def _row(machine: Machine, node: ast.List | ast.Tuple | ast.Set) -> Thing:
    return Items(_unpack(machine, node.elts)[0])


class Handlers(dict[type, Handler]):
    def __missing__(self, kind: type) -> Handler:
        return _opaque  # syntax of a newer Python


EXPRESSIONS: dict[type, Handler] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Call: _call,
    ast.Dict: _dictionary,
    ast.JoinedStr: _template,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.Compare: _comparison,
    ast.BoolOp: _boolean,
    ast.IfExp: _choice,
    ast.Lambda: _lambda,
    Closure: _closure,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _row),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    **dict.fromkeys((ast.NamedExpr, Reassign), _assignment),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
    **dict.fromkeys((ast.Await, ast.FormattedValue, ast.Starred), _inner),
    **dict.fromkeys((ast.Slice, Opaque), _opaque),
}
