"""What the branch's close-outs say. No part of a message is ever run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from guards.closeout.claims import Claim, claims_in
from guards.closeout.parse import Entry, parse
from guards.core.message import Result
from guards.git.objects import Commit


class Statement(NamedTuple):
    commit: str
    text: str
    claim: Claim | None = None  # if it cites one of the base's checks

    def result_in(self, results: Sequence[Result]) -> Result | None:
        return next((r for r in results if self.claim and r.check == self.claim.check), None)

    def standing(self, results: Sequence[Result]) -> str:
        result = self.result_in(results)
        if self.claim is None or result is None:
            return "unbacked"
        return "agrees" if self.claim.agrees_with(result) else "differs"


class Accounts(NamedTuple):
    """Newest commit first."""

    verified: list[Statement]
    not_verified: list[Statement]
    open: list[Statement]


def read_accounts(commits: Iterable[Commit], checks: Mapping[str, str]) -> Accounts:
    accounts = Accounts([], [], [])
    for commit in commits:
        closeout = parse(commit.message)
        for text in _texts(closeout.verified):
            claims: Sequence[Claim | None] = claims_in(text, checks) or [None]
            accounts.verified.extend(Statement(commit.id, text, claim) for claim in claims)
        accounts.not_verified.extend(Statement(commit.id, t) for t in _texts(closeout.not_verified))
        accounts.open.extend(Statement(commit.id, text) for text in _texts(closeout.open))
    return accounts


def _texts(entries: Iterable[Entry]) -> list[str]:
    return [entry.text for entry in entries if entry.text and not entry.says_nothing]
