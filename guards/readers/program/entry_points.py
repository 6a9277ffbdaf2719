"""Functions that a runner calls by name, so that the file is a script with no main block."""

from guards.readers.program.calls import call_back, inherited, lineage
from guards.readers.program.library import Site
from guards.readers.program.machine import Machine
from guards.readers.program.models.python_options import run_command
from guards.readers.program.things import Class, Function, Outside, Record, Thing

# How the names of their decorators end. `spend.uses` knows such files by their words.
_DECORATORS = (
    *(
        name + called
        for name in ("invoke.task", "invoke.tasks.task", "fabric.task", "nox.session")
        for called in ("", "()")
    ),
    *("local_entrypoint()", ".cli.command()", "AppGroup().command()"),
    *("djclick.command()", "djclick.group()"),
)
_HANDLERS = ("handle", "handle_label", "handle_app_config")


def run_entry_points(machine: Machine) -> None:
    after = machine.flow
    for function, flow in list(machine.defined):
        if function.decorated(*_DECORATORS):
            machine.flow = flow  # a runner imports the file, so its main block ends nothing
            run_command(machine, function, Site(function.node))
    machine.flow = after
    for name, held in list(machine.frame.scope.fields.items()):
        if isinstance(held, Class) and _is_a_command(machine, name, held):
            _handle(machine, held)


def _is_a_command(machine: Machine, name: str, made: Class) -> bool:
    """Django's is known by its name and place, whatever its base. cleo's is known by its base."""
    bases = [base.name for base in lineage(made) if isinstance(base, Outside)]
    is_in_place = "management/commands/" in machine.main.document.path
    if name == "Command" and (is_in_place or any(base.startswith("django") for base in bases)):
        return True
    return any(base.startswith("cleo.") for base in bases) and "name" in made.fields


def _handle(machine: Machine, command: Class) -> None:
    instance = Record(kind="instance", complete=False, made_by=command)
    parser = Record(kind="argparse")
    # A method that is inherited from another file is reported at the command's own first one.
    own = (each for each, _ in machine.defined if each.owner is command)
    place = next(own, None)
    node = machine.main.body[-1] if place is None else place.node

    def run(name: str, options: dict[str, Thing], *arguments: Thing) -> None:
        if isinstance(method := inherited(command, name), Function):
            call_back(machine, method, Site(node, (instance, *arguments), options, partial=True))

    run("__init__", {})
    run("add_arguments", {}, parser)
    for name in _HANDLERS:
        run(name, parser.fields)
