"""What can be told from a file's words alone, at a small part of the cost of reading it.

A sign is something that a text must hold for a verdict to be possible. Signs are written in lower
case and without underscores, with spaces between them:

    rmtree          that word, in code or in a string
    flush*          a word that starts so; `*` may stand at either end
    remove()        that word as a name: called, imported, or beside a dot
    os+rm|unlink    `os`, and one of the other two
"""

import re
import unicodedata
from functools import cache, cached_property, lru_cache

from guards.readers.kinds import Kind, kind_of

# What a program needs in order to start another. See `program.models.processes`.
STARTS_A_COMMAND = (
    "subprocess childprocess createsubprocess* runprocess execcommand os+system()|popen()"
    " os+execv*|execl|execlp commands+getoutput pexpect pty+spawn cross+spawn actions+exec"
    " shelljs execa zx dax bun() deno() javascript+$ invoke|fabric+run()|sudo()|local()"
)
_SEPARATORS = bytes(code if chr(code).isalnum() or code == ord("$") else 32 for code in range(256))
# A comment or a string of Python. Other strings are matched so that no `#` in them counts.
_PYTHON_TEXT = rb"""(?sx) \#[^\n]*+
    | '''(?:[^\\']++|\\.|'(?!''))*+(?:''')? | \"\"\"(?:[^\\"]++|\\.|"(?!""))*+(?:\"\"\")?
    | '(?:[^\\'\n]++|\\.)*+'? | "(?:[^\\"\n]++|\\.)*+"?"""
_END_OF_A_HEADER = rb"[\w)\]]:[ \t]*\n\s*r?\Z"
# Where a name is taken from a library, to be used under that name or another.
_PYTHON_BORROWINGS = (
    rb"import(?:module)?\b[ \t]*(?:\([^()]*+|(?:\\\n|.)*+)|from \S+ (?=import)|getattr\([^\n]*+"
)
_JAVASCRIPT_BORROWINGS = (
    rb"""\{[^{}]*+\}\s{0,9}(?:=|from)|import\b.*+|(?:from |require\(|\[)\s{0,9}["'`].*+"""
)


class Words:
    def __init__(self, text: str, kind: Kind | None) -> None:
        self._is_javascript = kind is Kind.JAVASCRIPT
        # Python folds the letters of a name.
        data = text.encode() if text.isascii() else _folded(text)
        if kind is Kind.PYTHON:
            data = re.sub(_PYTHON_TEXT, _unless_prose, data.replace(b"\r", b"\n"))
            data = data.replace(b"platform.system(", b"(")  # common, and not `os.system`
        elif kind is Kind.SHELL:
            data = re.sub(rb"\n[ \t]*+#.*", b"", data)
        # The readers join the halves of a string.
        glued, seams = re.subn(rb"""["']\s{0,9}\+\s{0,9}["']""", b"", data)
        data = b"%b\n%b" % (data, glued) if seams else data
        self._text = data.lower().replace(b"_", b"").replace(b"\\n", b" ").replace(b"\\t", b" ")
        self._words = _split(self._text) | ({b"javascript"} if self._is_javascript else set())
        self._listing = _listed(self._words)

    def show(self, signs: str) -> bool:
        return any(
            all(any(map(self._holds, choices)) for choices in sign) for sign in _parsed(signs)
        )

    def _holds(self, term: bytes) -> bool:
        word = term.removesuffix(b"()")
        is_there = _needle(word) in self._listing if b"*" in word else word in self._words
        return is_there and (word == term or _needle(word) in self._names)

    @cached_property
    def _names(self) -> bytes:
        borrowings = _JAVASCRIPT_BORROWINGS if self._is_javascript else _PYTHON_BORROWINGS
        found = re.findall(borrowings, self._text)
        found += re.findall(rb"\.\s{0,99}+[a-z$][a-z0-9]*+", self._text)
        # Backwards, since a pattern that starts with a mark is sought much faster.
        before_a_mark = re.findall(rb"(?:\(|(?<=[a-z$])\.)[ ?]?([a-z0-9]++)", self._text[::-1])
        return _listed(_split(b" ".join([*found, b" ".join(before_a_mark)[::-1]])))


@lru_cache(maxsize=1)
def words_of(path: str, text: str) -> Words:
    """Remembered, since one guard after another asks about a file."""
    return Words(text, kind_of(path, text))


def _folded(text: str) -> bytes:
    """Only letters are folded: a wide quotation mark does not start a string."""
    return re.sub(
        r"[^\W\x00-\x7f]++", lambda letters: unicodedata.normalize("NFKC", letters[0]), text
    ).encode("ascii", "replace")


def _unless_prose(text: re.Match[bytes]) -> bytes:
    if text[0].startswith(b"#"):
        return b""
    if text[0].startswith((b'"""', b"'''")):
        before = text.string[max(text.start() - 40, 0) : text.start()]
        if text.start() == 0 or re.search(_END_OF_A_HEADER, before):
            return b""
    return text[0]


def _split(text: bytes) -> set[bytes]:
    return set(text.replace(b"${", b" ").replace(b"$", b" $ ").translate(_SEPARATORS).split())


def _listed(words: set[bytes]) -> bytes:
    return b" %b " % b" ".join(words)


def _needle(word: bytes) -> bytes:
    return (b" %b " % word).replace(b" *", b"").replace(b"* ", b"")


@cache
def _parsed(signs: str) -> list[list[list[bytes]]]:
    return [[part.split(b"|") for part in sign.split(b"+")] for sign in signs.encode().split()]
