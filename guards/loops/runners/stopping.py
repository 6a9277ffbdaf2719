"""The ways out of one loop."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, product
from typing import NamedTuple

from guards.core.document import Span
from guards.loops.evidence import Fact
from guards.loops.runners.flow import Conditions, Event, events_in
from guards.loops.runners.limits import Limits, step_of
from guards.loops.runners.meanings import OPPOSITE, Meaning, compare, is_true, meaning_of
from guards.loops.runners.program import Program
from guards.loops.runners.terms import Condition, Op, Term

_MAX_WAYS = 32
_MAX_DEPTH = 4
_USUAL = (Meaning.UNMET, Meaning.AGENT_RAN)  # true of every pass of a loop that is not ending
_LEAVES = (Op.BREAK, Op.EXIT, Op.RETURN)
_TAKES_NEXT = ("pop", "popleft", "shift", "get_nowait", "input", "question")


class Clue(NamedTuple):
    meaning: Meaning
    span: Span
    is_implied: bool = False


Way = tuple[Clue, ...]  # all of these hold at once


class Stopping:
    def __init__(self, program: Program, loop: Term) -> None:
        self._program, self._loop = program, loop
        self.events = [event for part in loop.parts for event in events_in(program, part)]
        self._known: dict[tuple[Term, bool], list[Way]] = {}
        self._sets: defaultdict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            if event.term.op is Op.SET:
                self._sets[event.term.text].append(event)
        for name, sets in self._sets.items():
            self._sets[name] = [each for each in sets if not each.is_local] or sets
        changing = {name: [each.term for each in sets] for name, sets in self._sets.items()}
        self._changing = {*changing, loop.text}
        self._limits = Limits(program, {}, changing)
        counters = {name: step for name in changing if (step := self._step_each_pass(name))}
        if loop.op is Op.FOR:
            counters[loop.text] = "+"
        self._limits = Limits(program, counters, changing)
        self._known.clear()

    def facts(self) -> dict[Fact, Span]:
        facts: dict[Fact, Span] = {}
        if self._loop.op is Op.FOR and self._is_finite(self._loop.parts[0]):
            facts[Fact.BOUND] = self._loop.span
        for event in self.events:
            if event.term.op in _LEAVES and event.is_direct and not event.conditions:
                facts[Fact.BOUND] = event.term.span
        for leaving, way in self._ways_out():
            spans = {clue.meaning: clue.span for clue in reversed(way)}
            needed = {clue.meaning for clue in way if not clue.is_implied} - set(_USUAL)
            ends = next((m for m in (Meaning.LIMIT, Meaning.LIST_ENDED) if m in spans), None)
            if ends and needed <= {ends}:
                facts.setdefault(Fact.BOUND, spans[ends])
            elif leaving.text == "failure":
                continue
            elif Meaning.MET in spans or spans.keys() == {Meaning.AGENT_RAN}:
                facts.setdefault(Fact.MACHINE_EXIT, spans.get(Meaning.MET, way[0].span))
            elif Meaning.PROMISED in spans:
                facts.setdefault(Fact.SOFT_EXIT, spans[Meaning.PROMISED])
        return facts

    def is_ordinary(self) -> bool:
        """It goes once through a list, or waits for a person on each pass."""
        if self._loop.op is Op.FOR:
            return self._loop.parts[0].op is not Op.RANGE
        return any(
            self._takes_next(each.term)
            for each in self.events
            if each.is_direct and all(condition.is_implied for condition in each.conditions)
        )

    def _takes_next(self, term: Term) -> bool:
        if term.op is not Op.RUN:
            return term.op is Op.CALL and term.text in _TAKES_NEXT
        name, *words = self._program.spelling(term).split() or [""]
        is_waiting = "-t" not in words and term.parts[-1].op is not Op.INPUT
        return name in ("read", "read-host", "shift") and is_waiting

    def follows_failure(self, conditions: Conditions) -> bool:
        ways = self._all_of(conditions, 0)
        return any(clue.meaning is Meaning.UNMET for way in ways for clue in way)

    def _is_finite(self, items: Term) -> bool:
        if items.op is not Op.RANGE:
            return True
        return any((end := self._program.number(part)) is None or end > 0 for part in items.parts)

    def _step_each_pass(self, name: str) -> str | None:
        """A counter that is ever reset, or moved only now and then, may never arrive."""
        steps = [step_of(event.term) for event in self._sets[name]]
        if None in steps or len(set(steps)) > 1:
            return None
        for event in self._sets[name]:
            for way in self._all_of(event.conditions, 0):
                if all(clue.is_implied or clue.meaning in _USUAL for clue in way):
                    return steps[0]
        return None

    def _ways_out(self) -> Iterable[tuple[Term, Way]]:
        if self._loop.op is Op.WHILE:
            yield from ((self._loop, way) for way in self._ways(self._loop.parts[0], False, 0))
        for term, conditions, *_ in self.events:
            if term.op in _LEAVES:
                yield from ((term, way) for way in self._all_of(conditions, 0))

    def _all_of(self, conditions: Iterable[Condition], depth: int) -> list[Way]:
        choices = []
        for term, holds, is_implied in conditions:
            ways = self._ways(term, holds, depth)
            if is_implied:
                ways = [tuple(clue._replace(is_implied=True) for clue in way) for way in ways]
            choices.append(ways)
        return [tuple(chain(*ways)) for ways in islice(product(*choices), _MAX_WAYS)]

    def _ways(self, term: Term, holds: bool, depth: int) -> list[Way]:
        """The alternatives by which a condition comes out so. None: it never does."""
        self._program.steps.spend()
        if (term, holds) not in self._known:
            self._known[term, holds] = self._work_out(term, holds, depth)[:_MAX_WAYS]
        return self._known[term, holds]

    def _work_out(self, term: Term, holds: bool, depth: int) -> list[Way]:
        if term.op is Op.SET and step_of(term) is not None:
            term = Term(Op.COMPARE, term.span, ">", term, Term(Op.TEXT, term.span, "0"))
        if term.op is Op.NOT:
            return self._ways(term.parts[0], not holds, depth)
        if term.op in (Op.BLOCK, Op.SUBSHELL, Op.WRITE, Op.OUTPUT, Op.SET) and term.parts:
            return self._ways(term.parts[-1], holds, depth)
        if term.op in (Op.AND, Op.OR):
            if holds == (term.op is Op.AND):
                return self._all_of((Condition(part, holds) for part in term.parts), depth)
            return [way for part in term.parts for way in self._ways(part, holds, depth)]
        if depth < _MAX_DEPTH and (outcomes := self._outcomes(term, holds)) is not None:
            return [way for each in outcomes for way in self._all_of(each, depth + 1)]
        meaning = self._meaning(term, holds)
        if meaning in (Meaning.ALWAYS, Meaning.NEVER):
            return [()] if meaning is Meaning.ALWAYS else []
        return [(Clue(meaning, term.span),)]

    def _outcomes(self, term: Term, holds: bool) -> list[Conditions] | None:
        """Through a function's returns, or through the places that set a flag."""
        function = self._program.callee(term)
        if function is not None and (term.op is Op.CALL or not term.text):
            returns = [
                e for e in events_in(self._program, function.parts[0]) if e.term.op is Op.RETURN
            ]
            return [(*e.conditions, Condition(e.term.parts[0], holds)) for e in returns] or None
        flag = (
            term.parts[0] if term.op is Op.COMPARE or (term.op is Op.RUN and term.parts) else term
        )
        sets = self._sets.get(flag.text, []) if flag.op is Op.NAME and not flag.parts else []
        if not sets or any(step_of(each.term) for each in sets):
            return None
        if term.op is not Op.COMPARE:
            if term.op is Op.RUN and len(term.parts) > 1:
                return None
            return [(*each.conditions, Condition(each.term, holds)) for each in sets]
        if any(each.term.parts[0].op is not Op.TEXT for each in sets):
            return None
        tests = (
            Term(Op.COMPARE, term.span, term.text, e.term.parts[0], term.parts[1]) for e in sets
        )
        return [
            (*e.conditions, Condition(test, holds)) for e, test in zip(sets, tests, strict=True)
        ]

    def _meaning(self, term: Term, holds: bool) -> Meaning:
        if term.op is Op.COMPARE and term.text in OPPOSITE:
            sign = term.text if holds else OPPOSITE[term.text]
            left, right = map(self._fixed, term.parts)
            if left is not None and right is not None:
                return Meaning.ALWAYS if compare(left, sign, right) else Meaning.NEVER
            if self._limits.is_reached(term.parts[0], sign, term.parts[1]):
                return Meaning.LIMIT
            if self._is_given(term.parts[0]) and right in ("", "0"):
                return Meaning.ALWAYS if sign in (">", "!=") else Meaning.OTHER
        elif term.op is not Op.RUN and (value := self._fixed(term)) is not None:
            return Meaning.ALWAYS if is_true(value) == holds else Meaning.NEVER
        return meaning_of(self._program, term, holds)

    def _fixed(self, term: Term) -> str | None:
        """Its value, if no pass can change it."""
        parts = self._program.inside(term)
        moves = any(p.op is Op.RUN or (p.op is Op.NAME and p.text in self._changing) for p in parts)
        return None if moves else self._program.constant(term)

    def _is_given(self, term: Term) -> bool:
        """A setting with no default, which the caller has to supply."""
        return term.op is Op.NAME and not term.parts and term.text not in self._changing
