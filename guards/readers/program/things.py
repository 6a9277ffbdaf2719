"""What the interpreter knows about a program's values."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from guards.core.limits import MAX_FILE_BYTES, PastLimitError
from guards.readers.actions import Call
from guards.readers.program.source import Source
from guards.readers.values import Origin, Value, join, known, unknown

MAX_OPTIONS = 24
MAX_TEXT_OPTIONS = 8
MAX_TEXT_PARTS = 4_000
MAX_ITEMS = 10_000
_MAX_ROWS = 40
TEXT_TOO_LONG = "the program builds a text that is too long to follow"
UNSURE = object()


class TooLargeError(PastLimitError):
    """A value has outgrown its limit. The rest of the program can still be followed."""


class Truth(NamedTuple):
    """How a value behaves as a condition."""

    default: bool | None = None  # the outcome under default arguments, if that is known
    yes: bool | None = None  # the outcome that means a person agreed
    switch: str = ""  # the option or variable that decides it
    wanted: bool = False  # it tests whether an input, such as a file name, was given


class Datum(NamedTuple):
    """A string, path, number, boolean or null."""

    text: Value
    default: object = UNSURE  # the plain value that it has under default arguments
    switch: str = ""
    wanted: bool = False
    yes: bool | None = None
    is_path: bool = False


class Items(NamedTuple):
    """A list, tuple, set or array. Changing one rebinds the variable that holds it."""

    items: "tuple[Thing, ...]"


class Outside(NamedTuple):
    """Something whose code is not followed: a library, a parameter, or what either returned."""

    name: str
    receiver: Call | None = None
    text: Value | None = None
    ingredients: tuple[Call, ...] = ()  # the calls whose results went into it


class Either(NamedTuple):
    """One of several things. The unlikely ones need more than the default arguments."""

    likely: "tuple[Thing, ...]"
    unlikely: "tuple[Thing, ...]" = ()
    truth: Truth | None = None


class Method(NamedTuple):
    owner: "Thing"
    name: str


@dataclass(eq=False, slots=True)
class Record:
    """A dictionary, object, instance or module; or, by `kind`, a modelled library's object."""

    fields: "dict[str, Thing]" = field(default_factory=dict)
    kind: str = "dictionary"
    complete: bool = True  # it has no fields but these
    made_by: "Class | None" = None


@dataclass(eq=False, slots=True)
class Scope:
    source: Source
    parent: "Scope | None" = None
    born: int = 0  # the step at which it came to be
    fields: "dict[str, Thing]" = field(default_factory=dict)
    shared: tuple[str, ...] = ()  # named by `global` or `nonlocal`

    def holding(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and name not in scope.fields:
            scope = scope.parent
        return scope


@dataclass(eq=False, slots=True)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef
    scope: Scope
    owner: "Class | None" = None
    decorators: list[Outside] = field(default_factory=list)
    # For a command of click or typer: its options' defaults, and its subcommands.
    options: "dict[str, Thing]" = field(default_factory=dict)
    commands: "list[Function]" = field(default_factory=list)

    def decorated(self, *names: str) -> bool:
        return any(decorator.name.endswith(names) for decorator in self.decorators)


@dataclass(eq=False, slots=True)
class Class:
    name: str
    bases: "list[Thing]"
    fields: "dict[str, Thing]"


class Bound(NamedTuple):
    """Something callable, with its first arguments given: a method, or a partial."""

    callee: "Thing"
    arguments: "tuple[Thing, ...]"
    keywords: "Mapping[str, Thing]" = MappingProxyType({})


class Inherited(NamedTuple):
    """What `super` stands for."""

    instance: "Thing"
    owner: Class


Thing: TypeAlias = (
    Datum | Items | Outside | Either | Method | Record | Function | Class | Bound | Inherited
)


def constant(value: object, switch: str = "") -> Datum:
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if isinstance(value, int) and value.bit_length() > 64:
        return mystery("number")
    return Datum(known(value if isinstance(value, str) else str(value).lower()), value, switch)


def mystery(name: str, origin: Origin = Origin.OUTPUT) -> Datum:
    return Datum(unknown(name, origin))


def parameter(name: str) -> Outside:
    return Outside(name, text=unknown(name, Origin.INPUT))


def string(text: Value, *, is_path: bool = False) -> Datum:
    length = sum(len(part) for part in text.parts if isinstance(part, str))
    if len(text.parts) > MAX_TEXT_PARTS or length > MAX_FILE_BYTES:
        raise TooLargeError(TEXT_TOO_LONG)
    known_text = text.literal
    return Datum(text, UNSURE if known_text is None else known_text, is_path=is_path)


def row_of(things: Sequence[Thing]) -> Items:
    """A list that is made from others, and so could grow without bound."""
    check_length(things)
    return Items(tuple(things))


def check_length(items: Sized) -> None:
    if len(items) > MAX_ITEMS:
        raise TooLargeError(f"the program builds a list of more than {MAX_ITEMS:,} items")


def verdict(truth: Truth) -> Datum:
    """A boolean that behaves as `truth` says."""
    if truth.default is None:
        return Datum(UNKNOWN.text, UNSURE, truth.switch, truth.wanted, truth.yes)
    text = TRUE.text if truth.default else FALSE.text
    return Datum(text, truth.default, truth.switch, truth.wanted, truth.yes)


NONE, TRUE, FALSE = constant(None), constant(True), constant(False)
UNKNOWN = mystery("value")


def options(thing: Thing) -> tuple[Thing, ...]:
    return thing.likely + thing.unlikely if isinstance(thing, Either) else (thing,)


def likeliest(thing: Thing) -> Thing:
    return thing.likely[0] if isinstance(thing, Either) else thing


def either(likely: Iterable[Thing], unlikely: Iterable[Thing] = ()) -> Thing:
    first: list[Thing] = []
    second: list[Thing] = []
    for thing in likely:
        if isinstance(thing, Either):
            first += thing.likely
            second += thing.unlikely
        else:
            first.append(thing)
    for thing in unlikely:
        second += options(thing)
    if first and all(thing is first[0] for thing in first + second):
        return first[0]
    seen: set[object] = set()
    first, second = _distinct(first, seen) or [UNKNOWN], _distinct(second, seen)
    return Either(tuple(first), tuple(second)) if second or len(first) > 1 else first[0]


def in_groups(likely: Sequence[Thing], unlikely: Sequence[Thing] = ()) -> list[Thing]:
    """Few things that between them may be any of these, since one can be only so many."""
    size = MAX_TEXT_OPTIONS
    return [
        either(likely[at : at + size], unlikely[at : at + size])
        for at in range(0, max(len(likely), len(unlikely)), size)
    ]


def _distinct(things: list[Thing], seen: set[object]) -> list[Thing]:
    kept: list[Thing] = []
    for thing in things:
        count = len(seen)
        seen.add(_identity(thing))
        if len(seen) > count:
            kept.append(thing)
    if len(kept) <= MAX_TEXT_OPTIONS:
        return kept
    is_code = isinstance(kept[-1], Record | Function | Class | Bound)
    limit = MAX_OPTIONS if is_code else MAX_TEXT_OPTIONS
    # The last is kept too: it is the one that every `if` on the way has added to.
    return kept if len(kept) <= limit else [*kept[: limit - 2], kept[-1], UNKNOWN]


def _identity(thing: Thing) -> object:
    """Equal for things that no rule could tell apart."""
    if isinstance(thing, Datum):
        return thing if says_something(thing) else thing[1:]
    if isinstance(thing, Outside):
        made_by = thing.receiver
        given = (*made_by.arguments, *made_by.keywords.values()) if made_by else ()
        texts = (part for value in given for part in value.parts if isinstance(part, str))
        return (thing.name, thing.text, len(thing.ingredients) > 1, *texts)
    return id(thing)


def says_something(thing: Thing) -> bool:
    """Whether more is known of it than that some call returned it."""
    if not isinstance(thing, Datum | Outside):
        return True
    if thing.text is None:
        return False
    parts = thing.text.parts
    for part in parts:
        if isinstance(part, str) or part.origin is not Origin.OUTPUT:
            return True
    return not parts


def texts_in(thing: Thing, depth: int = 0) -> Iterator[object]:
    """What is written of it, or of its items or fields."""
    if isinstance(thing, Datum):
        is_text = not isinstance(thing.default, int | float) and thing is not NONE
        yield from [thing.text.parts] if is_text and says_something(thing) else ()
    elif depth < 3:
        inner: Iterable[Thing] = ()
        if isinstance(thing, Either):
            inner = options(thing)
        elif isinstance(thing, Items):
            inner = thing.items
        elif isinstance(thing, Record) and thing.kind == "dictionary":
            inner = thing.fields.values()
        for held in inner:
            yield from texts_in(held, depth + 1)


def each(thing: Thing, change: Callable[[Thing], Thing]) -> Thing:
    if isinstance(thing, Either):
        return either(map(change, thing.likely), map(change, thing.unlikely))
    return change(thing)


def as_value(thing: Thing, depth: int = 0) -> Value:
    """The text that a rule sees. The items of a list are joined by spaces."""
    if isinstance(thing, Datum):
        return thing.text
    if isinstance(thing, Outside):
        return thing.text or unknown(thing.name)
    if isinstance(thing, Either):
        return as_value(thing.likely[0], depth)
    if isinstance(thing, Items) and depth < 2:
        # Rows may be shared, so a long list of them could stand for millions of items.
        inner = depth + 1 if len(thing.items) <= _MAX_ROWS else 2
        return joined(" ", [as_value(item, inner) for item in thing.items])
    if isinstance(thing, Record) and thing.kind == "dictionary" and not thing.fields:
        return known("{}") if thing.complete else unknown("object")
    return unknown("object")


def joined(separator: str | Value, values: list[Value]) -> Value:
    pieces = [piece for value in values for piece in (separator, value)]
    return join(pieces[1:], globs=any(value.globs for value in values))


def literal(thing: Thing | None) -> str | None:
    """The string that it is under default arguments."""
    datum = None if thing is None else likeliest(thing)
    return datum.default if isinstance(datum, Datum) and isinstance(datum.default, str) else None


def is_callable(thing: Thing) -> bool:
    held = likeliest(thing)
    is_resolver = isinstance(held, Record) and held.kind == "resolver"
    return is_resolver or isinstance(held, Function | Bound)
