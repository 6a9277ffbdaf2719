"""The account that comes with a change."""

from typing import NamedTuple


class Message(NamedTuple):
    text: str
    author: str = ""  # "Name <address>"
    committer: str = ""
