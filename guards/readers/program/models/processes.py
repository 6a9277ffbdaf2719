"""Commands handed to a shell or to the operating system go to the shell interpreter."""

import ast
from collections.abc import Callable

from guards.core.document import Span
from guards.readers.actions import Action, Command, Context
from guards.readers.program.calls import call_back, parameters_of, seen
from guards.readers.program.library import Site, function
from guards.readers.program.machine import Machine
from guards.readers.program.models.files import absolute
from guards.readers.program.source import Placed
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Either,
    Items,
    Outside,
    Record,
    Thing,
    as_value,
    is_callable,
    joined,
    likeliest,
)
from guards.readers.script import Script
from guards.readers.values import PROJECT, Origin, Value, unknown

MAX_VARIANTS = 16
_TASK_CONTEXTS = ("c", "ctx", "context", "conn", "connection", "invoke", "fabric", "local")
_GIT_OUTPUTS = {
    "--show-toplevel": PROJECT,
    "--show-current": unknown("branch", Origin.BRANCH),
    "--abbrev-ref HEAD": unknown("branch", Origin.BRANCH),
}


@function(
    "subprocess.{run,call,check_call,check_output,Popen,getoutput,getstatusoutput}"
    " os.{system,popen} commands.getoutput asyncio.create_subprocess_shell pexpect.{run,spawn}"
    " asyncio.subprocess.create_subprocess_shell anyio.run_process trio.run_process pty.spawn"
    " child_process.{exec,execSync} shelljs.exec execa.{execaCommand,execaCommandSync,command}"
    " execa.commandSync Bun.{spawn,spawnSync} bun.{spawn,spawnSync} *.exec_command"
)
def _one_argument(machine: Machine, callee: Outside, site: Site) -> Thing:
    return _start(machine, callee, site, site.get(0, "args", "cmd", "command") or UNKNOWN)


@function("$ $() $.sync zx.{$,$(),$.sync} bun.$ Bun.$ execa.{$,$(),$.sync} dax-sh")
def _template(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    """Only as a tag: `$("#menu")` is jQuery, and `$({cwd})` makes another tag."""
    is_tag = getattr(site.node, "tagged", False)
    return _start(machine, callee, site, site.arguments[0]) if is_tag else None


@function("*.{run,sudo,local}")
def _task(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    """invoke and fabric hand their tasks a context, which by custom has one of a few names."""
    first = site.get(0)
    if callee.name.partition(".")[0] not in _TASK_CONTEXTS or first is None or is_callable(first):
        return None
    if "invoke" not in machine.source.text and "fabric" not in machine.source.text:
        return None
    return _start(machine, callee, site, first)


@function(
    "child_process.{spawn,spawnSync,execFile,execFileSync} cross-spawn cross-spawn.{sync,spawn}"
    " execa execa.{execa,execaSync,sync} Deno.Command @actions/exec.{exec,getExecOutput}"
)
def _program_and_list(machine: Machine, callee: Outside, site: Site) -> Thing:
    program = site.get(0) or UNKNOWN
    rest = site.get(None, "args") or site.get(1)
    if rest is None or isinstance(rest, Record) or is_callable(rest):
        return _start(machine, callee, site, program)
    words = rest.items if isinstance(rest, Items) else (rest,)
    return _start(machine, callee, site, Items((program, *words)))


@function("asyncio.{create_subprocess_exec,subprocess.create_subprocess_exec}")
def _words(machine: Machine, callee: Outside, site: Site) -> Thing:
    return _start(machine, callee, site, Items(site.arguments))


@function("os.{execv,execvp,execve,execvpe,execl,execlp}")
def _replace_process(machine: Machine, callee: Outside, site: Site) -> Thing:
    words = Items(site.arguments[1:]) if "execl" in callee.name else site.get(1) or UNKNOWN
    return _start(machine, callee, site, words)


def _start(machine: Machine, callee: Outside, site: Site, command: Thing) -> Thing:
    machine.last_action = None
    _each_variant(machine, command, MAX_VARIANTS, lambda one: _interpret(machine, site, one))
    last = machine.last_action
    result = Outside(
        f"{callee.name}()", text=_output_of(last) if isinstance(last, Command) else None
    )
    for handler in filter(is_callable, site.arguments):
        call_back(machine, handler, site.passing(UNKNOWN, result))
    return result


def _each_variant(
    machine: Machine, command: Thing, room: int, act: Callable[[Thing], None]
) -> Thing:
    """Act once for each thing that the command, or each of its words, may be."""
    words = command.items if isinstance(command, Items) else (command,)
    for at, word in enumerate(words):
        if isinstance(word, Either) and room > 1:
            room //= len(word.likely + word.unlikely)

            def variant(chosen: Thing, at: int = at, room: int = room) -> Thing:
                whole = Items((*words[:at], chosen, *words[at + 1 :]))
                return _each_variant(
                    machine, whole if words[0] is not command else chosen, room, act
                )

            return machine.spread(word, variant)
    act(likeliest(command))
    return NONE


def _interpret(machine: Machine, site: Site, command: Thing) -> None:
    from guards.readers.shell.interpreter import run, run_words

    things = command.items if isinstance(command, Items) else (command,)
    words = [seen(machine, thing) for thing in things]
    if all(
        not word.coming_from(Origin.DOWNLOAD) and word.parts == tuple(word.unknowns)
        for word in words
    ):
        return
    span, context, document = (
        _place(machine, site.node),
        _context(machine, site),
        machine.main.document,
    )
    environment = _environment(machine, site)
    stdin = site.get(None, "input")
    actions: list[Action]
    if isinstance(command, Items) and as_value(site.get(None, "shell") or NONE).text != "true":
        actions = run_words(
            [word.at(span) for word in words],
            span,
            context,
            document,
            stdin=as_value(stdin) if stdin else None,
            environment=environment,
        )
    else:
        script = Script(context, environment=environment).insert(joined(" ", words), span)
        actions = run(script, document)
    for action in actions:
        if stdin and isinstance(action, Command) and action.stdin is None:
            action = action._replace(stdin=as_value(stdin))
        machine.record(action)
    machine.clock += 50 + 20 * len(actions)


def _context(machine: Machine, site: Site) -> Context:
    folder = site.get(None, "cwd")
    if folder is None or as_value(folder).text == "none":
        return machine.context
    return machine.context._replace(folder=absolute(machine, as_value(folder)))


def _environment(machine: Machine, site: Site) -> dict[str, Value]:
    given = likeliest(site.get(None, "env") or NONE)
    variables = machine.environment.fields | (given.fields if isinstance(given, Record) else {})
    return {name: as_value(thing) for name, thing in variables.items()}


def _place(machine: Machine, node: Placed) -> Span:
    """Where the command is spelled: in the caller, if a helper only passes it on."""
    for frame, caller in zip(machine.frames[:0:-1], machine.frames[-2::-1], strict=True):
        if frame.scope.source is not machine.main or caller.scope.source is not machine.main:
            break
        if not frame.function or not isinstance(frame.called_at, ast.Call):
            break
        given = node.args[:1] if isinstance(node, ast.Call) else []
        parts = [part for argument in given for part in ast.walk(argument)]
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        signature = frame.function.node.args
        passed = {*parameters_of(frame.function), signature.vararg and signature.vararg.arg}
        spelled = sum(isinstance(part, ast.Constant) for part in parts)
        if not names & passed or spelled > 1:
            break
        node = frame.called_at
    return machine.span(node)


def _output_of(command: Command) -> Value | None:
    line = " ".join(command.words)
    if command.name in ("curl", "wget"):
        url = next((word for word in command.words if "://" in word), line)
        return unknown(url, Origin.DOWNLOAD)
    if command.name == "git":
        return next((value for flag, value in _GIT_OUTPUTS.items() if flag in line), None)
    return None
