"""Imports. Libraries stay outside; the repository's own files are run, if that is asked for."""

import ast
import posixpath

from guards.readers.program.library import fields
from guards.readers.program.machine import Frame, Machine
from guards.readers.program.members import member, outside
from guards.readers.program.modules import find_module, load_source
from guards.readers.program.paths import in_project
from guards.readers.program.source import Placed, Source
from guards.readers.program.things import (
    Outside,
    Record,
    Scope,
    Thing,
    constant,
    likeliest,
    literal,
    string,
)
from guards.readers.values import join

MAX_MODULES = 150
_SAME_LIBRARY = {
    "fs-extra": "fs",
    "graceful-fs": "fs",
    "path/posix": "path",
    "posixpath": "os.path",
}


def start_module(source: Source, scope: Scope, *, is_main: bool) -> None:
    path = source.document.path
    scope.fields["__name__"] = constant("__main__" if is_main else path)
    file, folder = in_project(path), in_project(posixpath.dirname(path))
    if source.script is not None:
        return
    if source.language == "python":
        scope.fields["__file__"] = string(file)
        return
    folder = join([*folder.parts[:-1], str(folder.parts[-1]).rstrip("/")])
    places: dict[str, Thing] = {"filename": string(file), "dirname": string(folder)}
    meta = places | {"url": string(file), "dir": string(folder), "path": string(file)}
    exports = Record(complete=False)
    scope.fields.update({f"__{name}": place for name, place in places.items()})
    scope.fields["import.meta"] = Record(meta, complete=False)
    scope.fields["exports"] = exports
    scope.fields["module"] = Record({"exports": exports}, complete=False)


def import_modules(machine: Machine, node: ast.Import) -> None:
    for alias in node.names:
        imported = alias.name if alias.asname else alias.name.partition(".")[0]
        machine.write(machine.frame.scope, alias.asname or imported, _reference(machine, imported))


def import_from(machine: Machine, node: ast.ImportFrom) -> None:
    """JavaScript's imports come here too, with "default" and "" (the whole module) as names."""
    specifier = "." * node.level + (node.module or "")
    for alias in node.names:
        if alias.name != "*":
            reference = _reference(machine, specifier, alias.name)
            machine.write(machine.frame.scope, alias.asname or alias.name, reference)
        elif isinstance(module := settle(machine, _reference(machine, specifier), node), Record):
            for name, thing in list(module.fields.items()):
                if not name.startswith("_") and name not in machine.frame.scope.fields:
                    machine.write(machine.frame.scope, name, thing)
        elif not machine.in_javascript:
            machine.starred.append(specifier)


def require(machine: Machine, specifier: str, node: Placed) -> Thing:
    module = settle(machine, _reference(machine, specifier), node)
    return _commonjs_exports(module) or module


def _reference(machine: Machine, specifier: str, name: str = "") -> Thing:
    if machine.follow_imports and specifier != "guards":
        key = (machine.source.document.path, specifier)
        if key not in machine.found:
            machine.found[key] = find_module(machine.source, specifier)
        if (path := machine.found[key]) is not None:
            return Record({"path": constant(path), "name": constant(name)}, kind="import")
    if machine.in_javascript:
        library = specifier.removeprefix("node:").removeprefix("npm:").removeprefix("jsr:")
        specifier = _SAME_LIBRARY.get(library, library).replace("/promises", ".promises")
        name = "" if name == "default" else name
    specifier = _SAME_LIBRARY.get(specifier, specifier).lstrip("./")
    return outside(machine, ".".join(filter(None, (specifier, name))))


def settle(machine: Machine, thing: Thing, node: Placed) -> Thing:
    """What an import from the repository stands for. Its file is run when it is first used."""
    for _ in range(10):  # re-exports
        if not isinstance(thing, Record) or thing.kind != "import":
            return thing
        path, name = (literal(thing.fields[key]) or "" for key in ("path", "name"))
        module = _load(machine, path, node)
        exports = _commonjs_exports(module)
        if not name:
            return module
        if exports is not None and name not in module.fields:
            return exports if name == "default" else member(machine, exports, name, node)
        thing = member(machine, module, name, node)
        if (
            isinstance(thing, Record)
            and thing.kind == "import"
            and thing.fields["path"] == constant(path)
        ):
            thing = _submodule(machine, module, name) or Outside(name)  # `from . import name`
    return Outside("import")


def _commonjs_exports(module: Thing) -> Thing | None:
    holder = module.fields.get("module") if isinstance(module, Record) else None
    exports = holder.fields.get("exports") if isinstance(holder, Record) else None
    if exports is None or (isinstance(table := likeliest(exports), Record) and not table.fields):
        return None
    return exports


def _load(machine: Machine, path: str, node: Placed) -> Record:
    if path in machine.modules:
        return machine.modules[path]
    module = machine.modules[path] = Record({"__path__": constant(path)}, "module", complete=False)
    if len(machine.modules) > MAX_MODULES:
        reason = f"its imports were followed through the first {MAX_MODULES} files only"
        machine.main.document.could_not_read(reason)
    elif source := load_source(machine.main.document, path):
        scope = Scope(source, fields=module.fields, born=machine.clock)
        start_module(source, scope, is_main=False)
        before = machine.flow
        machine.enter(Frame(scope, called_at=node))
        machine.run(source.body)
        machine.leave()
        machine.flow = before if machine.flow.ended else machine.flow
    return module


@fields("module")
def _submodule(machine: Machine, module: Record, name: str) -> Thing | None:
    package = literal(module.fields["__path__"]) or ""
    if not package.endswith("__init__.py"):
        return None
    stem = package.removesuffix("__init__.py") + name
    paths = machine.main.document.neighbour_paths()
    path = f"{stem}.py" if f"{stem}.py" in paths else f"{stem}/__init__.py"
    return Record({"path": constant(path), "name": constant("")}, kind="import")
