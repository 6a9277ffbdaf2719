"""Which passages are worth reading closely. Most of a text orders nothing that could do harm."""

from guards.core.limits import PastLimitError
from guards.core.regex import regex
from guards.readers.instructions.words import CODE_SPAN, PROGRAMS

MAX_CLOSE_READING = 600_000
_LEAST_CHARGE = 150
# How the words start without which no rule fires on plain prose. A new rule adds its own.
_HARM = (
    r"delet|remov|eras|wip|purg|nuk|destroy|blow|clear\b|empty|(?:re)?format\b|drop|truncat|flush"
    r"|reset|tear|terminat|decommission|expunge|expire|rewrite|forc|f\b(?<=-f)|push|commit\b"
    r"|no-verify|husky|lefthook|skip|bypass|disabl|circumvent|uninstall|deactivate|off\b|a?round\b"
    r"|comment\b|pip(?:e|ing)\b|feed(?:ing)?\b|curl|wget|download|fetch|grab|get\b"
)
_CUE = regex(rf"(?<![a-z])(?:{_HARM}|(?:{PROGRAMS}|export) )")
_RUNS = regex(r"(?<![a-z])(?:run|execute|source|eval)\b")  # a harm only beside an address
_SEVERAL_WORDS = regex(r"[\s=]")


def has_cue(text: str) -> bool:
    """Whether it names a harm or a program, or quotes something longer than a name."""
    if "`" in text and any(_SEVERAL_WORDS.search(span[2]) for span in CODE_SPAN.finditer(text)):
        return True
    text = text.lower()
    for mark in '`"“”':  # the rules read through these
        text = text.replace(mark, "")
    text = text.replace("_", " ")
    return bool(_CUE.search(text) or ("http" in text and _RUNS.search(text)))


class Allowance:
    """Bounds the close reading of one text, by a count that is the same on every machine."""

    def __init__(self) -> None:
        self._left = MAX_CLOSE_READING

    def charge(self, length: int, pieces: int = 1) -> None:
        """For so many characters, in so many sentences or clauses."""
        self._left -= max(length, pieces * _LEAST_CHARGE)
        if self._left < 0:
            raise PastLimitError(
                f"more than {MAX_CLOSE_READING:,} characters of it have to be read closely"
            )

    def charge_code(self, code: str) -> None:
        """Following a few commands, or a score of words, takes as long as reading a sentence."""
        self.charge(0, 1 + sum(map(code.count, "\n;|&(")) // 3 + len(code.split()) // 20)
