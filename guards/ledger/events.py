"""Hook runs and their findings. A row is added once, and never changed."""

import os
import sqlite3
from contextlib import suppress

from guards.ledger.queue import read_queued
from guards.ledger.store import transaction

# AUTOINCREMENT, so that the id of a pruned event is never given to another.
EVENTS_TABLE = """CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    position INTEGER NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    outcome TEXT NOT NULL,
    stage TEXT NOT NULL,
    agent TEXT,
    rule TEXT,
    path TEXT,
    fingerprint TEXT,
    guards TEXT,
    worktree TEXT,
    head TEXT,
    moves INTEGER,
    owed INTEGER,
    UNIQUE (run, position)
)"""
_GIVEN = (
    *("at", "kind", "outcome", "stage", "agent", "rule", "path", "fingerprint"),
    *("guards", "worktree", "head", "moves", "owed"),
)
# A run that a killed or parallel writer has already moved is ignored.
_INSERT = (
    f"INSERT OR IGNORE INTO events (run, position, {', '.join(_GIVEN)}) "
    f"VALUES (?, ?{', ?' * len(_GIVEN)})"
)


def drain_queue(common_dir: str, patience: float = 5.0) -> None:
    """Move every queued run into the ledger. On a LedgerError they stay queued."""
    with transaction(common_dir, EVENTS_TABLE, patience=patience) as ledger:
        moved = _insert_queued(ledger, common_dir)
    for place in moved:
        with suppress(OSError):
            os.unlink(place)


def _insert_queued(ledger: sqlite3.Connection, common_dir: str) -> list[str]:
    places = []
    for place, events in read_queued(common_dir):
        run = os.path.basename(place).removesuffix(".json")
        rows = ((run, position, *map(each.get, _GIVEN)) for position, each in enumerate(events))
        ledger.executemany(_INSERT, rows)
        places.append(place)
    return places
