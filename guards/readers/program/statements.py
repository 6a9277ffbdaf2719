"""What each kind of statement does to the flow and to the variables."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from guards.readers.program import conditions
from guards.readers.program.calls import CHEAP_RUN
from guards.readers.program.definitions import define_class, define_function
from guards.readers.program.imports import import_from, import_modules
from guards.readers.program.machine import Flow, Handler, Machine, Outcome, Way, merge
from guards.readers.program.members import assign, elements
from guards.readers.program.operators import combine
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Either,
    Items,
    Outside,
    Thing,
    Truth,
    either,
    likeliest,
)

# A loop is run for each item while that is cheap. After that it is run for each item that holds
# new text, and once for all the rest.
STEPS_PER_LOOP = 1_500
MAX_NESTED_PASSES = 200


def _expression(machine: Machine, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):
        machine.evaluate(node.value)


def _assign(machine: Machine, node: ast.Assign) -> None:
    thing = machine.evaluate(node.value)
    for target in node.targets:
        assign(machine, target, thing)


def _annotated(machine: Machine, node: ast.AnnAssign) -> None:
    if node.value is not None:
        assign(machine, node.target, machine.evaluate(node.value))
    elif isinstance(node.target, ast.Name) and "__class__" in machine.frame.scope.fields:
        assign(machine, node.target, Outside(f"self.{node.target.id}"))


def _augmented(machine: Machine, node: ast.AugAssign) -> None:
    thing = combine(machine, machine.evaluate(node.target), node.op, machine.evaluate(node.value))
    assign(machine, node.target, thing)


def _definition(
    machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
) -> None:
    if isinstance(node, ast.ClassDef):
        machine.write(machine.frame.scope, node.name, define_class(machine, node))
        return
    thing = define_function(machine, node)
    if not any(getattr(part, "attr", "") == "setter" for part in node.decorator_list):
        machine.write(machine.frame.scope, node.name, thing)


def _share(machine: Machine, node: ast.Global | ast.Nonlocal) -> None:
    scope = machine.frame.scope
    scope.shared += tuple(node.names)
    top = scope
    while top.parent is not None:
        top = top.parent
    for name in node.names:
        if scope.holding(name) is None:
            top.fields[name] = Outside(name)


def _if(machine: Machine, node: ast.If) -> None:
    truth = conditions.truth_of(machine.evaluate(node.test))
    # Asking for an input is no opt-in. Only `if option: ...` with no `else` is an extra.
    is_option = truth.switch.islower() and "argv" not in truth.switch
    if truth.wanted and (truth.default or node.orelse or not is_option):
        truth = truth._replace(default=None)
    holds, fails = conditions.flows(machine, truth, node.test)
    machine.explore([_way(machine, holds, node.body), _way(machine, fails, node.orelse)])


def _way(machine: Machine, flow: Flow, block: Sequence[ast.stmt]) -> Way:
    return flow, lambda: machine.run(block)


def _assert(machine: Machine, node: ast.Assert) -> None:
    truth = conditions.truth_of(machine.evaluate(node.test))
    if truth.wanted:
        truth = truth._replace(default=None)
    machine.flow, _ = conditions.flows(machine, truth, node.test)


def _match(machine: Machine, node: ast.Match) -> None:
    subject, before = machine.evaluate(node.subject), machine.flow
    ways = []
    for case in node.cases:
        truth = _matches(machine, subject, case.pattern)
        if case.guard is not None:
            truth = conditions.all_of(truth, conditions.truth_of(machine.evaluate(case.guard)))
        holds, machine.flow = conditions.flows(machine, truth, node.subject)
        ways.append(_way(machine, holds, case.body))
    ways.append(_way(machine, machine.flow, []))
    machine.flow = before
    machine.explore(ways)


def _matches(machine: Machine, subject: Thing, pattern: ast.pattern) -> Truth:
    if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
        return Truth(True)
    choices = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
    values = (
        machine.evaluate(choice.value) if isinstance(choice, ast.MatchValue) else UNKNOWN
        for choice in choices
    )
    return conditions.truth_of(conditions.compare(subject, ast.In(), Items(tuple(values))))


def _for(machine: Machine, node: ast.For | ast.AsyncFor) -> None:
    whole = machine.evaluate(node.iter)
    before = machine.flow
    # With nothing to go through unless an option provides it, the body is not the default.
    empty = isinstance(whole, Either) and whole.likely == (Items(()),)
    machine.flow = start = before.detour() if empty else before

    def one_pass(element: Thing) -> None:
        assign(machine, node.target, element)
        _iteration(machine, node.body)
        machine.flow = start

    repeat(machine, node, elements(machine, whole), one_pass)
    machine.flow = before
    _maybe(machine, node.orelse)


def _maybe(machine: Machine, block: Sequence[ast.stmt]) -> None:
    if block:
        machine.explore([_way(machine, machine.flow, []), _way(machine, machine.flow, block)])


def repeat(
    machine: Machine, loop: ast.AST, things: list[Thing], act: Callable[[Thing], object]
) -> None:
    started, outer = machine.clock, machine.passes
    machine.passes *= len(things)
    is_nested_deeply = outer > 1 and machine.passes > MAX_NESTED_PASSES
    rest: list[Thing] = []
    for index, thing in enumerate(things):
        is_costly = machine.clock - started > max(STEPS_PER_LOOP, CHEAP_RUN * index)
        if machine.is_news(loop, [thing]) or not (rest or is_costly or is_nested_deeply):
            act(thing)
        else:
            rest.append(thing)
    machine.clock += len(rest) // 8
    if rest:
        act(either(rest[:100]))
    machine.passes = outer


def _iteration(machine: Machine, body: Sequence[ast.stmt]) -> list[Flow]:
    """Run a loop's body once. Gives the flows that break out of it."""
    outer, machine.frame.jumps = machine.frame.jumps, []
    machine.run(body)
    breaks, machine.frame.jumps = machine.frame.jumps, outer
    return breaks


def _while(machine: Machine, node: ast.While) -> None:
    before = machine.flow
    truth = conditions.truth_of(machine.evaluate(node.test))
    machine.flow, skipped = conditions.flows(machine, truth, node.test)
    leaving = _iteration(machine, node.body)
    if not isinstance(node.test, ast.Constant):
        machine.flow = before
        again = conditions.truth_of(machine.evaluate(node.test))._replace(default=None)
        _, finished = conditions.flows(machine, again, node.test)
        leaving += [finished] if truth.default else [finished, skipped]
    machine.flow = merge(leaving) if leaving else before._replace(ended="leave")
    _maybe(machine, node.orelse)


def _break(machine: Machine, node: ast.Break | ast.Continue) -> None:
    if isinstance(node, ast.Break) and not machine.flow.ended:
        machine.frame.jumps.append(machine.flow)
    machine.end("jump")


def _return(machine: Machine, node: ast.Return) -> None:
    thing = NONE if node.value is None else machine.evaluate(node.value)
    if not machine.flow.ended:
        machine.frame.returns.append(Outcome(machine.flow, thing))
    machine.end("leave")


def _raise(machine: Machine, node: ast.Raise) -> None:
    error = likeliest(machine.evaluate(node.exc)) if node.exc else UNKNOWN
    exits = isinstance(error, Outside) and any(word in error.name for word in ("Exit", "Abort"))
    if not machine.flow.ended and not exits:
        machine.raised.append(machine.flow)
    machine.end("leave")


def _try(machine: Machine, node: ast.Try | ast.TryStar) -> None:
    before, outer = machine.flow, machine.raised
    if node.handlers:
        machine.raised = []
    machine.run(node.body)
    raised, machine.raised = machine.raised, outer
    machine.run(node.orelse)
    if node.handlers:
        _handle(machine, node.handlers, raised)
    if node.finalbody:
        after = machine.flow
        machine.flow = before
        machine.run(node.finalbody)
        machine.flow = machine.flow if machine.flow.ended else after


def _handle(machine: Machine, handlers: list[ast.ExceptHandler], raised: list[Flow]) -> None:
    """A handler may run by default, though not past a gate that the body puts up."""
    after = machine.flow
    failed = merge([after._replace(ended=""), *raised])

    def handle(handler: ast.ExceptHandler) -> None:
        if handler.name:
            machine.write(machine.frame.scope, handler.name, Outside(handler.name))
        machine.run(handler.body)
        if not after.ended and failed.detours == after.detours:
            machine.flow = machine.flow.detour()  # what follows sees the body's values first

    machine.explore(
        [_way(machine, after, []), *((failed, partial(handle, one)) for one in handlers)]
    )


def _with(machine: Machine, node: ast.With | ast.AsyncWith) -> None:
    for entry in node.items:
        thing = machine.evaluate(entry.context_expr)
        if isinstance(thing, Items) and thing.items:  # a generator made into a context manager
            thing = thing.items[0]
        if entry.optional_vars is not None:
            assign(machine, entry.optional_vars, thing)
    machine.run(node.body)


STATEMENTS: dict[type, Handler] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: _augmented,
    ast.If: _if,
    ast.Assert: _assert,
    ast.Match: _match,
    ast.While: _while,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Import: import_modules,
    ast.ImportFrom: import_from,
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), _definition),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _share),
    **dict.fromkeys((ast.For, ast.AsyncFor), _for),
    **dict.fromkeys((ast.Break, ast.Continue), _break),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
}
