import json

import pytest

from guards.cli import run
from guards.core.errors import GuardsError
from guards.core.limits import MAX_FILE_BYTES
from guards.trial.sheet import read_sheet, results_of_sheet
from tests.support import shared_file

HEADER = "judge,generator,task,rep,arm,overall\n"
ROWS = "".join(
    f"{judge},gen,T{task},1,{arm},{score}\n"
    for judge in ("one", "two")
    for task, ruled in enumerate(["7.5", "8", "7.25"])
    for arm, score in (("bare", "5.5"), ("rule", ruled))
)
PLAIN = HEADER + ROWS


def results(tmp_path, text, baseline=None):
    (tmp_path / "scores.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return results_of_sheet(str(tmp_path / "scores.csv"), baseline)


def as_a_spreadsheet_saves(text):
    header, rows = text.replace(",", ";").replace(".", ",").split("\n", 1)
    return f"\ufeff{header.upper()}\n;;;;;\n\n{rows};;;;;\n".replace("\n", "\r\n")


@pytest.mark.parametrize("save", [str, as_a_spreadsheet_saves])
def test_the_published_experiment(save, tmp_path, capsys):
    (tmp_path / "s.csv").write_bytes(
        save(shared_file("data/rule-trial-scores.csv").read_text()).encode()
    )
    assert (
        run(["trial", "report", str(tmp_path / "s.csv"), "--baseline", "bare", "--format", "json"])
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert [
        (
            each["generator"],
            each["judge"],
            round(each["mean"], 2),
            each["bootstrap_low"] <= 0 <= each["bootstrap_high"],
        )
        for each in report["contrasts"]
    ] == [
        ("claude-opus", "opus", -0.71, False),
        ("claude-opus", "sol", 0.17, True),
        ("codex-sol", "opus", -0.92, False),
        ("codex-sol", "sol", -0.79, False),
    ]
    verdicts = [(each["generator"], each["arm"], each["verdict"]) for each in report["verdicts"]]
    assert verdicts == [
        ("claude-opus", "oneliner", "unresolved"),
        ("codex-sol", "oneliner", "worse"),
    ]
    assert report["notes"] == []


@pytest.mark.parametrize(
    "text",
    [
        as_a_spreadsheet_saves(PLAIN),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("7.5", '"7,5"'),
        PLAIN.replace(",1,rule", ",1.0,rule"),
        PLAIN.replace("bare", "Bare", 1).replace("T1", "t1", 1),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Round two, by judge\n\n" + PLAIN + HEADER,
        "".join(f"x,{','.join(line.split(',')[::-1])}\n" for line in PLAIN.splitlines()),
        HEADER + "".join(ROWS.splitlines(keepends=True)[::-1]),
    ],
)
def test_other_ways_to_save_the_same_scores(text, tmp_path):
    expected = results(tmp_path, PLAIN)
    assert expected.contrasts[0].estimate.mean == pytest.approx(6.25 / 3)
    assert results(tmp_path, text, "BARE") == expected


@pytest.mark.parametrize(
    ("row", "note"),
    [
        (
            "one,gen,T9,1,rule,1",
            "line 14 is unpaired: one, gen, T9, rep 1, rule has no partner in bare",
        ),
        (
            "one,gen,T9,1,bare,1",
            "line 14 is unpaired: one, gen, T9, rep 1, bare has no partner in rule",
        ),
        (
            "one,gen,T0,1,bare,5.5",
            "line 14 is a duplicate of line 2 (one, gen, T0, rep 1, bare), and counts once",
        ),
        ("one,gen,T0,2,rule,", "line 14 has no score, and is left out"),
        ("Total,,,12,,78.5", "line 14 is not a score, and is left out"),
        (
            "one.,gen,T0,1,rule,1",
            "line 14 is unpaired: one., gen, T0, rep 1, rule has no partner in bare",
        ),
        ("```", "line 14 is not a score, and is left out"),
    ],
)
def test_a_row_that_is_left_out_is_named(row, note, tmp_path):
    assert results(tmp_path, PLAIN + row) == results(tmp_path, PLAIN)._replace(notes=[note])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the header lacks judge"),
        (HEADER, "holds no scores"),
        (PLAIN.replace("overall", "score"), "the header lacks overall"),
        (PLAIN + "one,gen,T0,1,bare,6", "line 14 is a duplicate of line 2 .* with another score"),
        (PLAIN + "one,gen,T9,1,bare,good", "line 14: the score 'good' is not a number"),
        (PLAIN + "one,gen,T9,1,bare,inf", "not a number"),
        (PLAIN + "one,gen,T9,1,bare,7,5", "line 14 has more cells"),
        (PLAIN + 'one,gen,T9,1,bare,"1,250"', "may be thousands"),
        (PLAIN + "one,,T9,1,bare,1", "line 14 has no generator"),
        (PLAIN.replace("bare", "plain"), "--baseline: plain, rule"),
        (HEADER + "one,gen,T0,1,bare,6", "no pair to compare"),
        (b"PK\x03\x04", "save the sheet as CSV"),
    ],
)
def test_bad_input_names_its_cause(text, cause, tmp_path):
    with pytest.raises(GuardsError, match=cause):
        results(tmp_path, text)


def test_an_oversized_file_is_refused():
    with pytest.raises(GuardsError, match="larger than"):
        read_sheet(b"," * (MAX_FILE_BYTES + 1), "scores.csv")
