"""Everything that a script pays for: itself, through its imports, or through scripts it starts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from guards.core.document import Document, Span
from guards.core.limits import PastLimitError
from guards.readers import actions_in
from guards.readers.actions import Action, Call, Command, Context
from guards.readers.kinds import Kind, kind_of
from guards.readers.values import Origin, Value
from guards.spend import may_be_script
from guards.spend.dependents import looks_like_a_script
from guards.spend.paid.charge import Charge
from guards.spend.paid.commands import command_charge

MAX_SCRIPTS = 20
_INTERPRETERS = r"python[\d.]*|node|tsx|ts-node|bun|deno|zx|bash|sh|zsh|source|\."
_TEST_FILE = r"(^|/)(tests?|__tests__|spec)/"
_OPTS_IN = r"--(live|apply|execute|no-dry-run|yes|confirm|real|for-real|go|send|commit)"
_OPTS_OUT = r"--(dry[-_]run|help|preview|plan|offline|mock)|-[nh]"


class Spending(NamedTuple):
    span: Span
    charge: Charge
    context: Context
    through: str = ""  # the other file that makes the call

    @property
    def by_default(self) -> bool:
        return self.context.by_default and not self.context.confirmed

    @property
    def description(self) -> str:
        return self.charge.description + (f", through {self.through}" if self.through else "")


def spending_in(document: Document, *, unreached: bool) -> list[Spending]:
    return _Search(document, unreached).spending(document)


class _Search:
    def __init__(self, script: Document, unreached: bool) -> None:
        self._script_judged = script
        self._unreached = unreached
        self._found: dict[str, list[Spending]] = {script.path: []}

    def spending(self, document: Document) -> list[Spending]:
        found: list[Spending] = []
        sourced: list[Spending] = []
        judge, gated = None, False
        for action, ingredients, through in self._steps(document):
            context = action.context
            if gated:
                context = context._replace(by_default=False)
            if isinstance(action, Call):
                if judge is None:
                    from guards.spend.paid.calls import Judge

                    judge = Judge(document.text)
                if charge := judge.charge(action, ingredients):
                    found.append(Spending(action.span, charge, context, through))
            elif isinstance(action, Command):
                gated = gated or (_is_gate(action) and context.by_default)
                command = action._replace(context=context)
                found += self._command(document, command, through, sourced)
        return found

    def _steps(self, document: Document) -> Iterator[tuple[Action, Sequence[Call], str]]:
        if kind_of(document.path, document.text) not in (Kind.PYTHON, Kind.JAVASCRIPT):
            is_own = document is self._script_judged
            for action in actions_in(document if is_own else _shared(document.path, document.text)):
                yield action, _receivers(action), ""
            return
        from guards.readers.program.interpreter import trace
        from guards.readers.program.modules import source_of

        follow = looks_like_a_script(document.path, document.text)
        try:
            if source := source_of(document):
                yield from trace(source, follow_imports=follow, thorough=self._unreached)
        except PastLimitError as error:
            document.could_not_read(str(error), past_limit=True)

    def _command(
        self, document: Document, command: Command, through: str, sourced: list[Spending]
    ) -> list[Spending]:
        if charge := command_charge(command):
            return [Spending(command.span, charge, command.context, through)]
        # A function of a sourced file; its own conditions are not known.
        inner = [
            spent._replace(
                context=spent.context._replace(by_default=not spent.context.behind_dry_run)
            )
            for spent in sourced
            if command.program.text in spent.context.names
        ]
        # Tests put stand-ins on the path of the scripts that they start.
        if not re.search(_TEST_FILE, document.path) and (
            path := _script_started(document, command)
        ):
            started = [
                spent._replace(through=spent.through or path)
                for spent in self._script(document, path)
            ]
            if command.name in ("source", "."):
                sourced += started
                started = [] if _knows_it_is_sourced(document, path) else started
            inner += (_under_arguments(spent, command) for spent in started)
        return [
            spent._replace(
                span=command.span,
                context=command.context._replace(
                    by_default=command.context.by_default and spent.by_default
                ),
            )
            for spent in inner
        ]

    def _script(self, document: Document, path: str) -> list[Spending]:
        if path not in self._found and len(self._found) <= MAX_SCRIPTS:
            self._found[path] = []
            if (script := document.neighbour(path)) and may_be_script(path, script.text):
                self._found[path] = list(dict.fromkeys(self.spending(script)))[:100]
        return self._found.get(path, [])


@lru_cache(maxsize=64)
def _shared(path: str, text: str) -> Document:
    """A shell file is read once, however many scripts and commits use it."""
    return Document(path, text)


def _knows_it_is_sourced(document: Document, path: str) -> bool:
    """Such a file does its work only when it is run, like Python's `__main__` block."""
    script = document.neighbour(path)
    test = r'BASH_SOURCE\S{0,6} [!=]=? "?\$\{?0|\$\{?0\S{0,2} [!=]=? "?\$\{?BASH_SOURCE'
    return script is not None and re.search(test, script.text) is not None


def _receivers(action: Action) -> list[Call]:
    chain = []
    while isinstance(action, Call) and action.receiver is not None:
        action = action.receiver
        chain.append(action)
    return chain


def _is_gate(command: Command) -> bool:
    return (
        command.name == "guards" and command.words[:1] == ["spend"] and "--guard" in command.words
    )


def _under_arguments(spent: Spending, command: Command) -> Spending:
    """A caller's `--live` undoes the script's dry run, and its `--dry-run` the spending."""
    switches = " ".join(f"{name}={value.text}" for name, value in command.environment.items())
    words = command.words
    if any(re.fullmatch(_OPTS_OUT, word) for word in words) or re.search(
        r"DRY_?RUN=(1|true)", switches
    ):
        return spent._replace(context=spent.context._replace(by_default=False))
    opts_in = any(re.fullmatch(_OPTS_IN, word) for word in words) or re.search(
        r"DRY_?RUN=(0|false)|(LIVE|APPLY|EXECUTE|ALLOW_SPEND)=(1|true|yes)", switches
    )
    if opts_in and spent.context.behind_dry_run:
        return spent._replace(context=spent.context._replace(by_default=True))
    return spent


def _script_started(document: Document, command: Command) -> str | None:
    """The file of this repository that the command runs."""
    words = command.words
    if re.fullmatch(_INTERPRETERS, command.name):
        if "-m" in words[:-1]:
            module = words[words.index("-m") + 1].replace(".", "/")
            names = [
                f"{root}{module}{end}" for root in ("", "src/") for end in (".py", "/__main__.py")
            ]
            return _existing(document, names)
        files = (
            word
            for word in command.arguments
            if not word.text.startswith("-") and word.text != "run"
        )
        target = next(files, None)
    else:
        target = (
            command.program if "/" in command.program.text or may_be_script(command.name) else None
        )
    if target is None or target.text.startswith("/"):
        return None
    name = _known_end(target)
    # It may be meant to be started from the root, from its own folder, or from one in between.
    folders = (
        _known_end(command.context.folder),
        "",
        *map(str, PurePosixPath(document.path).parents),
    )
    if target.coming_from(Origin.HOME) or not name:
        return None
    return _existing(
        document, [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
    )


def _known_end(path: Value) -> str:
    last = path.parts[-1] if path.parts else ""
    return last.lstrip("/") if isinstance(last, str) else ""


def _existing(document: Document, candidates: list[str]) -> str | None:
    paths = document.neighbour_paths()
    return next((path for path in candidates if path in paths), None)
