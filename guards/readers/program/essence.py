"""A Python file without the functions that have no bearing on some of its pieces.

It goes by names alone, and errs towards keeping. A function stays if it may lead to one of the
pieces, if code that stays may call it, or if it may change what such code reads.
"""

from collections.abc import Collection

from guards.readers.program.names import Names, names_of
from guards.readers.program.pieces import Piece, as_member, pieces_of, with_a_body
from guards.readers.program.python import check_size

_MAX_ROUNDS = 30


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
    # What is changed by way of a local variable is new, or is the caller's business.
    shared = {"", "self", "cls"}.union(*(each.defines for each in names))
    changes = [{name for way, name in each.changes if way in shared} - {"self"} for each in names]
    leading = set(wanted)  # whatever they give may be one of the wanted pieces' calls
    feeding: set[int] = set()  # they change what is kept, so their callers' arguments count
    kept = leading | {at for at, each in enumerate(names) if not (pieces[at].keyword or each.owner)}
    for _ in range(_MAX_ROUNDS):
        given = set[str]().union(*(names[at].defines | changes[at] for at in leading))
        feeders = set[str]().union(*(names[at].defines for at in feeding))
        used = {".environ", "environ"}.union(*(names[at].uses for at in kept))  # by any command
        if "*" in given:
            return None
        before = len(leading), len(feeding), len(kept)
        for at, each in enumerate(names):
            if not given.isdisjoint(each.uses):
                leading.add(at)
            is_changer = not used.isdisjoint(changes[at]) or not feeders.isdisjoint(each.uses)
            if is_changer and pieces[at].keyword == "def":
                feeding.add(at)
            is_called = not used.isdisjoint(each.defines) and (not each.owner or each.owner in used)
            if is_called or is_changer or at in leading:
                kept.add(at)
        if before == (len(leading), len(feeding), len(kept)):
            return kept
    return None
