"""Calling things: the program's own functions are followed, and other calls are recorded."""

import ast
from math import prod

from guards.readers.actions import Call
from guards.readers.program.library import FUNCTIONS, METHODS, Site
from guards.readers.program.machine import Frame, History, Machine, Outcome, merge
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Bound,
    Class,
    Datum,
    Either,
    Function,
    Items,
    Method,
    Outside,
    Record,
    Scope,
    Thing,
    TooLargeError,
    as_value,
    likeliest,
    options,
    parameter,
    says_something,
)
from guards.readers.values import Origin, Value

MAX_CALL_DEPTH = 60
MAX_COMBINATIONS = 12
MAX_INGREDIENTS = 16
# A function is followed afresh for every call until its runs have taken this many steps. After
# that it is followed only for a call that hands it new text.
STEPS_PER_FUNCTION = 3_000
CHEAP_RUN = 200
# About a second. The hook stops following imports here; the wrapper, which is thorough, goes on.
STEPS_WITH_IMPORTS = 40_000


def call(machine: Machine, callee: Thing, site: Site) -> Thing:
    machine.clock += 1
    if isinstance(callee, Function):
        return _follow(machine, callee, site)
    for given in site.arguments:
        machine.clock += len(given.items) // 8 if isinstance(given, Items) else 0
    if isinstance(callee, Bound):
        arguments, keywords = (
            callee.arguments + site.arguments,
            {**callee.keywords, **site.keywords},
        )
        return call(machine, callee.callee, Site(site.node, arguments, keywords, site.partial))
    if isinstance(callee, Either):
        if len(options(callee)) > 3 and isinstance(likeliest(callee), Outside):
            site = site._replace(arguments=tuple(map(likeliest, site.arguments)))
        return machine.spread(callee, lambda option: call(machine, option, site))
    if isinstance(callee, Class):
        return _instantiate(machine, callee, site)
    if isinstance(callee, Record):
        for name in ("__call__", "forward"):
            if callee.made_by and (method := inherited(callee.made_by, name)):
                return call(machine, Bound(method, (callee,)), site)
        callee = Method(callee, "__call__")
    return _for_each_combination(machine, callee, site)


def call_back(machine: Machine, callee: Thing, site: Site) -> Thing:
    """A call whose exit or prompt says nothing about the code after it."""
    before = machine.flow
    result = call(machine, callee, site)
    machine.flow = before
    return result


def _for_each_combination(machine: Machine, callee: Thing, site: Site) -> Thing:
    open_choices = (at for at, thing in enumerate(site.arguments) if _is_worth_splitting(thing))
    position = next(open_choices, None)
    if position is None or (isinstance(callee, Outside) and callee.name in ("bool", "Boolean")):
        try:
            return _call_library(machine, callee, site)
        except TooLargeError as error:
            return machine.leave_out(str(error))
    before, after = site.arguments[:position], site.arguments[position + 1 :]
    if prod(len(options(thing)) for thing in site.arguments[:20]) > MAX_COMBINATIONS:
        after = tuple(map(likeliest, after))
    return machine.spread(
        site.arguments[position],
        lambda option: _for_each_combination(
            machine, callee, site._replace(arguments=(*before, option, *after))
        ),
    )


def _is_worth_splitting(thing: Thing) -> bool:
    return isinstance(thing, Either) and any(map(says_something, options(thing)))


def _call_library(machine: Machine, callee: Thing, site: Site) -> Thing:
    if isinstance(callee, Method):
        owner, name = callee
        model = METHODS.get(_kind(owner))
        if model and (result := model(machine, owner, name, site)) is not None:
            return result
        callee = unmodelled_member(owner, name)
    if not isinstance(callee, Outside):
        callee = Outside(_name_of(callee))
    by_ending = "*." + callee.name.rpartition(".")[2]
    for function_model in FUNCTIONS.get(callee.name, []) + FUNCTIONS.get(by_ending, []):
        if (result := function_model(machine, callee, site)) is not None:
            return result
    return record_call(machine, callee, site)


def _kind(thing: Thing) -> str:
    if isinstance(thing, Record):
        return thing.kind
    if isinstance(thing, Items):
        return "list"
    if isinstance(thing, Function | Bound):
        return "function"
    return "path" if isinstance(thing, Datum) and thing.is_path else "text"


def _name_of(thing: Thing) -> str:
    unknowns = as_value(thing).unknowns
    return unknowns[0].name if unknowns else "value"


def unmodelled_member(owner: Thing, name: str) -> Outside:
    text = as_value(owner)
    return Outside(f"{_name_of(owner)}.{name}", text=_download_in(text))


def _download_in(text: Value | None) -> Value | None:
    return text if text and text.coming_from(Origin.DOWNLOAD) else None


def record_call(machine: Machine, callee: Outside, site: Site) -> Outside:
    """Note a call into code that is not followed, and stand for its result."""
    span = machine.span(site.node)
    keywords: dict[str, Value] = {}
    for thing in (*site.arguments, *site.keywords.values()):
        _add_fields(keywords, thing)
    keywords.update({name: seen(machine, thing) for name, thing in site.keywords.items()})
    values = [seen(machine, thing) for thing in site.arguments]
    nodes = site.node.args if isinstance(site.node, ast.Call) else []
    places = map(machine.span, nodes) if len(nodes) == len(values) else [span] * len(values)
    arguments = tuple(map(Value.at, values, places))
    made = Call(callee.name, arguments, keywords, span, machine.context, callee.receiver)
    ingredients = ingredients_of(callee, *site.arguments, *site.keywords.values())
    machine.record(made, ingredients)
    machine.clock += 4 + len(keywords) // 4
    text = None if callee.text is None or callee.text.coming_from(Origin.INPUT) else callee.text
    return Outside(callee.name[-300:] + "()", made, text, (made, *ingredients))


def seen(machine: Machine, thing: Thing) -> Value:
    """Its text. A variable that the program has tested is no longer taken to be empty."""
    value = as_value(thing)
    if value.literal is None and any(part.may_be_empty for part in value.unknowns):
        parts = (
            part._replace(may_be_empty=False)
            if not isinstance(part, str) and part.name in machine.tested
            else part
            for part in value.parts
        )
        return value._replace(parts=tuple(parts))
    return value


def _add_fields(keywords: dict[str, Value], thing: Thing, depth: int = 0) -> None:
    held = likeliest(thing)
    if isinstance(held, Record) and held.kind == "dictionary":
        for name, inner in held.fields.items():
            if depth < 1:
                _add_fields(keywords, inner, depth + 1)
            keywords[name] = as_value(inner)


def ingredients_of(*things: Thing) -> tuple[Call, ...]:
    found: dict[int, Call] = {}
    waiting = list(things)
    for count, thing in enumerate(waiting):
        if count > 100:
            break
        if isinstance(thing, Outside):
            found.update((id(made), made) for made in thing.ingredients)
        elif isinstance(thing, Either):
            waiting += thing.likely
        elif isinstance(thing, Items):
            waiting += thing.items[:10]
        elif isinstance(thing, Record) and thing.kind == "dictionary":
            waiting += list(thing.fields.values())[:10]
    return tuple(found.values())[:MAX_INGREDIENTS]


def lineage(made_by: Class) -> list[Thing]:
    """The class and its bases, nearest first."""
    classes: list[Thing] = [made_by]
    for current in classes:
        if isinstance(current, Class) and len(classes) < 30:
            classes += current.bases
    return classes


def inherited(made_by: Class, name: str, *, skip: int = 0) -> Thing | None:
    for current in lineage(made_by)[skip:]:
        if isinstance(current, Class) and name in current.fields:
            return current.fields[name]
    return None


def _instantiate(machine: Machine, made_by: Class, site: Site) -> Thing:
    if site.arguments and any(
        isinstance(base, Outside) and base.name.startswith("enum.") for base in made_by.bases
    ):
        return site.arguments[0]
    instance = Record(kind="instance", complete=False, made_by=made_by)
    initialiser = inherited(made_by, "__init__")
    if initialiser is None:  # a dataclass, or one of its kin
        names = [name for name, held in made_by.fields.items() if not isinstance(held, Function)]
        instance.fields.update(zip(names, site.arguments, strict=False), **site.keywords)
        initialiser, site = inherited(made_by, "__post_init__"), site.passing()
    if initialiser is not None:
        call(machine, Bound(initialiser, (instance,)), site)
    return instance


def _follow(machine: Machine, function: Function, site: Site) -> Thing:
    history = machine.histories.get(function.node) or History()
    before, started = machine.flow, machine.clock
    conditions = (before.detours == 0 and not before.ended, before.confirmed)
    costly = history.cost > max(STEPS_PER_FUNCTION, CHEAP_RUN * history.runs)
    recursions = [frame.function for frame in machine.frames].count(function)
    if recursions > 1 or not (machine.thorough or conditions[0] or before.behind_dry_run):
        return UNKNOWN
    if len(machine.frames) > MAX_CALL_DEPTH:
        return machine.leave_out(f"its calls are nested more than {MAX_CALL_DEPTH} deep")
    is_imported = function.scope.source is not machine.main
    if is_imported and machine.clock > STEPS_WITH_IMPORTS and not machine.thorough:
        machine.unfollowed.add(function.scope.source.document.path)
        return UNKNOWN
    is_news = machine.is_news(function.node, (*site.arguments, *site.keywords.values()))
    if costly and conditions in history.conditions and not is_news:
        return history.result
    machine.histories[function.node] = history
    history.conditions.add(conditions)
    if function.decorated("dry_by_default", "dry_by_default()"):
        machine.flow = before.detour(dry_run=True)
    if function.decorated("confirmation_option()"):
        machine.flow = machine.flow._replace(confirmed=True)
    scope = Scope(function.scope.source, function.scope, machine.clock)
    frame = Frame(scope, function, site.node)
    machine.enter(frame)
    _bind(machine, function, site)
    machine.run(function.node.body)
    if not machine.flow.ended:
        frame.returns.append(Outcome(machine.flow, NONE))
    machine.leave()
    after = merge(flow for flow, _ in frame.returns) if frame.returns else machine.flow
    machine.flow = before
    result = machine.gather(frame.returns) if frame.returns else UNKNOWN
    if frame.yields:
        result = Items(tuple(frame.yields))
    if not before.ended:
        machine.flow = after
    for command in function.commands:
        call_back(machine, command, site.passing())
    history.result, history.runs = result, history.runs + 1
    history.cost += machine.clock - started
    return result


def parameters_of(function: Function) -> dict[str, ast.expr | None]:
    """Each named parameter, with the expression that gives its default."""
    signature = function.node.args
    positional = signature.posonlyargs + signature.args
    defaults = [None] * (len(positional) - len(signature.defaults)) + signature.defaults
    names = (argument.arg for argument in positional + signature.kwonlyargs)
    return dict(zip(names, defaults + signature.kw_defaults, strict=True))


def _bind(machine: Machine, function: Function, site: Site) -> None:
    signature, variables = function.node.args, machine.frame.scope.fields
    positional = [argument.arg for argument in signature.posonlyargs + signature.args]
    given = function.options | dict(zip(positional, site.arguments, strict=False))
    given.update(site.keywords)
    if positional and function.decorated("click.pass_context", "click.pass_obj"):
        shared = machine.command_context
        wants_context = function.decorated("click.pass_context")
        given.setdefault(positional[0], shared if wants_context else shared.fields["obj"])
    absent = machine.in_javascript and not site.partial
    for name, default in parameters_of(function).items():
        if name in given:
            variables[name] = given.pop(name)
        elif default is not None:
            variables[name] = machine.evaluate(default)
        else:
            variables[name] = NONE if absent else parameter(name)
    if signature.vararg:
        rest = site.arguments[len(positional) :]
        name = signature.vararg.arg
        variables[name] = parameter(name) if site.partial and not rest else Items(rest)
    if signature.kwarg:
        variables[signature.kwarg.arg] = Record(given, complete=not site.partial)
