"""One line of the doctor's answer."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    # "broken": a guard that should refuse here and now does not. "gap": there is a way round it.
    status: Literal["ok", "note", "gap", "broken"]
    subject: str
    message: str
    fix: str = ""
