"""Files that embed shell. Each reader offers `scripts(document)` and `read(document)`."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

from guards.core.document import Document
from guards.core.limits import MAX_FILE_BYTES, PastLimitError
from guards.readers.actions import Action
from guards.readers.kinds import kind_of
from guards.readers.script import Script

# Anchors, templates and macros let a small file repeat a script without end.
_MAX_SCRIPTS = 5000


def scripts_in(document: Document) -> Iterable[Script]:
    """The scripts of any host; none if the file is of another kind."""
    kind = kind_of(document.path, document.text)
    if kind is None or not kind.startswith("hosts."):
        return ()
    return _within_limits(import_module(f"guards.readers.{kind}").scripts(document))


def reader(
    scripts: Callable[[Document], Iterable[Script]],
) -> Callable[[Document], Iterator[Action]]:
    def read(document: Document) -> Iterator[Action]:
        for script in _within_limits(scripts(document)):
            from guards.readers.shell.interpreter import run

            yield from run(script, document)

    return read


def _within_limits(scripts: Iterable[Script]) -> Iterator[Script]:
    size = 0
    for count, script in enumerate(scripts):
        text = script.text
        size += len(text)
        if count >= _MAX_SCRIPTS or size > MAX_FILE_BYTES:
            raise PastLimitError("expands to too many commands")
        if text.strip():
            yield script
