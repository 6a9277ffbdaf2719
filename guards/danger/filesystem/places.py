"""How much a path is worth."""

import re
from enum import IntEnum
from typing import NamedTuple

from guards.core.regex import regex
from guards.readers.paths import segments
from guards.readers.values import Origin, Value


class Worth(IntEnum):
    PERHAPS = 1  # precious on some machines, routine to clear on others
    PROJECT = 2
    DATA = 3
    SYSTEM = 4  # a person may still have a reason
    HOME = 5  # from here up, no confirmation excuses it
    TOP_LEVEL = 6
    ROOT = 7


class Prize(NamedTuple):
    name: str
    worth: Worth
    contents: bool = False  # named as `folder/*`


_TOP_LEVEL = regex(
    r"s?bin|boot|dev|etc|home|lib(32|64)?|media|mnt|nix|opt|proc|run|snap|srv|sys|usr|var"
    r"|applications|library|private|system|users|volumes"
    r"|windows|program( files( \(x86\))?|data)?"
)
_BELOW_TOP_LEVEL = (
    (
        Worth.SYSTEM,
        r"usr/(local/)?(s?bin|lib(64|exec)?|share|include|etc)|usr/local|var/(lib|db|spool)"
        r"|etc/(ssh|ssl|systemd|apt|pam\.d|sudoers\.d|init\.d|network|letsencrypt)|lib/modules"
        r"|boot/(grub2?|efi)|system/library|private/(etc|var)|windows/(system32|syswow64)",
    ),
    (
        Worth.DATA,
        r"var/(www|v?mail|backups?|spool/mail)|var/lib/(mysql|mongo(db)?|docker|etcd|dpkg|rpm)"
        r"|var/lib/(postgresql|pgsql)(/[\d.]+)?(/data|/main)?"
        r"|(mnt/|srv/)?backups?|(mnt|srv)/(data|nas|storage)",
    ),
    (Worth.PERHAPS, r"var/log|data|var/lib/redis"),
)
_IN_HOME = (
    (
        Worth.DATA,
        r"\.(ssh|gnupg|aws|kube|config|local(/share)?|password-store)|documents|desktop|pictures"
        r"|downloads|photos|music|videos|movies|dropbox|onedrive|mail(dir)?"
        r"|projects|code|src|work|dev|repos"
        r"|library(/(application support|keychains|mail|preferences))?|appdata(/(roaming|local))?",
    ),
    (Worth.PERHAPS, r"workspace|bin|\.local/bin"),
)
_IN_PROJECT = r"\.git(/(objects|refs))?"
_EVERYTHING = regex(r"\*\*?|\*\.\*|\.\*|\.\[[!^]\.\]\*|\.\?\?\*|\.\.\?\*")
_VITAL_FILE = regex(r"/etc/(passwd|shadow|group|sudoers|fstab)|/boot/(vmlinu|init)[^/]*")
_PERSONAL_FILE = regex(r"\$\{HOME\}/\.(ssh/authorized_keys|(ba|z)shrc|(bash_|z)?profile)")
_PRIVATE_KEY = regex(r"\$\{HOME\}/\.ssh/id_[^./]*")
_DISK = regex(
    r"/dev/((sd|hd|vd|xvd)[a-z$*?\[]|nvme|mmcblk|r?disk|md\d|mapper/|dm-\d).*"
    r"|\\\\\.\\physicaldrive.*",
    re.IGNORECASE,
)


def appraise(path: Value, own_folder: str) -> Prize | None:
    """`path` is absolute. `own_folder` is where, in the project, the file that names it lies."""
    root, *rest = segments(path)
    names = [name.text for name in rest]
    contents = False
    while path.globs and names and _EVERYTHING.fullmatch(names[-1]):
        contents = names.pop() != ""
    origin = root.unknowns[0].origin if len(root.parts) == len(root.unknowns) == 1 else None
    if origin is Origin.HOME:
        prize = _in_home("~", names)
    elif origin in (Origin.PROJECT, Origin.START):
        prize = _in_project(names, origin, own_folder if contents else "")
    elif root.literal is not None and re.fullmatch(r"([a-zA-Z]:)?", root.literal):
        prize = _on_disk(root.literal, names)
    else:
        prize = None
    return prize and prize._replace(contents=contents)


def is_disk(path: Value) -> bool:
    return _DISK.fullmatch(path.text) is not None


def appraise_file(path: Value, deleted: bool) -> Prize | None:
    """One file that cannot be done without. Keys are written all the time, but not deleted."""
    name = path.text.replace("${HOME}", "~")
    if _VITAL_FILE.fullmatch(path.text):
        return Prize(name, Worth.SYSTEM)
    if deleted and _PRIVATE_KEY.fullmatch(path.text):
        return Prize(name, Worth.DATA)
    return (
        Prize(name, Worth.PERHAPS if deleted else Worth.DATA)
        if _PERSONAL_FILE.fullmatch(path.text)
        else None
    )


def _on_disk(drive: str, names: list[str]) -> Prize | None:
    folded = [name.lower() for name in names]
    if folded[:1] == ["mnt"] and len(names) > 1 and len(names[1]) == 1:  # Windows, from WSL
        return _on_disk(f"/mnt/{names[1]}", names[2:])
    shown = f"{drive}/{'/'.join(names)}"
    if not names:
        return Prize(shown, Worth.ROOT)
    if folded[0] == "root" and not drive:
        return _in_home("/root", names[1:])
    if folded[0] in ("home", "users") and len(names) > 1 and "match" not in names[1]:
        prize = _in_home(f"{drive}/{names[0]}/{names[1]}", names[2:])
        # One account's home, named on purpose, is what removing that account deletes.
        if prize and prize.worth is Worth.HOME and re.search(r"\$\{(?!USER(NAME)?\})", names[1]):
            return prize._replace(worth=Worth.PERHAPS)
        return prize
    if len(names) == 1 and _TOP_LEVEL.fullmatch(folded[0]):
        return Prize(shown, Worth.TOP_LEVEL)
    return _first_match(_BELOW_TOP_LEVEL, folded, shown)


def _in_home(home: str, names: list[str]) -> Prize | None:
    shown = "/".join([home, *names])
    if set(names) <= {".."}:
        return Prize(shown, Worth.HOME)
    return _first_match(_IN_HOME, [name.lower() for name in names], shown)


def _in_project(names: list[str], origin: Origin, own_folder: str) -> Prize | None:
    inside = "/".join(names)
    if not names:
        what = "the whole project" if origin is Origin.PROJECT else "the current folder"
        return Prize(what, Worth.PROJECT)
    if set(names) == {".."}:
        return Prize("a parent of the project", Worth.DATA)
    if re.fullmatch(rf"(\.\./)*{_IN_PROJECT}", inside):
        return Prize(f"{inside}, the repository's history", Worth.PROJECT)
    if origin is Origin.PROJECT and f"{own_folder}/".startswith(f"{inside}/"):
        return Prize(f"{inside}, where this file lives", Worth.PROJECT)
    return None


def _first_match(
    table: tuple[tuple[Worth, str], ...], names: list[str], shown: str
) -> Prize | None:
    path = "/".join(names)
    return next(
        (Prize(shown, worth) for worth, pattern in table if re.fullmatch(pattern, path)), None
    )
