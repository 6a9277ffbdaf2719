"""parseArgs, minimist, meow, arg, commander and yargs, with no option given."""

import re

from guards.readers.program.calls import call, call_back
from guards.readers.program.conditions import option, truth_of, undeclared_option
from guards.readers.program.library import VALUES, Site, fields, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.models.environment import arguments
from guards.readers.program.things import (
    FALSE,
    NONE,
    TRUE,
    UNKNOWN,
    Bound,
    Function,
    Items,
    Outside,
    Record,
    Thing,
    is_callable,
    literal,
    parameter,
)


def _table(thing: Thing | None) -> dict[str, Thing]:
    return thing.fields if isinstance(thing, Record) else {}


def _camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda match: match[1].upper(), name)


def _set(given: Record, name: str, thing: Thing) -> None:
    given.fields[name] = given.fields[_camel_case(name)] = thing


def _declare(given: Record, name: str, specification: Thing | None) -> None:
    settings = _table(specification)
    is_flag = literal(settings.get("type")) == "boolean" or "boolean" in settings
    demands = (settings.get(key, FALSE) for key in ("demandOption", "required", "isRequired"))
    needed = any(truth_of(demand).default for demand in demands)
    _set(given, name, option(name, None if needed else settings.get("default", NONE), flag=is_flag))


def _options() -> Record:
    return Record(kind="options", complete=False)


@fields("options")
def _undeclared(machine: Machine, given: Record, name: str) -> Thing | None:
    if not machine.in_javascript:
        return None
    return arguments() if name == "_" else undeclared_option(name)


@function("util.parseArgs meow")
def _parse_args(machine: Machine, callee: Outside, site: Site) -> Thing:
    given = _options()
    for name, specification in _table(site.get(None, "options", "flags")).items():
        _declare(given, name, specification)
    return Record(
        {"values": given, "flags": given, "positionals": arguments(), "input": arguments()}
    )


@function("minimist mri yargs-parser arg @std/cli.parseArgs @std/cli/parse-args.parseArgs")
def _minimist(machine: Machine, callee: Outside, site: Site) -> Thing:
    given = _options()
    for name, default in _table(site.get(None, "default")).items():
        _set(given, name, option(name, default))
    return given


VALUES["zx.argv"] = VALUES["yargs.argv"] = lambda machine: _options()


@function("commander.{Command,createCommand} @commander-js/extra-typings.Command cac cac.cac")
def _command(machine: Machine, callee: Outside, site: Site) -> Thing:
    return _new_command()


def _new_command() -> Record:
    return Record({"#options": _options(), "#arguments": Items(()), "#run": Items(())}, "commander")


VALUES["commander.program"] = lambda machine: _new_command()


def _push(command: Record, key: str, *things: Thing) -> None:
    held = command.fields[key]
    command.fields[key] = Items((*(held.items if isinstance(held, Items) else ()), *things))


def _held(command: Record, key: str) -> tuple[Thing, ...]:
    held = command.fields[key]
    return held.items if isinstance(held, Items) else ()


@methods("commander")
def _commander_method(machine: Machine, command: Thing, name: str, site: Site) -> Thing:
    given = _table(command).get("#options")
    if not isinstance(command, Record) or not isinstance(given, Record):
        return UNKNOWN
    usage = literal(site.get(0)) or ""
    if name == "command":
        parent, command = command, _new_command()
        _push(parent, "#run", command)
    if name in ("command", "argument", "arguments"):
        _push(command, "#arguments", *map(parameter, re.findall(r"[<\[](\w+)", usage)))
    elif name in ("option", "requiredOption"):
        _commander_option(given, usage, site, required=name != "option")
    elif name in ("action", "addCommand"):
        _push(command, "#run", *site.arguments[:1])
    elif name in ("opts", "optsWithGlobals"):
        return given
    elif name in ("parse", "parseAsync"):
        runs, command.fields["#run"] = _held(command, "#run"), Items(())
        passed = site.passing(*_held(command, "#arguments"), given, command)
        for run in runs:
            if isinstance(run, Record):
                _commander_method(machine, run, name, site)
            else:
                call_back(machine, run, passed)
    elif name == "error":
        machine.end("leave")
    return command


def _commander_option(given: Record, usage: str, site: Site, *, required: bool) -> None:
    spelled = re.search(r"--(no-)?([\w-]+)", usage)
    if spelled is None:
        return
    name = spelled[2]
    defaults = [
        thing for thing in site.arguments[2:] if not isinstance(thing, Function | Bound | Outside)
    ]
    default = _table(defaults[-1]).get("default", defaults[-1]) if defaults else None
    if spelled[1]:
        _set(given, name, given.fields.get(name) or option(name, TRUE))
    else:
        is_flag = "<" not in usage and "[" not in usage
        _set(given, name, option(name, default or (None if required else NONE), flag=is_flag))


@fields("commander")
def _commander_field(machine: Machine, command: Record, name: str) -> Thing:
    given = command.fields["#options"]
    if name == "options":
        return given
    return arguments() if name == "args" else _table(given).get(name) or undeclared_option(name)


@function("yargs yargs/yargs yargs.{option,options,usage,command,scriptName,boolean,default}")
def _yargs(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    parser = Record({"#options": _options()}, "yargs")
    return _yargs_method(machine, parser, callee.name.partition(".")[2], site)


@methods("yargs")
def _yargs_method(machine: Machine, parser: Thing, name: str, site: Site) -> Thing:
    given = _table(parser).get("#options")
    if not isinstance(parser, Record) or not isinstance(given, Record):
        return UNKNOWN
    key = literal(site.get(0))
    if name in ("option", "options", "positional"):
        declared = {key: site.get(1)} if key else _table(site.get(0))
        for option_name, specification in declared.items():
            _declare(given, option_name, specification)
    elif name == "default" and key:
        _set(given, key, option(key, site.get(1) or NONE))
    elif name == "command":
        builder, handler = site.get(2, "builder") or NONE, site.get(3, "handler") or NONE
        if is_callable(builder):
            call(machine, builder, site.passing(parser))
        _yargs_method(machine, parser, "options", site.passing(builder))
        if is_callable(handler):
            call_back(machine, handler, site.passing(given))
    return given if name.startswith("parse") else parser


@fields("yargs")
def _yargs_field(machine: Machine, parser: Record, name: str) -> Thing:
    return parser.fields["#options"]
