"""argparse, optparse, click, typer, fire, cleo and absl, with no option given."""

import ast

from guards.readers.program.calls import call, call_back, parameters_of
from guards.readers.program.conditions import option, truth_of, undeclared_option
from guards.readers.program.library import VALUES, Site, fields, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.members import member
from guards.readers.program.models.environment import arguments
from guards.readers.program.models.prompts import AGREEMENT, ANSWER
from guards.readers.program.paths import as_path
from guards.readers.program.things import (
    FALSE,
    NONE,
    TRUE,
    UNKNOWN,
    Class,
    Datum,
    Function,
    Items,
    Outside,
    Record,
    Thing,
    as_value,
    constant,
    either,
    is_callable,
    literal,
)

_IMPLIED_BY_ACTION = {"store_true": FALSE, "store_false": TRUE, "count": constant(0)}


def _says(site: Site, name: str) -> bool:
    return truth_of(site.keywords.get(name, FALSE)).default is True


def _spellings(site: Site) -> list[str]:
    return [text for text in map(literal, site.arguments) if text]


def _destination(spellings: list[str]) -> str:
    ranked = sorted(spellings, key=lambda text: (text[0] == "-", not text.startswith("--")))
    return ranked[0].partition("/")[0].strip().lstrip("-").replace("-", "_") if ranked else ""


def _typed(machine: Machine, thing: Thing, site: Site) -> Thing:
    kind = site.keywords.get("type")
    if isinstance(kind, Outside) and kind.name == "pathlib.Path" and isinstance(thing, Datum):
        return thing._replace(is_path=True) if thing.switch else as_path(thing.text)
    if isinstance(kind, Outside) and kind.name == "bool":
        return thing._replace(wanted=False) if isinstance(thing, Datum) else thing
    if kind is not None and is_callable(kind) and literal(thing) is not None:
        return call_back(machine, kind, site.passing(thing))
    return thing


@function("argparse.ArgumentParser optparse.OptionParser configargparse.ArgumentParser")
def _parser(machine: Machine, callee: Outside, site: Site) -> Thing:
    parser = Record(kind="argparse")
    parents = site.keywords.get("parents")
    for other in parents.items if isinstance(parents, Items) else ():
        parser.fields.update(other.fields if isinstance(other, Record) else {})
    return parser


@methods("argparse")
def _parser_method(machine: Machine, parser: Thing, name: str, site: Site) -> Thing:
    """Groups and subparsers share one table of defaults with their parser."""
    if not isinstance(parser, Record):
        return UNKNOWN
    if name in ("add_argument", "add_option"):
        _add_argument(machine, parser, site)
    elif name == "add_subparsers" and (destination := literal(site.keywords.get("dest"))):
        parser.fields[destination] = option(destination, None)
    elif name == "set_defaults":
        _set_defaults(parser, site)
    elif name == "add_parser":
        return Record(parser.fields, "argparse", complete=False)
    elif name in ("error", "exit"):
        machine.end("leave")
    elif name.startswith("parse_"):
        given = Record(dict(parser.fields), "options", complete=False)
        with_rest = "known" in name or "add_option" in machine.source.text
        return Items((given, arguments())) if with_rest else given
    return parser


def _set_defaults(parser: Record, site: Site) -> None:
    """Any subcommand's handler may run, unless the main parser names one of its own."""
    for key, thing in site.keywords.items():
        earlier = parser.fields.get(key)
        if not is_callable(thing):
            parser.fields[key] = option(key, thing)
        elif parser.complete:
            parser.fields[key] = parser.fields[f"#{key}"] = either([thing], [earlier or thing])
        elif earlier and f"#{key}" in parser.fields:
            parser.fields[key] = either([earlier], [thing])
        else:
            parser.fields[key] = either([earlier or thing, thing])


def _add_argument(machine: Machine, parser: Record, site: Site) -> None:
    spellings = _spellings(site)
    name = literal(site.keywords.get("dest")) or _destination(spellings)
    action = as_value(site.keywords.get("action", NONE)).text
    default = site.keywords.get("default")
    if default is None and name in parser.fields:
        return
    positional = not any(text.startswith("-") for text in spellings)
    optional = literal(site.keywords.get("nargs")) in ("?", "*") or not positional
    if action in _IMPLIED_BY_ACTION or "BooleanOptional" in action or action == "store_const":
        parser.fields[name] = option(
            name, default or _IMPLIED_BY_ACTION.get(action, NONE), flag=True
        )
    else:
        needed = _says(site, "required") or not optional
        parser.fields[name] = _typed(
            machine, option(name, None if needed else default or NONE), site
        )


@function("djclick.{option,argument}")
@function("click.{option,argument} rich_click.{option,argument} asyncclick.{option,argument}")
def _click_option(machine: Machine, callee: Outside, site: Site) -> Thing:
    spellings = _spellings(site)
    name, default = _destination(spellings).lower(), site.keywords.get("default")
    is_flag = _says(site, "is_flag") or any("/" in text for text in spellings)
    if (flag_value := site.keywords.get("flag_value")) is not None:
        if not _says(site, "default"):
            return Record({name: option(name, NONE, flag=True)}, "click option", complete=False)
        default = flag_value
    if "prompt" in site.keywords:
        thing: Thing = AGREEMENT if is_flag else ANSWER
    elif is_flag or _says(site, "count"):
        thing = option(name, default or FALSE, flag=True)
    elif _says(site, "required") or (callee.name.endswith("argument") and default is None):
        thing = option(name, None)
    else:
        thing = option(name, default or NONE)
    return Record({name: thing}, kind="click option")


@methods("click option")
def _apply_option(machine: Machine, declared: Thing, name: str, site: Site) -> Thing:
    command = site.get(0) or UNKNOWN
    if isinstance(command, Function) and isinstance(declared, Record):
        # One of several flags for a name gives way to the one that is the default.
        weak = {} if declared.complete else command.options
        command.options.update(declared.fields | weak)
    return command


@methods("click context")
def _context_method(machine: Machine, context: Thing, name: str, site: Site) -> Thing:
    if name in ("exit", "abort", "fail"):
        machine.end("leave")
    if name in ("invoke", "forward") and site.arguments:
        return call(machine, site.arguments[0], Site(site.node, (), site.keywords, partial=True))
    return machine.command_context.fields["obj"] if name == "ensure_object" else UNKNOWN


@methods("subcommand")
def _add_subcommand(machine: Machine, registrar: Thing, name: str, site: Site) -> Thing:
    command = site.get(0) or UNKNOWN
    group = registrar.fields["group"] if isinstance(registrar, Record) else None
    if isinstance(command, Function) and isinstance(group, Function):
        group.commands.append(command)
    elif isinstance(group, Record):
        group.fields[f"#{len(group.fields)}"] = command
    return command


@function("getopt.{getopt,gnu_getopt}")
def _getopt(machine: Machine, callee: Outside, site: Site) -> Thing:
    return Items((Items((Items((option("option", None), option("value", None))),)), arguments()))


@function("docopt.docopt")
def _docopt(machine: Machine, callee: Outside, site: Site) -> Thing:
    return Record(kind="usage", complete=False)


@fields("usage")
def _usage_field(machine: Machine, given: Record, name: str) -> Thing:
    return undeclared_option(name.lstrip("-")) if name.startswith("-") else option(name, None)


@function("typer.Typer cyclopts.App")
def _typer(machine: Machine, callee: Outside, site: Site) -> Thing:
    return Record(kind="typer")


@methods("typer")
def _typer_method(machine: Machine, app: Thing, name: str, site: Site) -> Thing:
    registrar = Record({"group": app}, kind="subcommand")
    if name == "add_typer":
        return _add_subcommand(machine, registrar, name, site) or UNKNOWN
    if name != "__call__":
        return registrar
    if isinstance(app, Record):
        commands, app.fields = app.fields, {}  # an app that holds itself is run once
        for command in commands.values():
            run_command(machine, command, site)
    return NONE


@function("typer.{Option,Argument}")
def _typer_option(machine: Machine, callee: Outside, site: Site) -> Thing:
    default = site.get(0, "default")
    is_flag = isinstance(default, Datum) and isinstance(default.default, bool)
    if "prompt" in site.keywords:
        return AGREEMENT if is_flag else ANSWER
    needed = default is None or (isinstance(default, Datum) and default.default is Ellipsis)
    name = _destination(_spellings(site._replace(arguments=site.arguments[1:]))) or "option"
    return option(name, None if needed else default, flag=is_flag)


@function("typer.run fire.Fire absl.app.run tyro.cli argh.dispatch_command defopt.run clize.run")
def _run(machine: Machine, callee: Outside, site: Site) -> Thing:
    target = site.get(0) or Record(dict(machine.frame.scope.fields))
    if isinstance(target, Class):
        instance = call(machine, target, site.passing())
        public = [name for name, held in target.fields.items() if isinstance(held, Function)]
        commands = [member(machine, instance, name, site.node) for name in public if name[0] != "_"]
        if not commands:
            return instance
    else:
        commands = list(target.fields.values()) if isinstance(target, Record) else [target]
    for command in filter(is_callable, commands):
        run_command(machine, command, site)
    return NONE


def run_command(machine: Machine, command: Thing, site: Site) -> None:
    given: dict[str, Thing] = {}
    if isinstance(command, Function):
        for name, default in parameters_of(command).items():
            if isinstance(default, ast.Constant):
                given[name] = option(name, constant(default.value))
    call_back(machine, command, Site(site.node, (), given, partial=True))


@function("cleo.commands.command.Command().option cleo.Command().option")
def _cleo_option(machine: Machine, callee: Outside, site: Site) -> Thing:
    return undeclared_option(literal(site.get(0)) or "option")


VALUES["absl.flags.FLAGS"] = lambda machine: machine.flags


@function("absl.flags.DEFINE_{bool,boolean,string,integer,float,enum,list}")
def _define_flag(machine: Machine, callee: Outside, site: Site) -> Thing:
    name = literal(site.get(0, "name")) or ""
    machine.flags.fields[name] = option(name, site.get(1, "default") or NONE)
    return Record({"value": machine.flags.fields[name]}, "options", complete=False)
