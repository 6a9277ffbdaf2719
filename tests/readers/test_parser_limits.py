"""No text makes a parser crash or hang."""

import random

import pytest

from guards.core.limits import MAX_NESTING, PastLimitError
from guards.readers import batch, cursor, powershell
from guards.readers.shell import parse as shell
from guards.readers.shell.syntax import Simple, Word
from tests.readers.sketch import nodes_of

COMMON = [
    *"\n\n\n    ;&|(){}[]<>'\"`$\\#=!,.:@*~-01aé\0\r\U000e0067",
    "&&",
    "||",
    "a b",
    "if ",
    "else ",
]
PIECES = {
    shell: "then |elif |fi |for i |in |do |done |while |case a in |esac |;;|$(|${|$((|((|))|<<E|\nE\n|[[ | ]]| =~ |function |f()|time |coproc |a=(|export |exit\n|$'|{% x %}",
    powershell: "$a|$a = |$(|@(|@{|@a|@'\n|\n'@|@\"\n|\n\"@|<#|#>|param(|function f |f |foreach($a in |switch |try|catch|do|until|class |return |throw | -eq | -and | -f |-not |[int]|::|.Trim()| % |start |cd |gci |join-path |-p:| ? ",
    batch: "%a%|%%a|%~dp0|%|^|==|not |exist |errorlevel |for |/f | in (|) do |set |/p |goto a|\n:a\n|call |rem |echo |choice|exit /b|rd/s/q",
}


def noise(parser, dice):
    return "".join(
        dice.choice(dice.choice((COMMON, PIECES[parser].split("|"))))
        for _ in range(dice.randint(1, 40))
    )


def check_places(parser, text):
    parsed = parser.parse(text)
    places = [(node.start, node.end) for node in nodes_of(Simple | Word, parsed)]
    assert all(0 <= start <= end <= len(text) for start, end in [*places, *parsed.unread]), repr(
        text
    )


@pytest.mark.parametrize("parser", PIECES)
def test_noise_gives_a_tree_with_places_inside_the_text(parser):
    dice = random.Random(1)
    for _ in range(700):
        check_places(parser, noise(parser, dice))


@pytest.mark.parametrize(
    ("parser", "opening"),
    [
        *((shell, each) for each in ("( ", "{ ", "$( ", '"$( ', "${a:-", "if a; then ", "a <(")),
        *(
            (powershell, each)
            for each in ("(", "{", '"$(', "@{a=", "-not ", "if (1) {", "$a=", "a|%{}|")
        ),
        *((batch, each) for each in ("(", "if a==a ", "call ", "for %%a in (a) do ")),
    ],
)
def test_deep_nesting_is_past_the_limit(parser, opening):
    with pytest.raises(PastLimitError, match="nested"):
        parser.parse(opening * MAX_NESTING * 30)


@pytest.mark.parametrize("parser", PIECES)
@pytest.mark.parametrize(
    ("limit", "reason"), [("_MAX_STEPS", "steps"), ("_MAX_SECONDS", "seconds")]
)
def test_a_parse_stops_at_its_limit(parser, limit, reason, monkeypatch):
    monkeypatch.setattr(cursor, limit, -1)
    with pytest.raises(PastLimitError, match=reason):
        parser.parse("a b\n")


@pytest.mark.parametrize("unit", ["[a\n", '@"\n', "trap\n", "a|", "$b + "])
def test_work_that_is_done_again_counts_as_steps(unit, monkeypatch):
    monkeypatch.setattr(cursor, "_MAX_STEPS", 10_000)
    powershell.parse("a b\n" * 1500)
    with pytest.raises(PastLimitError, match="steps"):
        powershell.parse(unit * 1500 + "1")


def test_an_endless_statement_is_past_the_limit():
    with pytest.raises(PastLimitError):
        shell.parse("a|" * 30_000 + "a")
