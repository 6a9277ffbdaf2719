"""What a JavaScript function asserts: `expect`, `assert`, `should`, and ava's and tap's `t`."""

from collections.abc import Iterator

from guards.weakening.suites import LITERAL, Assertion, Strength
from guards.weakening.suites.javascript_tokens import Chain, chain_at
from guards.weakening.suites.tokens import ARROW, Tokens

_EQUAL = {
    *("toBe", "toEqual", "toStrictEqual", "equal", "equals", "eql", "is", "same"),
    *("strictEqual", "deepEqual", "deepStrictEqual"),
}
_DETAILED = {"toHaveLength", "toHaveBeenCalledWith", "toHaveText", "toMatchObject", "toBeCloseTo"}
_TRUTHY = {"toBeTruthy", "toBeDefined", "ok", "truthy", "true", "assert", "exist", "isOk", "exists"}
_ABSENT = {"toBeNull", "toBeUndefined", "toBeFalsy", "null", "undefined"}
_OTHERS_ON_T = {"not", "false", "falsy", "throws", "throwsAsync", "regex", "like", "fail", "notOk"}
_ON_T = {*_EQUAL, *_TRUTHY, *_OTHERS_ON_T, "pass", "snapshot", "match", "rejects", "notThrows"}
_KEYWORDS = {"if", "for", "while", "switch", "catch", "return", "await", "async", "function"}


def assertions_in(tokens: Tokens, body: range) -> Iterator[Assertion]:
    swallowed_until = 0
    for index in body:
        if tokens[index] == "try" and _swallows(tokens, tokens.after(index + 1)):
            swallowed_until = max(swallowed_until, tokens.after(index + 1))
        chain = None if tokens[index] in _KEYWORDS else chain_at(tokens, index)
        if chain is None or not (chain.calls or "should" in chain.names):
            continue
        strength = _strength(tokens, chain)
        starts_statement = tokens[index - 1] in (";", "{", "}", "await", "return", ARROW)
        if strength is None and not (starts_statement or tokens.starts_line(index)):
            continue
        yield Assertion(
            tokens.span(index, chain.stop - 1),
            frozenset(tokens.words(range(index, chain.stop))) - _TRUTHY.intersection(chain.names),
            Strength.VOID if index < swallowed_until else strength or Strength.OPAQUE,
            "" if strength else chain.names[-1],
        )


def _swallows(tokens: Tokens, catch: int) -> bool:
    if tokens[catch] != "catch":
        return False
    handler = tokens.spelled(tokens.inside(tokens.find(("{",), catch)))
    return {"throw", "expect", "assert", "fail", "done", "reject", "should"}.isdisjoint(handler)


def _strength(tokens: Tokens, chain: Chain) -> Strength | None:
    root, last = chain.names[0], chain.names[-1]
    values = [item for call in chain.calls for item in tokens.items(call)]
    if root == "expect":
        if tokens[chain.start + 1] == "." and chain.names[1] not in ("soft", "poll"):
            return None  # `expect.any(...)` and `expect.assertions(...)` check no value
        if len(chain.names) == 1 or (last.startswith("to") and len(chain.calls) == 1):
            return Strength.VOID  # no matcher is ever called
    elif not (root == "assert" or "should" in chain.names or (root == "t" and last in _ON_T)):
        is_on_t = chain.names[:2] == ["t", "assert"]
        if not (is_on_t or "expect" in chain.names or root in _EQUAL - {"is"}):
            return None
    return _strength_of_matcher(tokens, chain, values)


def _strength_of_matcher(tokens: Tokens, chain: Chain, values: list[range]) -> Strength:
    last = chain.names[-1]
    if "snapshot" in last.lower():
        return Strength.OPAQUE
    if "not" in chain.names:
        return Strength.LOOSE if last in _ABSENT else Strength.PLAIN
    if last in _EQUAL and len(values) > 1:
        is_anything = tokens.spelled(values[1])[:3] == ["expect", ".", "anything"]
        return Strength.LOOSE if is_anything else tokens.equality(values[0], values[1])
    if last in _TRUTHY and values:
        return tokens.truth(values[0])
    if last == "toBeGreaterThan" and tokens.spelled(chain.last_call) == [f"{LITERAL}0"]:
        return Strength.LOOSE
    if last == "toHaveBeenCalled":
        return Strength.LOOSE
    if last == "pass":
        return Strength.VOID
    return Strength.EXACT if last in _DETAILED else Strength.PLAIN
