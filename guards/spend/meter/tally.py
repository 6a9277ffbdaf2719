"""The totals of a run, by model. Memory does not grow with the number of calls."""

import operator
import threading
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

_MOST_NOTES = 20


class Row(NamedTuple):
    """In a live run `low` and `high` are both what was charged."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    low: Decimal = Decimal(0)
    high: Decimal = Decimal(0)
    unpriced: int = 0  # calls whose cost is in neither figure, or only in part

    def plus(self, other: "Row") -> "Row":
        return Row._make(map(operator.add, self, other))


class Tally:
    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._notes: Counter[str] = Counter()
        self._lock = threading.Lock()

    def add(self, model: str, row: Row) -> None:
        with self._lock:
            self._rows[model] = self._rows.get(model, Row()).plus(row)

    def note(self, text: str) -> None:
        with self._lock:
            is_listed = text in self._notes or len(self._notes) < _MOST_NOTES
            self._notes[text if is_listed else "further notes, not listed"] += 1

    def rows(self) -> dict[str, Row]:
        with self._lock:
            return dict(sorted(self._rows.items()))

    def notes(self) -> dict[str, int]:
        with self._lock:
            return dict(self._notes)

    def total(self) -> Row:
        total = Row()
        for row in self.rows().values():
            total = total.plus(row)
        return total
