"""A person's leave for one later live run."""

import time
from decimal import Decimal
from typing import NamedTuple

from guards.ledger.store import transaction

# Amounts are decimal text, which SQLite would otherwise round to a float.
_TABLE = """CREATE TABLE IF NOT EXISTS approvals (
    id INTEGER PRIMARY KEY,
    granted_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    used_at REAL,
    fingerprint TEXT NOT NULL,
    command TEXT NOT NULL,
    cap TEXT NOT NULL
)"""


class Approval(NamedTuple):
    id: int
    granted_at: float
    expires_at: float
    used_at: float | None
    fingerprint: str
    command: str
    cap: Decimal


def grant(common_dir: str, fingerprint: str, command: str, cap: Decimal, seconds: float) -> None:
    """`fingerprint` stands for all that was approved, the cap included."""
    now = time.time()
    with transaction(common_dir, _TABLE) as ledger:
        ledger.execute(
            "INSERT INTO approvals (granted_at, expires_at, fingerprint, command, cap) "
            "VALUES (?, ?, ?, ?, ?)",
            (now, now + seconds, fingerprint, command, str(cap)),
        )


def use(common_dir: str, fingerprint: str) -> bool:
    """Use one approval up. Of several processes that ask at once, one gets it."""
    with transaction(common_dir, _TABLE) as ledger:
        return bool(
            ledger.execute(
                "UPDATE approvals SET used_at = :now WHERE id = (SELECT min(id) FROM approvals "
                "WHERE fingerprint = :fingerprint AND used_at IS NULL AND expires_at > :now)",
                {"now": time.time(), "fingerprint": fingerprint},
            ).rowcount
        )


def all_approvals(common_dir: str) -> list[Approval]:
    """Oldest first."""
    with transaction(common_dir, _TABLE, writes=False) as ledger:
        rows = ledger.execute("SELECT * FROM approvals ORDER BY id").fetchall()
    return [Approval(**{**row, "cap": Decimal(row["cap"])}) for row in rows]
