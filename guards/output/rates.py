"""A rule's false-positive rate, in words and as data."""

from guards.core.local_rates import LocalRate
from guards.core.policy import Standing
from guards.core.rates import Rate


def describe_rate(standing: Standing) -> str:
    parts = []
    if standing.rate is not None:
        parts.append(_on_fixtures(standing.rate))
    if standing.local is not None:
        parts.append(f"this repository: {describe_local_rate(standing.local, standing.stale)}")
    return "; ".join(parts) or "not measured"


def describe_local_rate(local: LocalRate, stale: bool) -> str:
    notes = [f"{local.unlabelled:,} unlabelled"] if local.unlabelled else []
    if stale:
        notes.append("stale: the rule has changed since")
    return f"{local.wrong:,} of {local.of:,}" + (f" ({'; '.join(notes)})" if notes else "")


def describe_bound(upper: float) -> str:
    """With enough digits that a small bound never reads as zero."""
    return f"{upper:.1%}" if upper >= 0.01 else f"{100 * upper:.2g}%"


def rate_data(standing: Standing) -> dict[str, object]:
    from guards.core.interval import upper_bound

    data: dict[str, object] = {"source": "none", "wrong": None, "of": None, "upper": None}
    if (local := standing.local) is not None:
        here = {"wrong": local.wrong, "of": local.of, "upper": upper_bound(local.wrong, local.of)}
        data.update(here, source="repository")
        data["repository"] = {**here, "unlabelled": local.unlabelled, "stale": standing.stale}
    if standing.rate is not None:
        data.update(standing.rate._asdict(), source="fixtures")
    return data


def _on_fixtures(rate: Rate) -> str:
    caveat = "" if rate.held_out else ", which the rule was tuned on"
    return (
        f"{rate.wrong} of {rate.of} benign fixture commits (at most {rate.upper:.1%}, 95%){caveat}"
    )
