"""The methods of lists, arrays and dictionaries."""

from guards.readers.program.calls import call_back
from guards.readers.program.conditions import contains, truth_of
from guards.readers.program.library import Site, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.members import elements, item
from guards.readers.program.statements import repeat
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Datum,
    Items,
    Outside,
    Record,
    Thing,
    as_value,
    constant,
    either,
    in_groups,
    is_callable,
    joined,
    likeliest,
    literal,
    row_of,
    string,
    verdict,
)


@methods("list")
def _list_method(machine: Machine, owner: Thing, name: str, site: Site) -> Thing | None:
    items = owner.items if isinstance(owner, Items) else ()
    first = site.get(0)
    machine.clock += len(items) // 50
    if (grown := _grown(items, name, site)) is not None:
        return row_of(grown)
    if first and is_callable(first):
        return visit(machine, owner, name, site)
    if name in ("includes", "has") and first:
        return verdict(contains(owner, first))
    if name == "join":
        words = [as_value(word) for word in elements(machine, owner)]
        return string(joined(as_value(first) if first else ",", words))
    if name == "entries":
        return Items(tuple(Items((UNKNOWN, thing)) for thing in items))
    if name in ("pop", "shift", "at"):
        return either(items[:100])
    if name == "slice":
        return Items(tuple(in_groups(items)))
    if name in ("copy", "filter", "flat", "sort", "reverse", "values"):
        return owner
    return UNKNOWN


def _grown(items: tuple[Thing, ...], name: str, site: Site) -> tuple[Thing, ...] | None:
    if name in ("append", "push", "add"):
        return items + site.arguments
    if name in ("extend", "concat"):
        rows = (row.items if isinstance(row, Items) else (row,) for row in site.arguments)
        return items + tuple(thing for row in rows for thing in row)
    if name == "unshift":
        return site.arguments + items
    if name == "insert":
        index = site.get(0)
        at = index.default if isinstance(index, Datum) and isinstance(index.default, int) else 0
        return items[:at] + site.arguments[1:] + items[at:]
    return None


def visit(machine: Machine, whole: Thing, name: str, site: Site) -> Thing:
    """`map`, `forEach`, `some` and their kin."""
    results: list[Thing] = []
    things = elements(machine, whole)

    def one(thing: Thing) -> None:
        given = (UNKNOWN, thing) if name == "reduce" else (thing,)
        results.append(call_back(machine, site.arguments[0], site.passing(*given)))

    repeat(machine, site.node, things, one)
    if name in ("map", "flatMap"):
        return Items(tuple(results))
    if name in ("some", "find") and truth_of(either(results)).default is False:
        return either(results)
    if name == "find":
        return either([*things[:100], NONE])
    return whole if name in ("filter", "sort") else UNKNOWN


@methods("dictionary")
@methods("options")
def _dictionary_method(machine: Machine, owner: Thing, name: str, site: Site) -> Thing | None:
    if not isinstance(owner, Record):
        return None
    key = site.get(0)
    if name in ("get", "pop", "setdefault") and key:
        return _look_up(machine, owner, key, site)
    if name in ("items", "values", "keys"):
        return _contents(machine, owner, name)
    if name == "update":
        other = likeliest(key or Record())
        owner.complete = owner.complete and isinstance(other, Record) and other.complete
        given = other.fields if isinstance(other, Record) else {}
        for field, thing in {**given, **site.keywords}.items():
            machine.write(owner, field, thing)
        return NONE
    return Record(dict(owner.fields), complete=owner.complete) if name == "copy" else None


def _look_up(machine: Machine, owner: Record, key: Thing, site: Site) -> Thing:
    name = literal(key)
    if name is None or name in owner.fields:
        return item(machine, owner, key, site.node)
    return (site.get(1) or NONE) if owner.complete else _setting(site) or UNKNOWN


@function("*.get")
def _get_setting(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    return _setting(site)


def _setting(site: Site) -> Thing | None:
    """`settings.get("dry_run", True)`: a switch in a file that is not read keeps its default."""
    name, fallback = literal(site.get(0)), site.get(1)
    if name and isinstance(fallback, Datum) and isinstance(fallback.default, bool):
        return fallback._replace(switch=name)
    return None


@function("Object.{entries,values,keys}")
def _object_contents(machine: Machine, callee: Outside, site: Site) -> Thing:
    owner = site.get(0)
    name = callee.name.removeprefix("Object.")
    return _contents(machine, owner, name) if isinstance(owner, Record) else UNKNOWN


def _contents(machine: Machine, owner: Record, name: str) -> Thing:
    machine.clock += len(owner.fields) // 4
    pairs = [
        (UNKNOWN if key.startswith("#") else constant(key), thing)
        for key, thing in owner.fields.items()
    ]
    if name in ("keys", "values"):
        return Items(tuple(pair[name == "values"] for pair in pairs))
    return Items(tuple(map(Items, pairs)))
