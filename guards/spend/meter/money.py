"""US dollars, always as decimals."""

import re
from decimal import ROUND_CEILING, Decimal

from guards.core.config.spend import Price

_AMOUNT = re.compile(r"\$?([0-9]{1,9}(?:\.[0-9]{0,12})?|\.[0-9]{1,12})")


def parse_usd(text: str) -> Decimal | None:
    """None for anything but a plain amount of zero or more."""
    match = _AMOUNT.fullmatch(text.strip())
    return Decimal(match[1]) if match else None


def plain(amount: Decimal) -> str:
    """Exact, and the same for equal amounts."""
    return f"{amount.normalize():f}"


def usd(amount: Decimal) -> str:
    """Rounded up, so that something never shows as nothing."""
    places = 2 if amount >= 1 else 4 if amount >= Decimal("0.01") else 6
    rounded = amount.quantize(Decimal(10) ** -places, ROUND_CEILING)
    whole, _, fraction = f"{rounded:,f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def describe_price(model: str, price: Price) -> str:
    return f"{model} at ${price.input:g} in and ${price.output:g} out, for a million tokens"
