"""So many of so many."""

from collections.abc import Iterable
from typing import NamedTuple

from guards.core.interval import lower_bound, upper_bound


class Share(NamedTuple):
    hits: int = 0
    of: int = 0

    @staticmethod
    def among(verdicts: Iterable[bool]) -> "Share":
        listed = list(verdicts)
        return Share(sum(listed), len(listed))

    def plus(self, other: "Share") -> "Share":
        return Share(self.hits + other.hits, self.of + other.of)

    @property
    def rate(self) -> float:
        return self.hits / self.of

    @property
    def interval(self) -> tuple[float, float]:
        return lower_bound(self.hits, self.of), upper_bound(self.hits, self.of)
