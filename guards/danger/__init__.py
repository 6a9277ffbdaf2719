"""The danger guard: commands that destroy what cannot be got back."""

from guards.core.rule import FileGuard
from guards.readers.kinds import kind_of


class DangerGuard(FileGuard):
    def reads(self, path: str, head: str) -> bool:
        return kind_of(path, head) is not None


GUARD = DangerGuard("danger")
