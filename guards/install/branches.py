"""Whether `protected_branches` names the branches that this repository has."""

from guards.core.config import Config
from guards.git.branches import LOCAL, current_branch, remote_default, tracking
from guards.git.repository import Repository

_REMOTE = tracking("origin")
_USUAL_TRUNKS = ("trunk", "develop", "development", "dev")


def branch_names(repository: Repository) -> list[str]:
    """Here and on origin. The current one counts before it has a commit."""
    refs = repository.ask("for-each-ref", "--format=%(refname)", LOCAL, _REMOTE).split("\n")
    return sorted({*map(_name, [*refs, current_branch(repository) or ""])} - {"", "HEAD"})


def unprotected_trunk(repository: Repository, config: Config) -> str | None:
    """Origin's default branch; failing that the only branch, or one with a trunk's name."""
    if default := remote_default(repository, "origin"):
        return None if config.protects(_name(default)) else _name(default)
    names = branch_names(repository)
    if any(map(config.protects, names)):
        return None
    return names[0] if len(names) == 1 else next((n for n in _USUAL_TRUNKS if n in names), None)


def _name(ref: str) -> str:
    return ref.removeprefix(LOCAL).removeprefix(_REMOTE)
