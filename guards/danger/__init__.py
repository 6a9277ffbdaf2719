"""The danger guard: commands that destroy what cannot be got back."""

from guards.core.config import Config
from guards.core.rule import FileCheck, FileGuard, Rule
from guards.readers.kinds import kind_of


class DangerGuard(FileGuard):
    def reads(self, path: str, head: str) -> bool:
        return kind_of(path, head) is not None

    def rules(self, config: Config) -> list[Rule[FileCheck]]:
        rules = super().rules(config)
        if config.danger.custom:
            from guards.catalog import LEVEL_NAMES
            from guards.danger.custom import custom_rules

            rules += custom_rules(config.danger.custom, set(LEVEL_NAMES))
        return rules


GUARD = DangerGuard("danger")
