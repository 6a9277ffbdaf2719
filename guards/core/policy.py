"""What a repository makes of a finding: block, warn or excuse."""

from collections.abc import Iterable
from typing import NamedTuple

from guards.core.change import Tree
from guards.core.config import CONFIG_PATH, DEFAULT_CONFIG, Config
from guards.core.finding import Finding
from guards.core.rates import Rate, shipped_rate
from guards.core.rule import AnyRule, Level


class Standing(NamedTuple):
    """A rule's level here, and the numbers behind it."""

    level: Level
    rate: Rate | None
    why_warns: str = ""


class Excuse(NamedTuple):
    kind: str  # "waived", or the label's verdict
    reason: str


class Ruling(NamedTuple):
    finding: Finding
    standing: Standing
    excuse: Excuse | None = None

    @property
    def level(self) -> Level:
        return "warn" if self.finding.doubtful else self.standing.level

    @property
    def blocks(self) -> bool:
        return self.excuse is None and self.level == "block"


class Policy(NamedTuple):
    config: Config = DEFAULT_CONFIG

    def standing_of(self, rule: AnyRule) -> Standing:
        rate = shipped_rate(rule.id)
        chosen = self.config.level_of(rule.guard, rule.name)
        if chosen == "block":
            return Standing("block", rate)
        if chosen is not None:
            return Standing("warn", rate, f"{CONFIG_PATH} says so")
        if rule.level == "warn":
            return Standing("warn", rate, "this rule warns by default")
        if rate is None:
            return Standing("warn", rate, "its false-positive rate has not been measured")
        limit = self.config.calibration.max_holdout_rate
        if rate.wrong > limit * rate.of:
            return Standing("warn", rate, f"its false-positive rate is over {limit:.0%}")
        return Standing("block", rate)

    def rule_on(self, finding: Finding) -> Ruling:
        waiver = finding.waiver
        excuse = Excuse("waived", waiver.reason) if waiver and waiver.reason else None
        return Ruling(finding, self.standing_of(finding.rule), excuse)


def read_policy(tree: Tree, level_names: Iterable[str]) -> Policy:
    data = tree.read(CONFIG_PATH)
    if data is None:
        return Policy()
    from guards.core.config.load import parse_config

    return Policy(parse_config(data, level_names))
