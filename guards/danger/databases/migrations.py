"""Recognising a schema migration, and the half of it that undoes the other."""

import re

from guards.core.document import Document
from guards.readers.actions import Action

_MIGRATION = re.compile(
    r"(?i)migrat|(?:^|/)(?:alembic|versions|drizzle|evolutions|changelogs?|flyway)/|(?:^|/)V[\d._]+__"
)
_UNDO_FILE = re.compile(
    r"(?i)(?:^|[/._-])(?:down|downgrade|undo|revert|rollback|uninstall)s?(?:/|\.\w+$|[_-].*\.sql$)"
    r"|(?:^|/)U[\d._]+__"
)
_UNDO_NAME = re.compile(
    r"(?i)_?(?:down|downgrade|undo|revert|rollback|reverse|backwards?)(?:_\w+)?"
)
_HALF = re.compile(r"\b(up|down)\b\s*[=:(]")
_REACH = 20_000


def is_migration(path: str) -> bool:
    return _MIGRATION.search(path) is not None


def undoes(action: Action, document: Document) -> bool:
    path = document.path
    if not (is_migration(path) or path.lower().endswith("sql")):
        return False
    if _UNDO_FILE.search(path) or any(map(_UNDO_NAME.fullmatch, action.context.names)):
        return True
    # `exports.down = () => ...` gives its function no name.
    start = action.span.start
    return _HALF.findall(document.text, max(start - _REACH, 0), start)[-1:] == ["down"]
