"""jest, vitest, mocha, node:test, ava and Playwright, in JavaScript or TypeScript."""

from collections.abc import Iterator

from guards.core.document import Document, Span
from guards.weakening.paths import is_collected
from guards.weakening.suites import LITERAL, Case, Routine, Skip, Suite
from guards.weakening.suites.javascript_assertions import assertions_in
from guards.weakening.suites.javascript_tokens import Chain, chain_at, tokens_of
from guards.weakening.suites.tokens import ARROW, ASSIGN, Tokens, is_literal

_TESTS = {"it", "test", "specify", "xit", "xtest", "fit"}
_SUITES = {"describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"}
_HOOKS = {"before", "beforeEach", "beforeAll", "after", "afterEach", "afterAll"}
_OPENERS = _TESTS | _SUITES | _HOOKS
_SKIPS = {"skip", "todo", "fixme", "failing", "fails", "fail", "xit", "xtest", "xdescribe"}
_FOCUSES = {"only", "fit", "fdescribe"}
_MODIFIERS = {"each", "for", "concurrent", "serial", "sequential", "parallel", "describe"}
_CONDITIONS = {"skipIf", "runIf"}


def read(document: Document) -> Suite:
    tokens = tokens_of(document)
    reader = _Reader(tokens)
    reader.block(tokens.whole, (), [])
    return Suite(reader.routines, lambda: tokens.words(tokens.whole), tuple(reader.focuses))


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.collected = is_collected(tokens.document.path)
        self.routines: list[Routine] = []
        self.focuses: list[Span] = []
        self.arrays = {
            tokens[index - 2]: index
            for index in tokens.whole
            if tokens[index] == "[" and tokens[index - 1] == ASSIGN
        }

    def block(self, part: range, scope: tuple[str, ...], skips: list[Skip]) -> None:
        tokens, first, index = self.tokens, len(self.routines), part.start
        shared: list[Skip] = []
        while index < part.stop:
            chain = chain_at(tokens, index) if tokens[index] in _OPENERS else None
            if chain and (skip := self._skip_call(chain)):
                shared.append(skip)
            elif chain and chain.names[-1] in _HOOKS and chain.calls:
                hook = self._routine(chain.names[-1], scope, index, chain.stop, chain.last_call)
                shared += hook.skips
            elif chain and self._declares(chain):
                self._declaration(chain, scope, skips)
            elif (body := self._helper_body(index)) is not None:
                self._helper(index, body, scope, skips)
                index = body.stop
                continue
            else:
                chain = None
            index = chain.stop if chain else index + 1
        for routine in self.routines[first:]:
            routine.skips += shared

    def _declares(self, chain: Chain) -> bool:
        known = _SKIPS | _FOCUSES | _MODIFIERS | _CONDITIONS
        return bool(chain.calls) and known.issuperset(chain.names[1:]) and bool(chain.last_call)

    def _declaration(self, chain: Chain, scope: tuple[str, ...], inherited: list[Skip]) -> None:
        tokens, names = self.tokens, set(chain.names)
        arguments = tokens.items(chain.calls[-1])
        title = " ".join(text.removeprefix(LITERAL) for text in tokens.spelled(arguments[0])[:20])
        heading = tokens.span(chain.start, min(arguments[0].stop - 1, arguments[0].start + 20))
        options = self._options(arguments[1:])
        skips = list(inherited)
        if names & _SKIPS or names & _CONDITIONS:
            skips.append(Skip(heading, bool(names & _CONDITIONS)))
        skips += [Skip(heading, options[key] != "true") for key in options.keys() & _SKIPS]
        if names & _FOCUSES or options.get("only") == "true":
            self.focuses.append(heading)
        body = range(arguments[0].stop, chain.stop - 1)
        if names & _SUITES:
            self.block(body, (*scope, title), skips)
            return
        routine = self._routine(title, scope, chain.start, chain.stop, body)
        routine.heading, routine.is_test = heading, self.collected
        routine.skips += skips
        if len(arguments) == 1 and is_literal(tokens[arguments[0].start]):
            routine.skips.append(Skip(heading))  # without a body it is pending
        if names & {"each", "for"}:
            table = chain.calls[0] + 1
            table = self.arrays.get(tokens[table], table)
            routine.words |= frozenset(tokens.words(range(table, tokens.after(table))))
            routine.words |= frozenset(tokens.words(range(chain.start, chain.calls[-1])))
            if tokens[table] == "[" and "..." not in tokens.spelled(tokens.inside(table)):
                routine.cases = [Case(tuple(tokens.words(row))) for row in tokens.items(table)]

    def _options(self, arguments: list[range]) -> dict[str, str]:
        """`{ skip: true }`, where a reason counts as true."""
        tokens = self.tokens
        fields = [
            (tokens[field.start], tokens[field.start + 2] if len(field) == 3 else "?")
            for argument in arguments
            if tokens[argument.start] == "{"
            for field in tokens.items(argument.start)
        ]
        return {key: "true" if is_literal(to) else to for key, to in fields if to != "false"}

    def _helper_body(self, index: int) -> range | None:
        """Of `function name() {...}`, or `const name = (...) => {...}`."""
        tokens = self.tokens
        if tokens[index] == "function" and tokens[index + 1].isidentifier():
            opener = tokens.find(("{", ";"), index)
        elif tokens[index] == "const" and tokens[index + 2] == ASSIGN:
            opener = tokens.after(index + 3 + (tokens[index + 3] == "async")) + 1
            if tokens[opener - 1] == ":":  # the type that it returns
                opener = tokens.find((ARROW, ";"), opener) + 1
            if tokens[opener - 1] != ARROW:
                return None
            if tokens[opener] != "{":
                chain = chain_at(tokens, opener)
                return range(opener, chain.stop) if chain else None
        else:
            return None
        return tokens.inside(opener) if tokens[opener] == "{" else None

    def _helper(self, index: int, body: range, scope: tuple[str, ...], skips: list[Skip]) -> None:
        self._routine(self.tokens[index + 1], scope, index, body.stop, body)
        self.block(body, scope, skips)  # it may declare tests

    def _routine(
        self, name: str, scope: tuple[str, ...], start: int, stop: int, body: range
    ) -> Routine:
        tokens = self.tokens
        span, heading = tokens.span(start, stop - 1), tokens.span(start, start + 1)
        routine = Routine(tokens.document, name, scope, span, heading, is_test=False)
        routine.read_words = lambda: tokens.words(body, shared=True)
        opener = self._function_block(body)
        live = body if opener is None else tokens.reachable(opener)
        routine.read_assertions = lambda: assertions_in(tokens, live)
        routine.skips = list(self._skips_in(body))
        self.routines.append(routine)
        return routine

    def _function_block(self, arguments: range) -> int | None:
        """Of the function that is passed to a test or a hook."""
        tokens = self.tokens
        if tokens[arguments.start] != "," and tokens[arguments.start - 1] != "(":
            return None
        blocks = (index for index in tokens.level(arguments) if tokens[index] == "{")
        return next((index for index in blocks if tokens[index - 1] in (ARROW, ")")), None)

    def _skips_in(self, body: range) -> Iterator[Skip]:
        tokens = self.tokens
        branches = False
        for index in body:
            text = tokens[index]
            branches |= text in ("if", "catch")
            if text not in ("this", "t", "ctx", "context", "test"):
                continue
            if (chain := chain_at(tokens, index)) and (skip := self._skip_call(chain)):
                yield Skip(skip.span, skip.conditional or branches)
        opener = self._function_block(body)
        if opener is not None and tokens[opener + 1] == "return":
            is_bare = tokens[opener + 2] == ";" or tokens.starts_line(opener + 2)
            if is_bare and len(tokens.inside(opener)) > 2:
                yield Skip(tokens.span(opener + 1, opener + 1))

    def _skip_call(self, chain: Chain) -> Skip | None:
        """`this.skip()` or `test.skip(condition, reason)`, which declares no test."""
        tokens = self.tokens
        if len(chain.names) != 2 or chain.names[1] not in _SKIPS or len(chain.calls) != 1:
            return None
        first = tokens[chain.calls[0] + 1]
        if chain.names[0] in _TESTS | _SUITES:
            has_body = any(
                tokens[at] in (ARROW, "function") for at in tokens.level(chain.last_call)
            )
            if is_literal(first) or (has_body and first != "("):
                return None
        elif chain.names[1] == "fail":
            return None
        is_certain = first in (")", "true") or is_literal(first)
        return Skip(tokens.span(chain.start, chain.stop - 1), not is_certain)
