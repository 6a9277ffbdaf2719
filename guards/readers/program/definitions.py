"""Defining functions and classes, and walking those that the program never calls."""

import ast

from guards.readers.program.calls import call, inherited, parameters_of, record_call
from guards.readers.program.library import Site
from guards.readers.program.machine import Frame, Machine
from guards.readers.program.paths import as_path
from guards.readers.program.things import (
    Class,
    Datum,
    Function,
    Method,
    Outside,
    Record,
    Scope,
    Thing,
    constant,
    is_callable,
    likeliest,
    parameter,
)
from guards.readers.values import Origin, unknown


def define_function(machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Thing:
    scope = machine.frame.scope
    if "__class__" in scope.fields and scope.parent:  # a method cannot see its class's variables
        scope = scope.parent
    function = Function(node, scope)
    if machine.source is machine.main:
        machine.defined.append((function, machine.flow))
    thing: Thing = function
    for expression in reversed(node.decorator_list):
        thing = _decorate(machine, expression, thing, function)
    return thing


def _decorate(machine: Machine, node: ast.expr, thing: Thing, function: Function) -> Thing:
    """A library's decorator is taken to leave the function callable as it was."""
    decorator = likeliest(machine.evaluate(node))
    site = Site(node, (thing,))
    if isinstance(decorator, Outside):
        function.decorators.append(decorator)
        if decorator.receiver is None and "." in decorator.name:
            record_call(machine, decorator, site._replace(arguments=()))
        return thing
    if isinstance(decorator, Method | Record):  # a modelled library, which configures it
        call(machine, decorator, Site(node, (function,)))
        return thing
    result = call(machine, decorator, site)
    return result if is_callable(result) else thing


def define_class(machine: Machine, node: ast.ClassDef) -> Thing:
    outer = machine.frame.scope
    made = Class(node.name, [likeliest(machine.evaluate(base)) for base in node.bases], {})
    scope = Scope(outer.source, outer, machine.clock, {"__class__": made})
    already_defined = len(machine.defined)
    machine.enter(Frame(scope))
    machine.run(node.body)
    machine.leave()
    made.fields = {name: held for name, held in scope.fields.items() if name != "__class__"}
    defined = [function for function, _ in machine.defined[already_defined:]]
    for held in (*made.fields.values(), *defined):
        if isinstance(held, Function) and held.owner is None and held.scope is outer:
            held.owner = made
    for decorator in node.decorator_list:
        machine.evaluate(decorator)
    return made


def walk_unreached(machine: Machine) -> None:
    """Run each function that nothing has called, so that every call in the file is seen."""
    instances: dict[Class, Record] = {}

    def walk(function: Function, instance: Record | None) -> None:
        given = _unknown_arguments(function)
        if instance is not None and given and not function.decorated("staticmethod"):
            given[next(iter(given))] = instance
        call(machine, function, Site(function.node, keywords=given, partial=True))

    for function, flow in machine.defined:  # grows as inner functions are met
        if function.node in machine.histories:
            continue
        machine.flow = start = flow.detour()._replace(ended="")
        owner = function.owner
        if owner is not None and owner not in instances:
            instances[owner] = Record(kind="instance", complete=False, made_by=owner)
            if isinstance(initialiser := inherited(owner, "__init__"), Function):
                walk(initialiser, instances[owner])
                machine.flow = start
        if function.node not in machine.histories:
            walk(function, None if owner is None else instances[owner])


def _unknown_arguments(function: Function) -> dict[str, Thing]:
    signature = function.node.args
    given: dict[str, Thing] = {}
    for name, default in parameters_of(function).items():
        given[name] = function.options.get(name) or parameter(name)
        if isinstance(default, ast.Constant) and isinstance(default.value, bool):
            given[name] = constant(default.value, name)._replace(text=unknown(name, Origin.INPUT))
    for argument in signature.args + signature.kwonlyargs:
        annotation = argument.annotation
        named = getattr(annotation, "id", None) or getattr(annotation, "attr", None)
        if named == "Path" and not isinstance(given[argument.arg], Datum):
            given[argument.arg] = as_path(unknown(argument.arg, Origin.INPUT))
    return given
