"""A prompt, with any front matter, as facts."""

from collections.abc import Iterable

from guards.core.limits import PastLimitError
from guards.loops.evidence import Fact, Facts, Passage
from guards.loops.prompts.budgets import bounds, zero_caps
from guards.loops.prompts.exits import exits
from guards.loops.prompts.habits import habits
from guards.loops.prompts.wording import sentences

MAX_PROMPT_LENGTH = 200_000


def facts_in(prompts: Iterable[Passage]) -> Facts:
    """The first words that show each fact."""
    facts: Facts = {}
    for prompt in prompts:
        if len(prompt.text) > MAX_PROMPT_LENGTH:
            raise PastLimitError(f"a loop's prompt is longer than {MAX_PROMPT_LENGTH:,} characters")
        for sentence in sentences(prompt):
            for bound in bounds(sentence):
                facts.setdefault(Fact.BOUND, bound)
            for fact, words in (*exits(sentence), *habits(sentence)):
                facts.setdefault(fact, words)
    return facts


def notes_on_zero(prompts: Iterable[Passage]) -> list[str]:
    caps = [cap.text for prompt in prompts for cap in zero_caps(prompt)]
    return [f"'{cap}' is no cap: runners take 0 as unlimited" for cap in caps[:1]]
