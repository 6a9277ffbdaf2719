"""Go's `testing`, and testify."""

import re
from collections.abc import Iterator

from guards.core.document import Document, Span
from guards.weakening.suites import LITERAL, Assertion, Case, Routine, Skip, Strength, Suite
from guards.weakening.suites.tokens import EQUALS, Tokens, is_literal, scan

_COMMENTS = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_STRINGS = r"""`[^`]*`?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_FAILURES = ("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
_SKIPS = ("Skip", "Skipf", "SkipNow")
_LOOSE = ("NotNil", "NotEmpty", "NotZero")
_SUITE_METHODS = (*_LOOSE, "Equal", "NotEqual", "True", "False", "Nil", "NoError", "Error", "Len")


def read(document: Document) -> Suite:
    tokens = scan(document, _COMMENTS, _STRINGS)
    reader = _Reader(tokens)
    header = document.text[: tokens.spans[0].start] if tokens.spans else ""
    skips = [
        Skip(Span(*tag.span()), conditional=tag[1].strip() != "ignore")
        for tag in re.finditer(r"(?m)^//(?:go:| \+)build (.*)", header)
    ][:1]
    for index in tokens.level(tokens.whole):
        if tokens[index] == "func" and tokens.starts_line(index):
            reader.function(index, skips)
    return Suite(reader.routines, lambda: tokens.words(tokens.whole))


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.routines: list[Routine] = []
        self.handles = {"t"} | {
            tokens[index - 1 - (tokens[index - 1] == "*")]
            for index in tokens.whole
            if tokens[index] == "testing" and tokens[index + 2] in ("T", "TB", "F")
        }

    def function(self, start: int, skips: list[Skip]) -> None:
        tokens = self.tokens
        is_method = tokens[start + 1] == "("
        at = tokens.after(start + 1) if is_method else start + 1
        body = tokens.find(("{",), at)
        if tokens[body] != "{":
            return
        name = tokens[at]
        is_test = name != "TestMain" and re.match(r"(?:Test|Fuzz)(?![a-z])", name) is not None
        scope = (tokens[at - 2],) if is_method else ()
        span = tokens.span(start, tokens.after(body) - 1)
        routine = Routine(tokens.document, name, scope, span, tokens.span(start, at), is_test)
        self._fill(routine, body, skips, tokens[start + 2] if is_method else "")

    def _fill(self, routine: Routine, body: int, skips: list[Skip], receiver: str) -> None:
        tokens = self.tokens
        self.routines.append(routine)
        routine.skips = list(skips)
        if tokens[body + 1] == "return" and len(tokens.inside(body)) > 1:
            routine.skips.append(Skip(tokens.span(body + 1, body + 1)))
        messages: set[int] = set()
        for index, condition in self._walk(routine, body, None, receiver):
            owner = tokens[index - 2] if tokens[index - 1] == "." else ""
            span = tokens.span(index - 2 * owner.isidentifier(), tokens.after(index + 1) - 1)
            is_handle = owner in self.handles or (owner == ")" and tokens[index - 4] == "T")
            if tokens[index] in _SKIPS and is_handle:
                routine.skips.append(Skip(span, condition is not None))
            elif tokens[index] in _FAILURES and is_handle:
                messages.update(tokens.inside(index + 1))
                about = condition or tokens.inside(index + 1)
                routine.assertions.append(self._assertion(span, about, self._negated(about)))
            elif assertion := self._library_call(index, span, owner, receiver):
                routine.assertions.append(assertion)
        code = [index for index in tokens.inside(body) if index not in messages]
        routine.read_words = lambda: tokens.words(code, shared=True)

    def _walk(
        self, routine: Routine, block: int, condition: range | None, receiver: str
    ) -> Iterator[tuple[int, range | None]]:
        """Each call with the condition that it stands under. Named subtests become routines."""
        tokens = self.tokens
        opening: int | None = None
        for index in tokens.level(tokens.reachable(block)):
            text = tokens[index]
            if text in ("if", "case"):
                opening = index + 1
            elif text == ":" and opening is not None:
                condition, opening = range(opening, index), None
            elif text == "{" and self._is_table(index):
                routine.cases += [Case(tuple(tokens.words(row))) for row in tokens.items(index)]
            elif text == "{" and opening is not None:
                yield from self._walk(routine, index, range(opening, index), receiver)
                opening = opening if tokens[tokens.after(index)] in (";", ")") else None
            elif text in ("(", "{") and not self._subtest(routine, index, receiver):
                if text == "(" and tokens[index - 1].isidentifier():
                    yield index - 1, condition
                yield from self._walk(routine, index, condition, receiver)

    def _is_table(self, opener: int) -> bool:
        """`[]struct{...}{`, or a slice or map of a named type, whose rows are in braces."""
        tokens = self.tokens
        has_rows = tokens[opener + 1] == "{" or tokens[opener + 3] == "{"
        if tokens[opener - 1] == "}":
            return has_rows and tokens[tokens.partner.get(opener - 1, 0) - 1] == "struct"
        is_cases = re.search(r"(?i)case|test", tokens[opener - 1]) is not None
        return has_rows and is_cases and tokens[opener - 2] == "]"

    def _subtest(self, parent: Routine, opener: int, receiver: str) -> bool:
        tokens = self.tokens
        if tokens[opener - 1] != "Run" or not is_literal(tokens[opener + 1]):
            return False
        body = tokens.find(("{",), opener + 1)
        if tokens[opener + 3] != "func" or tokens[body] != "{":
            return False
        name, scope = tokens[opener + 1][1:], (*parent.scope, parent.name)
        span = tokens.span(opener - 3, tokens.after(opener) - 1)
        heading = tokens.span(opener - 3, opener + 1)
        routine = Routine(tokens.document, name, scope, span, heading, parent.is_test)
        self._fill(routine, body, parent.skips, receiver)
        return True

    def _library_call(self, index: int, span: Span, owner: str, receiver: str) -> Assertion | None:
        tokens = self.tokens
        name, arguments = tokens[index], tokens.items(index + 1)
        takes_handle = bool(arguments) and tokens[arguments[0].start] in self.handles
        on_suite = bool(receiver) and owner == receiver and name in _SUITE_METHODS
        chained = owner == ")" and tokens[index - 4] in ("Require", "Assert")
        about = tokens.inside(index + 1)
        if not (owner in ("assert", "require") or on_suite or chained):
            if takes_handle and len(arguments[0]) == 1 and name != "func":
                return self._assertion(span, about, Strength.OPAQUE)._replace(callee=name)
            return None
        values, strength = arguments[takes_handle:], Strength.PLAIN
        if name == "New":
            return None
        if name in _LOOSE:
            strength = Strength.LOOSE
        elif name == "True" and values:
            strength = tokens.truth(values[0])
        elif name.startswith("Equal") and len(values) > 1:
            strength = tokens.equality(values[0], values[1])
        return self._assertion(span, about, strength)

    def _assertion(self, span: Span, about: range, strength: Strength) -> Assertion:
        words = self.tokens.words(about)
        # A check of `err` goes when the function stops returning an `error`.
        is_error_check = "err" in self.tokens.spelled(about)
        return Assertion(span, frozenset(words + ["error"] * is_error_check), strength)

    def _negated(self, failing: range) -> Strength:
        spelled = self.tokens.spelled(failing)
        if spelled[:1] == ["false"] or spelled[-2:] == ["&&", "false"]:
            return Strength.VOID
        if "err" in spelled:
            return Strength.PLAIN
        if "!=" in spelled:
            at = failing.start + spelled.index("!=")
            return self.tokens.equality(range(failing.start, at), range(at + 1, failing.stop))
        if spelled[-2:-1] == [EQUALS] and spelled[-1] in ("nil", f"{LITERAL}0", LITERAL):
            return Strength.LOOSE
        return Strength.EXACT if {"DeepEqual", "Equal"} & {*spelled} else Strength.PLAIN
