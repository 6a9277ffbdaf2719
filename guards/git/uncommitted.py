"""Work that is not committed yet, staged or not, as one change."""

import os
from functools import partial

from guards.core.change import Blob, Change, Edit
from guards.core.files import read_file
from guards.git.repository import Repository
from guards.git.trees import StoredTree, WorkingTree


def uncommitted(repository: Repository) -> Change:
    """What `git add -A` and a commit would record."""
    head = repository.find_commit("HEAD") or repository.empty_tree
    before, after = StoredTree(repository, head), WorkingTree(repository)
    listing = repository.run("diff-index", "-z", "--name-only", "--no-renames", head, "--")
    listing += repository.run("ls-files", "-z", "--others", "--exclude-standard")
    edits = []
    for path in sorted(set(os.fsdecode(listing).split("\0")) - {""}):
        old, place = before.read(path), after.locate(path)
        new = None if place is None else Blob(partial(read_file, place))
        # Git also lists a file that has only been touched.
        if old is None or new is None or old != new.load():
            edits.append(Edit(path, None if old is None else Blob.holding(old), new))
    return Change(tuple(edits), before, after)
