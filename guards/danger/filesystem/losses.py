"""What would be lost: as the command is written, or after the accidents that it invites."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from guards.core.document import Document
from guards.danger.filesystem.places import Prize, Worth, appraise, appraise_file, is_disk
from guards.danger.filesystem.tools import Damage, Deed
from guards.readers.actions import Astray, Context
from guards.readers.live.paths import readings
from guards.readers.paths import is_absolute, normalise, on_host, resolve
from guards.readers.values import Origin, Unknown, Value, join

# The least that each deed must reach to matter: `chmod -R u+w .` and `mv * old/` are routine.
_THRESHOLDS = {
    Deed.MIRRORS: Worth.DATA,
    Deed.MOVES: Worth.HOME,
    Deed.OPENS_UP: Worth.SYSTEM,
    Deed.TAKES_OVER: Worth.TOP_LEVEL,
}
_USUAL_ROOTS = r"/(tmp|var|usr|etc|opt|home|root|srv|boot|mnt|run)\b|/(lib|s?bin)/?$"


class Accident(Enum):
    EMPTY = auto()
    FAILED_CD = auto()
    BARE_CD = auto()  # an empty variable leaves `cd` alone, and it goes home
    IDLE_CD = auto()  # an empty variable makes it `cd ""`, which newer shells refuse
    STRAY_SPACE = auto()


class Loss(NamedTuple):
    deed: Deed
    prize: Prize
    target: Value
    accident: Accident | None = None
    emptied: tuple[Unknown, ...] = ()

    @property
    def is_guess(self) -> bool:
        origins = {part.origin for part in self.emptied}
        # Several variables go unset together, but several commands seldom fail together.
        unseen = Origin.UNSEEN in origins or (len(self.emptied) > 1 and origins != {Origin.INPUT})
        # A loop over the files at hand usually picks among them first.
        local = self.deed is Deed.DELETES_FILES and self.prize.worth is Worth.PROJECT
        is_unsure = self.accident is Accident.IDLE_CD or self.prize.worth is Worth.PERHAPS
        return unseen or (local and self.accident is None) or is_unsure


def losses(damage: Damage, context: Context, document: Document) -> Iterator[Loss]:
    own_folder = posixpath.dirname(document.path)

    def at_stake(path: Value, folder: Value) -> Prize | None:
        if not path.parts:
            return None
        whole = resolve(path, folder)
        places = readings(whole, document.live) if document.live else [whole]
        prizes = filter(None, (_prize(damage.deed, place, own_folder) for place in places))
        return max(prizes, key=lambda prize: prize.worth, default=None)

    for position, target in enumerate(damage.targets):
        found: list[Loss] = []
        if prize := at_stake(target, context.folder):
            stray = _has_stray_space(damage, position)
            found.append(Loss(damage.deed, prize, target, Accident.STRAY_SPACE if stray else None))
        whole = resolve(target, context.folder)
        for emptied in _ways_to_be_empty(whole):
            path, folder = (_without(each, emptied) for each in (target, context.folder))
            if (prize := at_stake(path, folder)) and not _fizzles(damage.deed, path, prize):
                found.append(Loss(damage.deed, prize, target, Accident.EMPTY, emptied))
        astray = None if is_absolute(target) else context.astray
        if astray and (prize := at_stake(target, astray.folder)):
            emptied = () if astray.empty is None else (astray.empty,)
            found.append(Loss(damage.deed, prize, target, _accident_of(astray), emptied))
        if found:
            yield min(found, key=lambda loss: loss.is_guess)


def _accident_of(astray: Astray) -> Accident:
    goes_home, is_unchecked = astray.gravity
    if goes_home:
        return Accident.BARE_CD
    return Accident.FAILED_CD if is_unchecked else Accident.IDLE_CD


def through_mounts(damage: Damage, context: Context) -> Damage:
    """The part of a container's damage that lands on its host."""
    paths = (on_host(resolve(target, context.folder), context.mounts) for target in damage.targets)
    return damage._replace(targets=[path for path in paths if path is not None])


def _prize(deed: Deed, path: Value, own_folder: str) -> Prize | None:
    if deed in (Deed.OVERWRITES, Deed.FORMATS):
        if is_disk(path):
            return Prize(
                "the disk " + path.text.removeprefix("\\\\.\\PhysicalDrive "), Worth.SYSTEM
            )
        return appraise_file(normalise(path), deleted=False)
    prize = appraise(path, own_folder)
    if deed is Deed.DELETES_FILES and prize is not None and not prize.contents:
        return None
    if prize is None and deed in (Deed.DELETES_FILES, Deed.DELETES_TREE, Deed.OPENS_UP):
        prize = appraise_file(normalise(path), deleted=True)
    return prize if prize and prize.worth >= _THRESHOLDS.get(deed, Worth.PERHAPS) else None


def _fizzles(deed: Deed, path: Value, prize: Prize) -> bool:
    """`rm` refuses `./`, and `rm -f /*` finds no plain file to delete."""
    return path.text in (".", "./") or (deed is Deed.DELETES_FILES and prize.worth is Worth.ROOT)


def _ways_to_be_empty(path: Value) -> list[tuple[Unknown, ...]]:
    """Each unknown on its own, then all together."""
    open_ = tuple(dict.fromkeys(part for part in path.unknowns if part.may_be_empty))
    return [(part,) for part in open_[:8]] + ([open_] if len(open_) > 1 else [])


def _without(path: Value, emptied: tuple[Unknown, ...]) -> Value:
    return join((part for part in path.parts if part not in emptied), path.span, path.globs)


def _has_stray_space(damage: Damage, position: int) -> bool:
    """`/usr /lib/old`, `~/ .cache`, `build/ *`, `* .o`: two words that were meant as one."""
    word = damage.targets[position].text
    before = damage.targets[position - 1].text if position else ""
    after = "".join(each.text for each in damage.targets[position + 1 : position + 2])
    if word in ("*", "/*", "/") and before and "*" not in before:
        return word != "*" or before.endswith("/")
    if word.endswith("*"):
        return re.fullmatch(r"\.(?!git)\w{1,4}", after) is not None
    if word.endswith("/"):
        return after[:1] not in ("", "/", "$")
    return after.startswith("/") and not re.match(_USUAL_ROOTS, after)
