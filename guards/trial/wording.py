"""Words and sentences, found the same way for the metrics and for blinding."""

import re
from collections.abc import Mapping

_BREAK = re.compile(r"(?<=[.!?])(?=[ \t])|(?<=[\n\u3002])")
_WORD = re.compile(r"\w+(?:['\u2019.-]\w+)*")
_CODE_BLOCK = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)", re.MULTILINE | re.DOTALL)
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)] ", re.MULTILINE)


def sentences_in(text: str) -> list[str]:
    """Joined, they are the text again. The end of a line ends a sentence."""
    return _BREAK.split(text)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def text_metrics(text: str, patterns: Mapping[str, str]) -> dict[str, float]:
    prose = _LIST_NUMBER.sub("", _CODE_BLOCK.sub("", text))
    lengths = [len(words) for words in map(words_in, sentences_in(prose)) if words]
    return {
        "words": len(words_in(text)),
        **({"words_per_sentence": sum(lengths) / len(lengths)} if lengths else {}),
        **{f"pattern:{name}": len(re.findall(each, text)) for name, each in patterns.items()},
    }
