"""Environment variables and the raw command line."""

from guards.readers.program.conditions import contains, variable
from guards.readers.program.library import VALUES, Site, fields, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.models.containers import visit
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    UNSURE,
    Datum,
    Outside,
    Record,
    Thing,
    constant,
    is_callable,
    literal,
    mystery,
    verdict,
)
from guards.readers.values import Origin, unknown


def arguments(leading: int = 0) -> Record:
    """The command line. `leading` counts the interpreter and the script at its start."""
    count = Datum(unknown("argument count", Origin.INPUT), leading, wanted=True)
    return Record({"length": count}, kind="arguments", complete=False)


for _name in ("os.environ", "process.env", "Bun.env", "Deno.env"):
    VALUES[_name] = lambda machine: machine.environment
VALUES["sys.argv"] = lambda machine: arguments(1)
VALUES["process.argv"] = VALUES["Bun.argv"] = lambda machine: arguments(2)
VALUES["Deno.args"] = lambda machine: arguments()
VALUES["sys.executable"] = lambda machine: constant("python")
VALUES["process.execPath"] = lambda machine: constant("node")


@function("os.getenv decouple.config")
def _getenv(machine: Machine, callee: Outside, site: Site) -> Thing:
    name = literal(site.get(0, "key"))
    if name is None:
        return mystery("variable", Origin.INPUT)
    return variable(machine.environment, name, site.get(1, "default") or NONE)


@fields("environment")
def _variable(machine: Machine, environment: Record, name: str) -> Thing:
    found = variable(environment, name)
    if isinstance(found, Datum) and not machine.in_javascript:
        return found._replace(default=UNSURE, wanted=False)  # Python goes on only if it is set
    return found


@methods("environment")
def _environment_method(machine: Machine, owner: Thing, name: str, site: Site) -> Thing:
    if name == "copy":
        return Record(dict(machine.environment.fields), complete=False)
    if name not in ("get", "pop", "setdefault"):
        return UNKNOWN
    found = _getenv(machine, Outside(name), site) or UNKNOWN
    if name == "setdefault" and (key := literal(site.get(0))):
        machine.write(machine.environment, key, site.get(1) or found)
    return found


@fields("arguments")
def _argument(machine: Machine, owner: Record, position: str) -> Thing:
    count = owner.fields["length"]
    if (
        isinstance(count, Datum)
        and position.isdecimal()
        and int(position) < int(str(count.default))
    ):
        return mystery("the script")
    # In JavaScript a missing argument is `undefined`; in Python it stops the script.
    default = None if machine.in_javascript else UNSURE
    return Datum(
        unknown(f"argv[{position}]", Origin.INPUT), default, "argv", wanted=default is None
    )


@methods("arguments")
def _arguments_method(machine: Machine, owner: Thing, name: str, site: Site) -> Thing:
    first = site.get(0)
    if name in ("includes", "has", "count") and first:
        return verdict(contains(owner, first))
    if name == "indexOf" and (flag := literal(first)):
        return constant(-1, flag)
    if name in ("some", "find", "forEach") and first and is_callable(first):
        return visit(machine, owner, name, site)
    if name in ("shift", "pop", "at", "join"):
        return mystery("argument", Origin.INPUT)
    return arguments() if name in ("slice", "splice", "filter", "map", "copy") else UNKNOWN
