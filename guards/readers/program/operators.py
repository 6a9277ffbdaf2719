"""Building strings, paths and lists out of others."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping

from guards.core.regex import regex
from guards.readers.program.conditions import overlap
from guards.readers.program.machine import Machine
from guards.readers.program.paths import as_path, descend
from guards.readers.program.things import (
    UNKNOWN,
    UNSURE,
    Datum,
    Either,
    Items,
    Outside,
    Record,
    Thing,
    TooLargeError,
    Truth,
    as_value,
    each,
    likeliest,
    literal,
    options,
    row_of,
    string,
    verdict,
)
from guards.readers.script import STAND_IN, Script
from guards.readers.values import Origin, Unknown, Value, join

_PERCENT = regex(r"%(?:\((\w+)\))?[-#0 +]?\d{0,3}(?:\.\d{1,3})?[sdrfi]")
BRACES = regex(r"(?<!\{)\{(\w*)(?:[!:.\[][^{}]{0,20})?\}")
_STAND_IN = regex(STAND_IN.format(r"(\d{1,6})"))


def pairwise(left: Thing, right: Thing, act: Callable[[Thing, Thing], Thing]) -> Thing:
    if not isinstance(left, Either) and not isinstance(right, Either):
        return act(left, right)
    if len(options(left)) * len(options(right)) > 16:
        right = likeliest(right)
    return each(left, lambda first: each(right, lambda second: act(first, second)))


def concatenate(left: Thing, right: Thing) -> Thing:
    return pairwise(left, right, _concatenate)


def _concatenate(left: Thing, right: Thing) -> Thing:
    first, second = as_value(left), as_value(right)
    return string(join([first, second], globs=first.globs or second.globs))


def combine(machine: Machine, left: Thing, how: ast.operator, right: Thing) -> Thing:
    for thing in options(left) + options(right):
        machine.clock += len(thing.text.parts if isinstance(thing, Datum) else _row(thing)) // 20
    try:
        return pairwise(left, right, lambda first, second: _combine(first, how, second))
    except TooLargeError as error:
        return machine.leave_out(str(error))


def _combine(left: Thing, how: ast.operator, right: Thing) -> Thing:
    if _is_number(left) or _is_number(right):
        if isinstance(left, Items):
            return left
        if literal(left) is None:
            return UNKNOWN
    if isinstance(how, ast.Add):
        if isinstance(left, Items) or isinstance(right, Items):
            return row_of(_row(left) + _row(right))
        return _concatenate(left, right)
    if isinstance(how, ast.Div) and (_is_text(left) or _is_text(right)):
        return as_path(descend([as_value(left), as_value(right)]))
    if isinstance(how, ast.Mod) and literal(left) is not None:
        named = right.fields if isinstance(right, Record) else {}
        return fill(as_value(left), _PERCENT, _row(right), named)
    if isinstance(how, ast.BitAnd):  # as in {"--live", "-l"} & set(sys.argv)
        return verdict(overlap(left, right))
    if isinstance(how, ast.BitOr) and isinstance(left, Record) and isinstance(right, Record):
        return Record(left.fields | right.fields, complete=left.complete and right.complete)
    return UNKNOWN


def _is_number(thing: Thing) -> bool:
    return isinstance(thing, Datum) and isinstance(thing.default, int | float)


def _is_text(thing: Thing) -> bool:
    if isinstance(thing, Datum) and thing.is_path:
        return True
    return isinstance(thing, Datum | Outside) and any(
        isinstance(part, str) for part in as_value(thing).parts
    )


def _row(thing: Thing) -> tuple[Thing, ...]:
    return thing.items if isinstance(thing, Items) else (thing,)


def up_to(limit: Thing, whole: Thing) -> Thing:
    """An option that limits the work to nothing by default is an opt-in."""
    is_zero = isinstance(limit, Datum) and limit.switch and limit.default == 0
    return Either((Items(()),), (likeliest(whole),)) if is_zero else whole


def fill(
    template: Value, holes: re.Pattern[str], row: tuple[Thing, ...], named: Mapping[str, Thing]
) -> Thing:
    """A format string with its holes filled. The pattern's one group names the hole."""
    in_order = iter(row)
    numbered = {str(index): thing for index, thing in enumerate(row)}

    def pieces() -> Iterator[str | Unknown | Value]:
        for part in template.parts:
            if not isinstance(part, str):
                yield part
                continue
            for index, piece in enumerate(holes.split(part)):
                if index % 2 == 0:
                    yield piece
                elif piece:
                    yield as_value(named.get(piece) or numbered.get(piece) or UNKNOWN)
                else:
                    yield as_value(next(in_order, UNKNOWN))

    return string(join(pieces()))


def fall_back(given: Thing, truth: Truth, fallback: Thing) -> Thing | None:
    """`given or fallback`, where `given` is an option or an environment variable."""
    if not isinstance(given, Datum) or not isinstance(fallback, Datum):
        return None
    if given.text.coming_from(Origin.ANSWER):
        return given
    source = given.text.coming_from(Origin.INPUT)
    if source is None or not given.switch or truth.default:
        return None
    if fallback.default == "":
        text = Value((source._replace(may_be_empty=True),))
        return given._replace(text=text, default=UNSURE if given.default is UNSURE else "")
    return None if truth.default is None else fallback._replace(switch=given.switch)


def with_unknowns(text: str, script: Script) -> Datum:
    """A string of embedded code, with what the shell fills in made unknown again."""
    pieces: list[str | Unknown] = []
    for index, piece in enumerate(_STAND_IN.split(text)):
        filled = index % 2 == 1 and int(piece) < len(script.unknowns)
        pieces.append(script.unknowns[int(piece)] if filled else piece)
    return string(join(pieces))
