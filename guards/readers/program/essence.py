"""A Python file without the functions that have no bearing on some of its pieces.

It goes by names alone, and errs towards keeping. A function stays if it may lead to one of the
pieces, if code that stays may call it, or if it may change what such code reads.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from guards.readers.program.names import ANY_MEMBER, Names, names_of
from guards.readers.program.pieces import Piece, as_member, pieces_of, with_a_body
from guards.readers.program.python import check_size

_MAX_ROUNDS = 30
_READ_UNNAMED = (".environ", "environ", ".FLAGS")  # as by any command


def essence(text: str, wanted: Collection[int]) -> str:
    """`wanted` counts the pieces of `pieces_of`, in order."""
    statements = pieces_of(text)
    pieces = [piece for statement in statements for piece in statement]
    if not any(piece.keyword == "def" for piece in pieces):
        return text
    check_size(text)
    names = [each for statement in statements for each in _names_in(statement)]
    kept = _kept(pieces, names, wanted) if len(names) == len(pieces) else None
    if kept is None:
        return text
    lines = []
    place = 0
    for statement in statements:
        stay = [
            piece.text
            for at, piece in enumerate(statement, place)
            if at in kept or piece.keyword != "def"
        ]
        lines += [with_a_body(stay[0])] if len(stay) == 1 < len(statement) else stay
        place += len(statement)
    return "\n".join(lines)


def _names_in(statement: list[Piece]) -> list[Names]:
    """One for each piece that can be parsed."""
    first, *members = statement
    heading = names_of(with_a_body(first.text) if members else first.text, "")
    if heading is None:
        return []
    owner = max(heading.defines, default="")
    return [heading, *filter(None, (names_of(as_member(each.text), owner) for each in members))]


def _kept(pieces: list[Piece], names: list[Names], wanted: Collection[int]) -> set[int] | None:
    holders, held = defaultdict(list), defaultdict(list)
    for one, other in _aliases(pieces, names):
        holders[other].append(one)
        held[one].append(other)
    containers = holders | {name: [*holders[name], name[:-2]] for name in held if name[-1] == "]"}
    leading = set(wanted)  # whatever they give may be one of the wanted pieces' calls
    feeding: set[int] = set()  # they change what is kept, so their callers' arguments count
    kept = leading | {at for at, each in enumerate(names) if not (pieces[at].keyword or each.owner)}
    for _ in range(_MAX_ROUNDS):
        changed = _reach((name for at in leading for name in names[at].changes), held)
        given = _reach(changed.union(*(names[at].defines for at in leading)), containers)
        if "*" in given:
            return None
        given.update(ANY_MEMBER for at in leading if names[at].owner)
        feeders = set[str]().union(*(names[at].defines for at in feeding))
        used = set[str](_READ_UNNAMED).union(*(names[at].uses for at in kept))
        read = _reach(used, holders)
        before = len(leading), len(feeding), len(kept)
        for at, each in enumerate(names):
            if not given.isdisjoint(each.uses):
                leading.add(at)
            if not read.isdisjoint(each.changes) or not feeders.isdisjoint(each.uses):
                feeding.add(at)
            is_called = not used.isdisjoint(each.defines)
            if each.owner:
                is_called = each.owner in used and (is_called or ANY_MEMBER in used)
            if is_called or at in feeding or at in leading:
                kept.add(at)
        if before == (len(leading), len(feeding), len(kept)):
            return kept
    return None


def _aliases(pieces: list[Piece], names: list[Names]) -> set[tuple[str, str]]:
    """A function that is handed on under another name may be given what any call is."""
    pairs = set[tuple[str, str]]().union(*(each.aliases for each in names))
    functions = {each.title[1:] for at, each in enumerate(names) if pieces[at].keyword == "def"}
    functions -= {one for one, other in pairs if other == f"={one}()"}  # properties
    handed_on = [(one, other) for one, other in pairs if other in functions and one[0] != "="]
    pairs.update((f"{other}(", "(") for _, other in handed_on)
    pairs.update((f"{one}()", f"{other}()") for one, other in handed_on)
    return pairs | {("(", one) for one, _ in pairs if one.endswith("(")}


def _reach(start: Iterable[str], links: Mapping[str, list[str]]) -> set[str]:
    found = set(start)
    waiting = list(found)
    for name in waiting:
        new = {other for other in links.get(name, ()) if other not in found}
        found |= new
        waiting += new
    return found
