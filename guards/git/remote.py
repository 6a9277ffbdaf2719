"""Asking the remote itself, since anyone can move a remote-tracking ref."""

import os

from guards.git.process import GitError, run_git
from guards.git.repository import Repository


def default_branch_tip(repository: Repository) -> str:
    """The commit at the remote's HEAD, fetched if this clone lacks it. No ref is changed."""
    remotes = repository.ask("remote").split()
    if "origin" not in remotes and len(remotes) != 1:
        raise GitError("this repository has no remote named origin")
    remote = "origin" if "origin" in remotes else remotes[0]
    unattended = {**(repository.environment or os.environ), "GIT_TERMINAL_PROMPT": "0"}

    listing = run_git(["ls-remote", "--", remote, "HEAD"], repository.root, environment=unattended)
    lines = listing.decode("utf-8", "replace").splitlines()
    tip = next((line.removesuffix("\tHEAD") for line in lines if line.endswith("\tHEAD")), None)
    if tip is None:
        raise GitError(f"the remote {remote} has no default branch")
    if repository.find_commit(tip) is None:
        fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, "HEAD"]
        run_git(fetch, repository.root, environment=unattended)
    return repository.resolve(tip)
