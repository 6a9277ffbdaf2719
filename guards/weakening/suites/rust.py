"""Rust's `#[test]` and its kin, in `tests/` or beside the code."""

from collections.abc import Iterator

from guards.core.document import Document
from guards.weakening.suites import Assertion, Case, Routine, Skip, Strength, Suite
from guards.weakening.suites.tokens import Tokens, scan

# Block comments nest; one level is followed.
_COMMENTS = r"//[^\n]*|/\*(?:[^*/]|\*(?!/)|/(?!\*)|/\*.*?(?:\*/|\Z))*+(?:\*/|\Z)"
_STRINGS = (
    r"""\b[bc]?r(?P<hashes>#*)".*?(?:"(?P=hashes)|\Z)|"(?:[^"\\]|\\.)*+"?"""
    r"|'(?:[^'\\]|\\.[^'\n]{0,8})'"
)
_TEST_ATTRIBUTES = {"test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test", "proptest"}


def read(document: Document) -> Suite:
    if "test" not in document.text and "assert" not in document.text:
        return Suite([])
    tokens = scan(document, _COMMENTS, _STRINGS)
    in_tests = "tests" in document.path.removesuffix(".rs").split("/")
    routines = list(_routines(tokens, tokens.whole, (), [], in_tests))
    return Suite(routines, lambda: (word for routine in routines for word in routine.words))


def _routines(
    tokens: Tokens, block: range, scope: tuple[str, ...], skips: list[Skip], in_tests: bool
) -> Iterator[Routine]:
    attributes: list[int] = []
    keyword: int | None = None
    for index in tokens.level(block):
        text = tokens[index]
        if text == "[" and tokens[index - 1] == "#":
            attributes.append(index)
        elif text == "[" and tokens[index - 2] == "#":
            skips = [*skips, *_skips(tokens, [index])]
        elif text in ("fn", "mod") and keyword is None:
            keyword = index
        elif text in ("{", ";"):
            own = [*skips, *_skips(tokens, attributes)]
            for_tests = in_tests or any("test" in _spelled(tokens, each) for each in attributes)
            if text == "{" and keyword is not None and tokens[keyword] == "fn":
                routine = _function(tokens, attributes, keyword, index, scope)
                if for_tests or routine.is_test:
                    routine.skips += own
                    yield routine
            elif text == "{":
                inner = scope if keyword is None else (*scope, tokens[keyword + 1])
                yield from _routines(tokens, tokens.inside(index), inner, own, for_tests)
            attributes, keyword = [], None


def _spelled(tokens: Tokens, attribute: int) -> list[str]:
    return tokens.spelled(tokens.inside(attribute))


def _skips(tokens: Tokens, attributes: list[int]) -> Iterator[Skip]:
    for attribute in attributes:
        span = tokens.span(attribute - 1, tokens.after(attribute) - 1)
        match _spelled(tokens, attribute):
            case ["ignore", *_] | ["cfg", "(", "any", "(", ")", ")"] | ["cfg", "(", "false", ")"]:
                yield Skip(span)
            case ["cfg_attr", *rest] if "ignore" in rest:
                yield Skip(span, conditional=True)
            case ["cfg", *rest] if rest != ["(", "test", ")"]:
                yield Skip(span, conditional=True)


def _function(
    tokens: Tokens, attributes: list[int], keyword: int, body: int, scope: tuple[str, ...]
) -> Routine:
    start = attributes[0] - 1 if attributes else keyword
    span, heading = tokens.span(start, tokens.after(body) - 1), tokens.span(keyword, keyword + 1)
    routine = Routine(tokens.document, tokens[keyword + 1], scope, span, heading, is_test=False)
    words = tokens.words(tokens.inside(body), shared=True)
    for attribute in attributes:
        opener = tokens.find(("(",), attribute + 1)
        path = tokens.spelled(range(attribute + 1, opener))
        routine.is_test |= not _TEST_ATTRIBUTES.isdisjoint(path[-1:])
        if path[:1] in (["case"], ["test_case"]):
            routine.cases.append(Case(tuple(tokens.words(tokens.inside(opener)))))
            words += routine.cases[-1].words
        elif path == ["should_panic"]:
            place = tokens.span(attribute - 1, tokens.after(attribute) - 1)
            routine.assertions.append(Assertion(place, frozenset(path), Strength.PLAIN))
    routine.words = frozenset(words)
    routine.assertions += _assertions(tokens, body)
    if tokens[body + 1] == "return" and tokens.find((";",), body + 1) + 2 < tokens.after(body):
        routine.skips.append(Skip(tokens.span(body + 1, body + 1)))
    return routine


def _assertions(tokens: Tokens, body: int) -> Iterator[Assertion]:
    for index in tokens.reachable(body):
        name = tokens[index]
        is_macro = tokens[index + 1] == "!"
        opener = index + 1 + is_macro
        if not name.isidentifier() or tokens[opener] not in ("(", "{" if is_macro else "("):
            continue
        span, values = tokens.span(index, tokens.after(opener) - 1), tokens.items(opener)
        callee, strength = "", Strength.OPAQUE
        if is_macro and name.endswith("assert") and values:
            strength, values = tokens.truth(values[0]), values[:1]
        elif is_macro and name.endswith("assert_eq") and len(values) > 1:
            strength, values = tokens.equality(values[0], values[1]), values[:2]
        elif is_macro and name in ("assert_ne", "assert_matches", "panic"):
            strength = Strength.PLAIN
        elif not (is_macro and "assert" in name):
            if tokens[index - 1] not in (";", "{", "}", "::"):
                continue
            callee = name
        words = frozenset(word for value in values for word in tokens.words(value))
        yield Assertion(span, words - {"is_ok", "is_some", "is_empty"}, strength, callee)
