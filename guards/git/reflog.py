"""What HEAD's log knows and a hook is not told."""

import os
from contextlib import suppress

from guards.git.repository import Repository


def head_moves(repository: Repository) -> int:
    """A number that changes whenever this worktree's HEAD moves; 0 where git keeps no such file."""
    try:
        return os.path.getsize(os.path.join(repository.git_dir, "logs", "HEAD"))
    except OSError:
        return 0


def amended_commits(repository: Repository) -> set[str]:
    """The commits that `git commit --amend` replaced, in any worktree."""
    linked = os.path.join(repository.common_dir, "worktrees")
    names = os.listdir(linked) if os.path.isdir(linked) else []
    commits: set[str] = set()
    for folder in (repository.common_dir, *(os.path.join(linked, name) for name in names)):
        with suppress(OSError), open(os.path.join(folder, "logs", "HEAD"), "rb") as log:
            commits.update(line.split()[0].decode() for line in log if b"\tcommit (amend)" in line)
    return commits
