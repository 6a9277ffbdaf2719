"""What the rules did on public repositories that they were not tuned on.

`benchmarks/public_history.py --write` stores the figures.
"""

from typing import NamedTuple

from guards.core.config import DEFAULT_CONFIG
from guards.core.rates import shipped_json, version_of
from guards.core.rule import AnyRule

PUBLIC_RATES = "public_history.json"
PUBLIC_RATES_VERSION = 1


class PublicRate(NamedTuple):
    """In commits."""

    flagged: int
    wrong: int
    unlabelled: int
    of: int
    stale: bool  # the rule has changed since


def public_rate(rule: AnyRule) -> PublicRate | None:
    entry = shipped_json(PUBLIC_RATES)["rules"].get(rule.id)
    if entry is None:
        return None
    stale = entry["version"] != version_of(rule, DEFAULT_CONFIG)
    return PublicRate(entry["flagged"], entry["wrong"], entry["unlabelled"], entry["of"], stale)
