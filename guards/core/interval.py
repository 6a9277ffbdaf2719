"""Exact (Clopper-Pearson) confidence intervals for a proportion."""

from math import exp, lgamma, log, log1p

_DIGITS = 6


def upper_bound(count: int, total: int, confidence: float = 0.95) -> float:
    """The upper end of the two-sided interval."""
    if count >= total:
        return 1.0
    low, high = count / total, 1.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        if _chance_of_at_most(count, total, middle) > (1 - confidence) / 2:
            low = middle
        else:
            high = middle
    return round(high, _DIGITS)


def lower_bound(count: int, total: int, confidence: float = 0.95) -> float:
    return round(1 - upper_bound(total - count, total, confidence), _DIGITS)


def paired_difference(gained: int, lost: int, total: int) -> tuple[float, float]:
    """A 95% interval for the change in a proportion, from the pairs that changed sides.

    Each direction gets an exact 97.5% interval, so both hold at least 95% of the time. Unlike
    the usual approximations, it does not shrink to nothing when no pair changed.
    """
    low = lower_bound(gained, total, 0.975) - upper_bound(lost, total, 0.975)
    high = upper_bound(gained, total, 0.975) - lower_bound(lost, total, 0.975)
    return round(low, _DIGITS), round(high, _DIGITS)


def _chance_of_at_most(count: int, total: int, rate: float) -> float:
    """For a rate above count / total, where the terms shrink from `count` downwards."""
    ways = lgamma(total + 1) - lgamma(count + 1) - lgamma(total - count + 1)
    chance = term = exp(ways + count * log(rate) + (total - count) * log1p(-rate))
    for successes in range(count, 0, -1):
        term *= successes * (1 - rate) / ((total - successes + 1) * rate)
        chance += term
        if term <= chance * 1e-16:
            break
    return chance
