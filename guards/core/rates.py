"""The false-positive rates that ship with the package, measured on the fixture history."""

from functools import cache
from typing import NamedTuple


class Rate(NamedTuple):
    wrong: int
    of: int
    upper: float  # of the exact two-sided 95% interval


def shipped_rate(rule_id: str) -> Rate | None:
    entry = _shipped().get(rule_id)
    return None if entry is None else Rate(int(entry["wrong"]), int(entry["of"]), entry["upper"])


@cache
def _shipped() -> dict[str, dict[str, float]]:
    import json
    from importlib.resources import files

    return dict(json.loads(files("guards.fixtures").joinpath("rates.json").read_bytes())["rules"])
