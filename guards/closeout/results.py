"""Whether a `Verified:` entry cites a result.

It does unless each of its clauses is a call, a hope or a bare verdict. The doubt goes to the
author, since what can be observed has no fixed vocabulary.
"""

import re
from typing import Literal

Lack = Literal["call", "hope", "verdict"]


def _words(listing: str) -> str:
    return rf"\b(?:{'|'.join(word.replace('_', ' ') for word in listing.split())})\b"


_VALUE = "\ufffc"  # stands for whatever was quoted
_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|\u201c[^\u201c\u201d]*\u201d|(?<!\w)'[^']*'(?!\w)""")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s")
_STATEMENT_END = re.compile(r"[;\n]|[.!?]$|\bbut\b")
_CLAUSE_END = re.compile(r"[,:()]\s|[()]|\s(?:-|\u2013|\u2014|and|then|so|which)\s")

# From here to the end of the sentence nothing was seen, unless it turns to what was.
_HOPE = re.compile(
    _words(
        "should(?:n't)? ought will won't would must might may presumably probably likely hopefully"
        " supposed_to meant_to going_to assum\\w+ believe think hope confident expect(?:s|ing)?"
        " (?<!as_)(?<!the_)(?<!an_)expected in_theory whether if until pending plan_to about_to"
        " to_(?:check|confirm|verify|see|ensure|make_sure|test|prove|be_\\w+)"
    )
)
_SEEN_AFTER_ALL = re.compile(_words("got saw observed (?:and|it)_(?:it_)?(?:did|does)"))
_HEDGED_AT_THE_END = re.compile(
    r"\b(?:(?<!as )(?<!all )expected|anticipated|probably|presumably|hopefully|in theory"
    r"|i (?:think|believe|assume|hope|expect))\W*$"
)
_CALL = re.compile(
    r"(?:(?:i|we|have|also|just|manually|locally|carefully|successfully|visually|by) )*(?:re-?)?"
    + _words(
        "ran run running executed? invoked called launched started restarted kicked triggered"
        " tested testing checked double-checked spot-checked smoke-tested verified validated"
        " confirmed ensured made_sure reviewed inspected inspection read reading looked eyeballed"
        " tried exercised opened clicked visited loaded built compiled linted type-?checked"
        " formatted added wrote updated fixed applied installed deployed pushed used using did"
        " performed compared diffed grepped searched curled hit queried sent went walked stepped"
        " traced followed benchmarked profiled measured timed rendered generated see via with on"
    )
)
_REPORTED = re.compile(r"^.*?\b(?:verified|confirmed|checked|saw|observed|found) (?:that )?(?=\S)")
_VERDICT = re.compile(
    _words(
        "pass(?:es|ed|ing)? work(?:s|ed|ing)? ok(?:ay)? fine good great green correct(?:ly)?"
        " proper(?:ly)? succe\\w+ done yes lgtm as_(?:expected|intended|designed|before) right"
        " looks? seems? appears?_to happy fixed resolved complete[ds]? well normal(?:ly)? solid"
        " verified tested checked confirmed reviewed executed run ran covered perfect\\w* flawless\\w*"
    )
)
_CERTAIN = re.compile(
    r"\b(?:exit\w*|status|code|rc|http|returncode)\b[a-z :=]{0,14}(?:-?\d|zero|non-?zero)"
    rf"|(?:->|=>|\u2192| = )\s*[\d{_VALUE}]|\d ?(?:%|/ ?\d|of \d)"
    r"|\b(?:no|zero|without(?: any)?) (?!problem|issue|need|time|trouble|doubt)[a-z]"
    r"|\b(?:identical|empty|unchanged|byte.for.byte|clean|no longer|nothing (?:\w+ed|to))\b"
    r"|\b(?:no|zero) (?:issues|problems) (?:found|reported)"
)
_OUTCOME = _words(
    "pass\\w* fail\\w* errors? warnings? skipped ok green succe\\w+ findings? issues? problems?"
    " match\\w* hits? violations? differences? vulnerabilit\\w+ left remaining"
)
_COUNTED = re.compile(
    rf"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|both)\b)"
    rf"(?: [\w-]+){{0,4}} {_OUTCOME}|{_OUTCOME}(?:[ :=]+(?:all )?)\d"
)
# After a subject only: "the logs" and "ran reports" observe nothing.
_OBSERVES = re.compile(
    r"(?<=\S)(?<!\bthe)(?<!\bits)(?<!\ball)(?<!\ba) "
    + _words(
        "has return(?:s|ed) print(?:s|ed) show(?:s|ed) report(?:s|ed) g[ai]ves? got saw yield(?:s|ed)"
        " respond(?:s|ed) answer(?:s|ed) rais(?:es|ed) thr[eo]ws? says said took takes found finds"
        " contain(?:s|ed) equals match(?:es|ed) produc(?:es|ed) emit(?:s|ted) display(?:s|ed)"
        " (?:fail|exit)(?:s|ed)_(?:with|on|at|in)"
    )
    + r" (?P<what>.+)"
)
# Numbers that name something rather than measure it.
_NOT_MEASURED = re.compile(
    r"(?<!\S)--?[a-z][\w-]*(?:[ =]\d\S*)?"
    r"|\b(?:python|node|go|java|ruby|rust|php|ubuntu|debian|macos|windows|ios|android|chrome|firefox"
    r"|safari|postgres|version|port|line|issue|pr|ticket|(?:item|task|step)s?|on|under|against)"
    r" v?\d[\d.]*(?:(?:,| and| or|-) ?\d[\d.]*(?![\d.]* \w+ed))*(?![\w%])"
    r"|\btree [0-9a-f]{4,}|#\d+|^\(?\d{1,3}[.):](?!\d)|\b\d+ times\b"
    r"|(?<![\w./:-])[a-z_./~][\w./:=-]*"
)
_AUXILIARY = re.compile(_words("is are was were has have had now still can cannot not only"))
_FAILED = re.compile(_words("fail(?:s|ed|ing) crash(?:es|ed) hangs timed_out"))
# What authors say of themselves is no observation, be it an apology or a boast.
_PERSONAL = re.compile(_words("i(?!.(?:saw|got|observed|measured|[oe]\\b)) my me sorry apolog\\w+"))
_FIGURE = re.compile(r"\bexit\w* (?:\w+ )?\d|\d (?:tests? )?(?:passed|failed)")
_READ_LENGTH = 2000


def lack_in(text: str) -> Lack | None:
    """What the entry gives in place of a result, or None if it gives one."""
    text = re.sub(rf":\s+(?=[{_VALUE}])", " -> ", _masked(text[:_READ_LENGTH]))
    first, *later = _SENTENCE_END.split(text)
    sentences = [first, *(sentence for sentence in later if not _is_remark(sentence))]
    statements = [part.strip() for each in sentences for part in _STATEMENT_END.split(each)]
    seen = list(map(_without_hopes, statements))
    if any(_has_value(each) or any(map(_states_behaviour, _clauses(each))) for each in seen):
        return None
    if seen != statements:
        return "hope"
    return "verdict" if _VERDICT.search(first) and not _CALL.match(first) else "call"


def _is_remark(sentence: str) -> bool:
    is_opinion = _PERSONAL.search(sentence) or sentence.endswith("!")
    return bool(is_opinion) and not _FIGURE.search(sentence)


def _masked(text: str) -> str:
    def mask(match: re.Match[str]) -> str:
        inside = match[0].lower()
        return inside[1:-1] if _COUNTED.search(inside) or inside[1:].startswith("exit ") else _VALUE

    return _QUOTED.sub(mask, text).lower().replace("\u2019", "'").replace("*", "")


def _without_hopes(sentence: str) -> str:
    if _HEDGED_AT_THE_END.search(sentence):
        return ""
    hope = _HOPE.search(sentence)
    if hope is None or _SEEN_AFTER_ALL.search(sentence, hope.end()):
        return sentence
    # The subject of the hope goes with it: "214 tests should pass".
    starts = [each.end() for each in _CLAUSE_END.finditer(sentence, 0, hope.start())]
    before = sentence[: hope.start()]
    is_aside = hope[0] in ("if", "until", "whether") or hope[0].startswith("to ")
    return before if is_aside or _OBSERVES.search(before) else sentence[: max(starts, default=0)]


def _clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(sentence) if clause.strip()]


def _has_value(sentence: str) -> bool:
    plain = _NOT_MEASURED.sub(lambda each: re.sub(r"\d", "x", each[0]), sentence)
    if _CERTAIN.search(plain) or _COUNTED.search(plain):
        return True
    for clause in _clauses(plain):
        observed = _OBSERVES.search(f"it {clause}" if not _CALL.match(clause) else clause)
        if observed and not _is_vague(observed["what"]):
            return True
        is_measure = re.search(r"\d ?(?:[nm\u00b5]?s|[kmg]i?b|seconds|bytes)\b", clause)
        if is_measure or (re.search(r"\d", clause) and not _CALL.match(clause)):
            return True
    return False


def _is_vague(what: str) -> bool:
    return not re.search(rf"[\d{_VALUE}]", what) and bool(
        re.search(rf"{_VERDICT.pattern}|expected", what) and len(what.split()) <= 4
    )


def _states_behaviour(clause: str) -> bool:
    """Such as "the dialog closes on Escape"."""
    if len(clause.split()) > 6:
        clause = re.sub(r" as (?:expected|intended)", "", clause)
    reported = _REPORTED.sub("", clause)
    has_verb = re.search(r"\b(?:is|are|was|were|now|\w+s (?:the|an?|on|to|with|when))\b", reported)
    if reported != clause and (has_verb or " that " in clause):
        clause = reported
    if _CALL.match(clause) or _VERDICT.search(clause) or _PERSONAL.search(clause):
        return False
    if _FAILED.search(clause):
        return True
    words = [word for word in clause.split() if word.isalpha() or word == _VALUE]
    is_activity = re.match(r"(?:an? |the )?(?:manual|local|full|quick|unit|code|visual)\b", clause)
    inflected = any(re.search(r"(?<!test)s$|ed$", word) for word in words[1:])
    return len(words) >= 3 and not is_activity and bool(inflected or _AUXILIARY.search(clause))
