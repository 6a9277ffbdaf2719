"""Runs a program in the abstract, as the main script under its default arguments.

Every branch is taken. The flow only notes whether the defaults lead there.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from guards.core.limits import PastLimitError
from guards.readers.actions import Action, Call, Command
from guards.readers.program import models
from guards.readers.program.definitions import run_entry_points, walk_unreached
from guards.readers.program.expressions import EXPRESSIONS, Handlers
from guards.readers.program.imports import start_module
from guards.readers.program.machine import Machine, Step
from guards.readers.program.source import Source
from guards.readers.program.statements import STATEMENTS
from guards.readers.program.things import string

# Following one call of the program takes a dozen calls of the interpreter.
RECURSION_LIMIT = 3_000
_HANDLERS = Handlers(EXPRESSIONS | STATEMENTS)
models.load()


def actions_of(source: Source) -> Iterator[Action]:
    return (step.action for step in trace(source))


def trace(source: Source, *, follow_imports: bool = False, thorough: bool = True) -> Iterator[Step]:
    """Past a limit, what was seen until then is yielded before the error is raised.

    Unless `thorough`, a function is followed only on the default way, or past a dry-run switch.
    """
    machine = Machine(source, _HANDLERS, follow_imports=follow_imports, thorough=thorough)
    start_module(source, machine.frame.scope, is_main=True)
    if source.script is not None:
        given = source.script.environment
        machine.environment.fields.update({name: string(given[name]) for name in given})
    error = None
    try:
        with room_to_recurse():
            machine.run(source.body)
            run_entry_points(machine)
            if thorough:
                walk_unreached(machine)
    except PastLimitError as past_limit:
        error = past_limit
    yield from _without_repeats(machine.steps)
    if error is not None:
        raise error


@contextmanager
def room_to_recurse() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    try:
        yield
    except RecursionError:
        raise PastLimitError("the program is nested too deeply to follow") from None
    finally:
        sys.setrecursionlimit(limit)


def _without_repeats(steps: list[Step]) -> Iterator[Step]:
    seen: set[object] = set()
    for step in steps:
        action = step.action
        key: object = id(action)
        if isinstance(action, Command):
            key = (action.program, action.arguments, action.span, action.context, action.stdin)
        elif isinstance(action, Call):
            made_by = action.receiver and action.receiver.arguments
            keywords = tuple(action.keywords.items())
            made_from = tuple(made.name for made in step.ingredients)
            key = (*action[:2], keywords, action.span, action.context, made_by, made_from)
        if key not in seen:
            seen.add(key)
            yield step
