import re
from pathlib import Path

import pytest

HOSTILE = "::error::<script>\x1b[2J"


@pytest.fixture
def scores(lab):
    rows = [
        f"{judge},{HOSTILE},T{task},1,{arm},{score}"
        for judge, gain in (("up", 2), ("down", -1))
        for task in range(3)
        for arm, score in (("bare", 5), ("rule", 4 + gain + task))
    ]
    Path("scores.csv").write_text("\n".join(["judge,generator,task,rep,arm,overall", *rows]))
    return "scores.csv"


def test_the_plot_is_to_scale_and_names_stay_text(lab, scores):
    done = lab.guards("report", scores, "--html", "plot.html")
    page = Path("plot.html").read_text()
    ticks = {
        float(label): float(x)
        for x, label in re.findall(r'<text x="([\d.]+)"[^>]*"middle">([^<]+)', page)
    }
    dots = [
        (float(x) - ticks[0]) / (ticks[2] - ticks[0]) * 2
        for x in re.findall(r'cx="([\d.]+)"', page)
    ]
    assert dots == pytest.approx([-1, 2], abs=0.01)
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "\x1b" not in page + done.stdout
    assert "\n::" not in done.stdout


def test_the_page_never_replaces_the_scores(lab, scores):
    assert lab.guards("report", scores, "--html", scores).returncode == 2
    assert Path(scores).read_text().startswith("judge,")
