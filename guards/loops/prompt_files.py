"""Following the prompt files that a runner names."""

import posixpath
import re
from collections.abc import Iterable

from guards.core.document import Document
from guards.loops.evidence import Passage

MAX_PROMPT_FILES = 10


def follow(runner: Document, names: Iterable[str]) -> tuple[list[Passage], list[str]]:
    """The prompts that the tree has, and a note on each of the others."""
    prompts, notes = {}, []
    for name in list(dict.fromkeys(names))[:MAX_PROMPT_FILES]:
        if (prompt := find_file(runner, name)) is None:
            notes.append(f"the prompt file {name} is missing, so the loop is graded without it")
        else:
            prompts[prompt.path] = Passage.whole(prompt)
    return list(prompts.values()), notes


def find_file(runner: Document, name: str) -> Document | None:
    """Beside the runner, or in any folder above: nobody knows where it will be started."""
    folders = runner.path.split("/")[:-1]
    places = (
        posixpath.normpath(posixpath.join(*folders[:depth], re.sub(r"^/+", "", name)))
        for depth in range(len(folders), -1, -1)
    )
    return next(filter(None, map(runner.neighbour, places)), None)
