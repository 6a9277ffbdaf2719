"""pytest and unittest."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from guards.core.document import Document, Span
from guards.readers.program.source import Source
from guards.weakening.paths import is_collected
from guards.weakening.suites import Case, Routine, Skip, Suite
from guards.weakening.suites.python_assertions import assertions_in, last_name, words_in

Function = ast.FunctionDef | ast.AsyncFunctionDef
_ALWAYS = ("skip", "xfail", "expectedFailure")
_SOMETIMES = r"(?i)skip_?(?:if|unless|on|when|without)|xfail_"
_SKIPPING_CALL = r"(?:(?:pytest|unittest|self|cls)\.)?(?:skip|xfail|importorskip|[sS]kipTest)"
_PARAMETRISERS = ("parametrize", "expand", "parameterized", "parameters")


def read(document: Document) -> Suite:
    source = parsed(document)
    module = _Module(source)
    routines = list(module.routines(source.body, (), [], is_collected(document.path)))
    return Suite(routines, lambda: words_in(source.body))


def parsed(document: Document) -> Source:
    source = Source(document, "python")
    try:
        with warnings.catch_warnings(action="ignore"):
            source.body = ast.parse(source.data.decode()).body
    except (SyntaxError, ValueError, MemoryError):
        # Slow to import, but reads the syntax of other Python versions and names what it cannot.
        from guards.readers.program.python import parse

        parse(source)
    return source


def assigned_in(body: list[ast.stmt]) -> dict[str, ast.expr]:
    values = {}
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value is not None:
                    values[name] = value
    return values


class _Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.constants = assigned_in(source.body)
        classes = (node for node in source.body if isinstance(node, ast.ClassDef))
        self.bases = {last_name(base) for node in classes for base in node.bases}

    def routines(
        self, body: list[ast.stmt], scope: tuple[str, ...], skips: list[Skip], collected: bool
    ) -> Iterator[Routine]:
        skips = [*skips, *self._shared_skips(body)]
        # Of two definitions with one name, only the later runs.
        latest = {node.name: node for node in body if isinstance(node, Function | ast.ClassDef)}
        for node in body:
            if isinstance(node, Function):
                yield self._routine(node, scope, skips, collected and latest[node.name] is node)
            elif isinstance(node, ast.ClassDef):
                runs = collected and latest[node.name] is node and self._holds_tests(node)
                inherited = [*skips, *self._marks(node.decorator_list)]
                yield from self.routines(node.body, (*scope, node.name), inherited, runs)
            elif isinstance(node, ast.If | ast.Try | ast.With):
                for block in (node.body, getattr(node, "orelse", [])):
                    yield from self.routines(block, scope, skips, collected)

    def _holds_tests(self, node: ast.ClassDef) -> bool:
        is_named = re.search(r"^Test|Mixin|Base", node.name) is not None
        has_base = any(last_name(base) != "object" for base in node.bases)
        return is_named or has_base or node.name in self.bases

    def _routine(
        self, node: Function, scope: tuple[str, ...], skips: list[Skip], collected: bool
    ) -> Routine:
        is_fixture = any(last_name(mark) == "fixture" for mark in node.decorator_list)
        is_test = collected and node.name.startswith("test") and not is_fixture
        body = node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body
        own = self.source.span(node)
        start = self.source.span(node.decorator_list[0]).start if node.decorator_list else own.start
        heading = Span(own.start, self.source.text.find("(", own.start, own.end))
        routine = Routine(
            self.source.document, node.name, scope, Span(start, own.end), heading, is_test
        )
        tables = list(self._tables(node))
        routine.read_words = lambda: words_in([*body, *node.decorator_list, *tables], shared=True)
        routine.cases = [self._case(row) for table in tables for row in table.elts]
        routine.read_assertions = lambda: assertions_in(body, self.source)
        routine.skips = [*skips, *self._marks(node.decorator_list), *self._calls(body)]
        match body:
            case [ast.Return(None | ast.Constant()) as early, _, *_]:
                routine.skips.append(Skip(self.source.span(early)))
            case [ast.If(_, [ast.Return(None) as early], []), _, *_]:
                routine.skips.append(Skip(self.source.span(early), conditional=True))
        return routine

    def _tables(self, node: Function) -> Iterator[ast.List | ast.Tuple]:
        for mark in node.decorator_list:
            if isinstance(mark, ast.Call) and last_name(mark) in _PARAMETRISERS:
                named = [keyword.value for keyword in mark.keywords if keyword.arg == "argvalues"]
                for table in map(self._resolved, named or mark.args[:2][-1:]):
                    if isinstance(table, ast.List | ast.Tuple) and not any(
                        isinstance(row, ast.Starred) for row in table.elts
                    ):
                        yield table

    def _case(self, row: ast.expr) -> Case:
        if isinstance(row, ast.Call) and last_name(row) == "param":
            marks = self._marks(each.value for each in row.keywords if each.arg == "marks")
            return Case(tuple(words_in(row.args)), next(marks, None))
        return Case(tuple(words_in([row])))

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self.constants.get(node.id, node) if isinstance(node, ast.Name) else node

    def _shared_skips(self, body: list[ast.stmt]) -> Iterator[Skip]:
        values = assigned_in(body)
        if "pytestmark" in values:
            yield from self._marks([values["pytestmark"]])
        if isinstance(switch := values.get("__test__"), ast.Constant) and not switch.value:
            yield Skip(self.source.span(switch))
        yield from self._calls(body)
        for node in body:
            if isinstance(node, Function) and re.match(r"set_?[uU]p", node.name):
                yield from self._calls(node.body)

    def _marks(self, marks: Iterable[ast.expr]) -> Iterator[Skip]:
        for written in marks:
            for each in written.elts if isinstance(written, ast.List | ast.Tuple) else [written]:
                mark = self._resolved(each)
                name = last_name(mark)
                first = mark.args[0] if isinstance(mark, ast.Call) and mark.args else None
                if name in _ALWAYS:
                    has_condition = name == "xfail" and not isinstance(first, ast.Constant | None)
                    yield Skip(self.source.span(each), has_condition)
                elif re.match(_SOMETIMES, name):
                    fixed = first.value if isinstance(first, ast.Constant) else None
                    yield Skip(self.source.span(each), fixed is not ("nless" not in name))

    def _calls(self, body: list[ast.stmt], conditional: bool = False) -> Iterator[Skip]:
        for node in body:
            match node:
                case ast.Expr(call) | ast.Assign(_, call) | ast.Raise(call) if call is not None:
                    callee = call.func if isinstance(call, ast.Call) else call
                    name = last_name(callee)
                    is_likely = "skip" in name.lower() or name == "xfail"
                    if is_likely and re.fullmatch(_SKIPPING_CALL, ast.unparse(callee)):
                        yield Skip(self.source.span(node), conditional or name == "importorskip")
                case ast.If() | ast.For() | ast.While():
                    yield from self._calls([*node.body, *node.orelse], True)
                case ast.With() | ast.AsyncWith():
                    yield from self._calls(node.body, conditional)
                case ast.Try():
                    yield from self._calls(node.body, conditional)
                    for handler in node.handlers:
                        yield from self._calls(handler.body, True)
