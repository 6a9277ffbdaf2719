"""A built-in rule's version: a hash of the syntax of all the code that its verdicts rest on.

Layout, comments, docstrings, annotations and the prose of a rule's page are left out, so a
release that changes only those leaves every repository's calibration fresh.
"""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

import guards
from guards.core.rule import AnyRule

_SOURCE_ROOT = Path(guards.__file__).parent.parent
_INERT_FIELDS = {"annotation", "returns", "ctx", "kind", "type_comment", "type_ignores"}
_PROSE = {"summary", "harm", "remedy", "blind_spots", "refused", "accepted"}


def source_version(rule: AnyRule, root: Path = _SOURCE_ROOT) -> str:
    package = f"guards.{rule.guard}"
    pending = [f"{package}.rules.{rule.name.replace('-', '_')}", package, "guards.core.engine"]
    digests: dict[str, str] = {}
    while pending:
        module = pending.pop()
        if module not in digests and (file := _file_of(module, root)) is not None:
            digests[module], used = _summarise(file.read_bytes(), root)
            pending += used
    return sha256("".join(sorted(digests.values())).encode()).hexdigest()[:12]


def _file_of(module: str, root: Path) -> Path | None:
    """None for the top package too, which holds only the release number."""
    if not module.startswith("guards."):
        return None
    place = root.joinpath(*module.split("."))
    candidates = (place.with_name(f"{place.name}.py"), place / "__init__.py")
    return next((file for file in candidates if file.is_file()), None)


@cache
def _summarise(source: bytes, root: Path) -> tuple[str, list[str]]:
    tree = ast.parse(source)
    code = _spell(tree.body)
    # A module without code adds nothing: a wheel has two that a checkout keeps elsewhere.
    return code and sha256(code.encode()).hexdigest(), list(_modules_used(tree, root))


def _modules_used(tree: ast.AST, root: Path) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module), names):
                yield from (module, *(f"{module}.{alias.name}" for alias in names))
            case ast.Constant(str(name)) if name.startswith("guards.") and name != "guards.":
                # Named in a string: a module imported on demand, or a package of plugins.
                package = name.rstrip(".")
                if all(part.isidentifier() for part in package.split(".")):
                    yield package
                    plugins = root.joinpath(*package.split(".")).glob("*.py")
                    yield from (f"{package}.{file.stem}" for file in plugins)


def _spell(node: object) -> str:
    """Like `ast.dump`, but the same in every Python version."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant(str())):
            return ""
        case ast.Call(ast.Name("Rule"), arguments, keywords):
            return _spell([*arguments, *(each for each in keywords if each.arg not in _PROSE)])
        case ast.JoinedStr(values):
            # Some versions of the parser leave empty strings between the parts.
            return "f" + _spell([part for part in values if getattr(part, "value", None) != ""])
        case ast.Constant(value):
            return ascii(value)
        case ast.AST():
            fields = ((name, _spell(value)) for name, value in ast.iter_fields(node))
            kept = (f"{name}={text}" for name, text in fields if text and name not in _INERT_FIELDS)
            return f"{type(node).__name__}({','.join(kept)})"
        case list():
            return ",".join(filter(None, map(_spell, node)))
        case _:
            return "" if node is None else ascii(node)
