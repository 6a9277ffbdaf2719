"""The built-in functions of both languages."""

from guards.readers.program.calls import call, record_call
from guards.readers.program.conditions import truth_of
from guards.readers.program.imports import require
from guards.readers.program.library import VALUES, Site, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.members import elements, member
from guards.readers.program.operators import up_to
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    UNSURE,
    Bound,
    Datum,
    Function,
    Inherited,
    Items,
    Outside,
    Record,
    Thing,
    as_value,
    constant,
    either,
    literal,
    verdict,
)

VALUES["undefined"] = lambda machine: NONE


@function(
    "print pprint pprint.pprint isinstance issubclass hasattr callable type id hash min max"
    " sum abs round all repr console.{log,error,warn,info,debug,table} time.{time,sleep}"
    " logging.{debug,info,warning,error,exception} logger.{debug,info,warning,error,exception}"
    " logging.getLogger().{debug,info,warning,error,exception} click.{echo,secho} typer.echo"
    " Math.{min,max,floor,ceil,round,abs,random} Array.isArray Date.now"
)
def _harmless(machine: Machine, callee: Outside, site: Site) -> Thing:
    return UNKNOWN


@function(
    "sys.exit exit quit os.{_exit,abort} process.{exit,abort} Deno.exit ctx.{exit,abort,fail}"
)
def _exit(machine: Machine, callee: Outside, site: Site) -> Thing:
    machine.end("leave")
    return NONE


@function(
    "list tuple set frozenset sorted reversed iter copy.{copy,deepcopy} Array.from Set"
    " Object.freeze structuredClone tqdm tqdm.{tqdm,auto.tqdm,asyncio.tqdm} rich.progress.track"
    " Promise.{all,resolve,allSettled} util.promisify contextlib.closing asyncio.{run,wait_for}"
    " asyncio.{create_task,ensure_future} itertools.{islice,cycle}"
)
def _same(machine: Machine, callee: Outside, site: Site) -> Thing:
    given = site.get(0) or Items(())
    if isinstance(given, Record) and callee.name in ("list", "tuple", "set", "sorted"):
        return given if given.kind == "arguments" else Items(tuple(elements(machine, given)))
    if callee.name == "Array.from" and (mapper := site.get(1)):
        return Items((call(machine, mapper, site.passing()),))
    return given


@function("range")
def _range(machine: Machine, callee: Outside, site: Site) -> Thing:
    return up_to(site.arguments[0], UNKNOWN) if len(site.arguments) == 1 else UNKNOWN


@function("any")
def _any(machine: Machine, callee: Outside, site: Site) -> Thing:
    truth = truth_of(either(elements(machine, site.get(0) or UNKNOWN)[:100]))
    return verdict(truth) if truth.switch else UNKNOWN


@function("enum.auto")
def _enumeration_member(machine: Machine, callee: Outside, site: Site) -> Thing:
    return constant(f"member {machine.clock}")


@function("typing.cast")
def _cast(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    return site.get(1)


@function("bool Boolean")
def _boolean(machine: Machine, callee: Outside, site: Site) -> Thing:
    return verdict(truth_of(site.get(0) or NONE))


@function("int float Number parseInt parseFloat distutils.util.strtobool")
def _number(machine: Machine, callee: Outside, site: Site) -> Thing:
    given = site.get(0)
    if not isinstance(given, Datum):
        return UNKNOWN
    text = literal(given)
    if text is None:
        return given
    words = {"true": 1, "yes": 1, "false": 0, "no": 0, "": 0}
    number = int(text) if text.isdecimal() and len(text) < 19 else words.get(text.lower(), UNSURE)
    return given._replace(default=number)


@function("len")
def _length(machine: Machine, callee: Outside, site: Site) -> Thing:
    whole = site.get(0)
    is_arguments = isinstance(whole, Record) and whole.kind == "arguments"
    return member(machine, whole, "length", site.node) if whole and is_arguments else UNKNOWN


@function("enumerate")
def _enumerate(machine: Machine, callee: Outside, site: Site) -> Thing:
    things = elements(machine, site.get(0) or UNKNOWN)
    return Items(tuple(Items((UNKNOWN, thing)) for thing in things))


@function("zip")
def _zip(machine: Machine, callee: Outside, site: Site) -> Thing:
    rows = [elements(machine, thing) for thing in site.arguments]
    count = max(map(len, rows), default=0)
    return Items(tuple(Items(tuple(row[at % len(row)] for row in rows)) for at in range(count)))


@function("dict types.SimpleNamespace argparse.Namespace Object.assign")
def _dictionary(machine: Machine, callee: Outside, site: Site) -> Thing:
    made = Record(complete=callee.name != "Object.assign")
    for given in site.arguments:
        made.fields.update(given.fields if isinstance(given, Record) else {})
        made.complete = made.complete and isinstance(given, Record) and given.complete
    made.fields.update(site.keywords)
    if callee.name == "Object.assign" and isinstance(target := site.get(0), Record):
        for name, thing in made.fields.items():
            machine.write(target, name, thing)
        target.complete = False
        return target
    return made


@function("vars dataclasses.asdict")
def _variables(machine: Machine, callee: Outside, site: Site) -> Thing:
    given = site.get(0)
    return Record(dict(given.fields), complete=False) if isinstance(given, Record) else UNKNOWN


@function("dataclasses.field pydantic.Field attrs.field attr.ib")
def _field(machine: Machine, callee: Outside, site: Site) -> Thing:
    factory = site.get(None, "default_factory", "factory")
    return site.get(0, "default") or (
        call(machine, factory, site.passing()) if factory else UNKNOWN
    )


@function("getattr")
def _getattr(machine: Machine, callee: Outside, site: Site) -> Thing:
    owner, name = site.get(0), literal(site.get(1))
    if owner is None or name is None:
        return UNKNOWN
    if isinstance(owner, Record) and owner.kind == "options" and name not in owner.fields:
        return site.get(2) or UNKNOWN
    return member(machine, owner, name, site.node)


@function("super")
def _super(machine: Machine, callee: Outside, site: Site) -> Thing:
    for frame in reversed(machine.frames):
        method = frame.function
        if method and method.owner and method.node.args.args:
            instance = frame.scope.fields.get(method.node.args.args[0].arg, UNKNOWN)
            return Inherited(instance, method.owner)
    return Outside("super()")


@function("require import __import__ importlib.import_module")
def _import(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    name = literal(site.get(0))
    return None if name is None else require(machine, name, site.node)


@function("module.createRequire")
def _create_require(machine: Machine, callee: Outside, site: Site) -> Thing:
    return Outside("require")


@function("functools.{partial,partialmethod}")
def _partial(machine: Machine, callee: Outside, site: Site) -> Thing:
    return Bound(site.get(0) or UNKNOWN, site.arguments[1:], site.keywords)


@function(
    "functools.{wraps(),cache,lru_cache(),update_wrapper} staticmethod tenacity.retry()"
    " backoff.on_exception() contextlib.contextmanager"
)
def _decorated(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    return site.get(0)


@function("guards.{dry_by_default,dry_by_default()}")
def _dry_by_default(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    guarded = site.get(0)
    if not isinstance(guarded, Function):
        return None
    decorators = [*guarded.decorators, callee]
    return Function(
        guarded.node, guarded.scope, guarded.owner, decorators, guarded.options, guarded.commands
    )


@methods("function")
def _function_method(machine: Machine, owner: Thing, name: str, site: Site) -> Thing | None:
    if name == "bind":
        return Bound(owner, site.arguments[1:])
    if name in ("call", "apply"):
        return call(machine, owner, site.passing(*site.arguments[1:] * (name == "call")))
    if not isinstance(owner, Function):
        return None
    if name in ("command", "group"):
        return Record({"group": owner}, kind="subcommand")
    if name == "add_command" and isinstance(command := site.get(0), Function):
        owner.commands.append(command)
        return NONE
    if name in ("main", "local", "invoke", "callback"):
        return call(machine, owner, site.passing())
    if owner.decorators:  # as in Modal's `train.remote()`
        decorator = owner.decorators[-1]
        return record_call(machine, decorator._replace(name=f"{decorator.name}.{name}"), site)
    return None


@function("setattr")
def _setattr(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    owner, name, thing = site.get(0), literal(site.get(1)), site.get(2)
    if isinstance(owner, Record) and thing is not None:
        owner.complete = False
        machine.write(owner, name or "#", thing)
        return NONE
    if isinstance(owner, Outside) and thing is not None:
        named = site._replace(arguments=(constant(owner.name), constant(name), thing))
        return record_call(machine, callee, named) if as_value(thing).parts else NONE
    return NONE
