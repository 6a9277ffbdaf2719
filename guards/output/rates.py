"""A rule's false-positive rate, in words and as data."""

from guards.core.policy import Standing


def describe_rate(standing: Standing) -> str:
    rate = standing.rate
    if rate is None:
        return "not measured"
    return f"{rate.wrong} of {rate.of} benign fixture commits (at most {rate.upper:.1%}, 95%)"


def rate_data(standing: Standing) -> dict[str, object]:
    if standing.rate is None:
        return {"source": "none", "wrong": None, "of": None, "upper": None}
    return {"source": "fixtures", **standing.rate._asdict()}
