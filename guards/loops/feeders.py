"""The runners of a tree that may feed a given prompt file to an agent."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from guards.core.text import decode
from guards.loops.places import Form, form_of, may_call_agent_in_loop

MAX_RUNNERS_SEARCHED = 500
DEFAULT_PROMPT = "PROMPT.md"  # what a runner's config feeds unless it names another
_PROGRAM = r"\.(?:py|[cm]?[jt]sx?)$"
_LIKELY = r"(?i)ralph|loop|agent|run|^[^/]*$|(?:^|/)(?:scripts?|bin|tools)/"


def runners_naming(
    prompts: Sequence[str], paths: Iterable[str], read: Callable[[str], bytes | None]
) -> Iterator[str]:
    """By the prompt's file name alone. Whether one really feeds it takes a reading."""
    names = {prompt.rpartition("/")[2] for prompt in prompts}
    for path in sorted(filter(_may_be_runner, paths), key=_remoteness)[:MAX_RUNNERS_SEARCHED]:
        text = decode(read(path) or b"")
        form = form_of(path, text)
        is_named = any(name in text for name in names)
        if (form is Form.CONFIG and (is_named or DEFAULT_PROMPT in names)) or (
            form is Form.SCRIPT and is_named and may_call_agent_in_loop(path, text)
        ):
            yield path


def _may_be_runner(path: str) -> bool:
    if re.search(_PROGRAM, path) or "." not in path.rpartition("/")[2]:
        return re.search(_LIKELY, path) is not None
    return form_of(path, "") in (Form.SCRIPT, Form.CONFIG)


def _remoteness(path: str) -> tuple[bool, int]:
    return re.search("(?i)ralph|loop", path) is None, path.count("/")
