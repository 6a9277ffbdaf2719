"""Regular expressions that cost nothing until they are used."""

import re
from typing import cast


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile` for a module's constants. A hook imports hundreds, and uses a few."""
    return cast(re.Pattern[str], _Deferred(source, flags))


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(*self._arguments), name)
        setattr(self, name, found)  # from now on it is found without coming here
        return found
