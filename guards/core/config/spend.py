"""The `[spend]` table."""

from typing import NamedTuple


class SpendConfig(NamedTuple):
    pass
