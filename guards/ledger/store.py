"""Opening the ledger. Each kind of record has its own module, which brings its own table."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from guards.core.errors import GuardsError, NewerFormatError

if TYPE_CHECKING:
    import sqlite3

LEDGER_VERSION = 1


class LedgerError(GuardsError):
    """Locked, corrupt, read-only or from a newer release. Never a reason to change a verdict."""


def ledger_path(common_dir: str) -> str:
    """Inside git's common directory, so that linked worktrees share it."""
    return os.path.join(common_dir, "guards", "ledger.sqlite")


@contextmanager
def transaction(
    common_dir: str, *tables: str, patience: float = 5.0, writes: bool = True
) -> Iterator["sqlite3.Connection"]:
    """All or nothing. `tables` are `CREATE ... IF NOT EXISTS` statements for what is used."""
    import sqlite3

    path = ledger_path(common_dir)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            # Taking the write lock first lets parallel writers queue instead of deadlocking.
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > LEDGER_VERSION:
                raise LedgerError(str(NewerFormatError(path, version, LEDGER_VERSION)))
            if version < LEDGER_VERSION:
                connection.execute(f"PRAGMA user_version = {LEDGER_VERSION}")
            for table in tables:
                connection.execute(table)
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        # SQLite reports a damaged file with the plain class, and a lock with a subclass.
        fix = "; move it away to start a new one" if type(error) is sqlite3.DatabaseError else ""
        raise LedgerError(f"the ledger at {path} cannot be used: {error}{fix}") from None
