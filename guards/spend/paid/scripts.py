"""Everything that a script pays for: itself, through its imports, or through scripts it starts."""

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from guards.core.document import Document, Span
from guards.core.limits import PastLimitError
from guards.readers import actions_in
from guards.readers.actions import Action, Call, Command, Context
from guards.readers.kinds import Kind, kind_of
from guards.readers.values import Origin, Value
from guards.spend import may_be_script
from guards.spend.paid.charge import Charge
from guards.spend.paid.commands import command_charge
from guards.spend.uses import is_test, looks_like_a_script

if TYPE_CHECKING:
    from guards.readers.program.machine import Step

MAX_SCRIPTS = 20
_INTERPRETERS = r"python[\d.]*|node|tsx|ts-node|bun|deno|zx|bash|sh|zsh|source|\."
_SOURCES = ("source", ".")
_OPTS_IN = r"--(live|spend|pay|apply|execute|no-dry-run|yes|confirm|real|for-real|go|send|commit)"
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
    """Without `unreached`, the list ends at the first spending by default."""
    return _Search(document, unreached).spending(document)


class _EnoughError(Exception):
    pass


class _Search:
    def __init__(self, script: Document, unreached: bool) -> None:
        self._script_judged = script
        self._unreached = unreached
        self._found: dict[str, list[Spending]] = {script.path: []}

    def spending(self, document: Document) -> list[Spending]:
        found: list[Spending] = []
        sourced: list[Spending] = []
        judge, gated = None, False
        is_program = kind_of(document.path, document.text) in (Kind.PYTHON, Kind.JAVASCRIPT)
        # Another shell file may be sourced, and then any of its functions can be called.
        wants_all = self._unreached or not (is_program or document is self._script_judged)

        def observe(step: tuple[Action, Sequence[Call], str]) -> None:
            nonlocal judge, gated
            action, ingredients, through = step
            context = action.context._replace(by_default=False) if gated else action.context
            new = []
            if isinstance(action, Call):
                if judge is None:
                    from guards.spend.paid.calls import Judge

                    judge = Judge(document.text)
                if charge := judge.charge(action, ingredients):
                    new = [Spending(action.span, charge, context, through)]
            elif isinstance(action, Command):
                gated = gated or (_is_gate(action) and context.by_default)
                matters = context.by_default or context.behind_dry_run or action.name in _SOURCES
                if wants_all or matters:
                    command = action._replace(context=context)
                    new = self._command(document, command, through, sourced)
            found.extend(new)
            if not wants_all and any(spent.by_default for spent in new):
                raise _EnoughError

        with suppress(_EnoughError):
            if is_program:
                self._trace(document, observe)
            else:
                is_own = document is self._script_judged
                for action in actions_in(document) if is_own else _shared(document.path, document.text):
                    observe((action, _receivers(action), ""))
        return found

    def _trace(self, document: Document, observe: "Callable[[Step], None]") -> None:
        from guards.readers.program.interpreter import trace
        from guards.readers.program.modules import source_of

        follow = looks_like_a_script(document.path, document.text)
        try:
            if source := source_of(document):
                trace(source, observe, follow_imports=follow, thorough=self._unreached)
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
        if not is_test(document.path) and (
            path := _script_started(document, command)
        ):
            started = [
                spent._replace(through=spent.through or path)
                for spent in self._script(document, path)
            ]
            if command.name in _SOURCES:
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
            from guards.spend.paid.signs import may_pay

            self._found[path] = []
            script = document.neighbour(path)
            if script and may_be_script(path, script.text) and may_pay(script):
                self._found[path] = list(dict.fromkeys(self.spending(script)))[:100]
        return self._found.get(path, [])


@lru_cache(maxsize=64)
def _shared(path: str, text: str) -> list[Action]:
    """A shell file is read once, however many scripts and commits use it."""
    return actions_in(Document(path, text))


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
