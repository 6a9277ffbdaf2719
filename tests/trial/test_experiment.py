from pathlib import Path

import pytest

from guards.core.errors import GuardsError
from guards.trial.experiment import load_trial
from tests.trial.conftest import CANARY

WRITER = 'command = ["{python}", "-S", "{dir}/writer.py"]'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_are_the_same_trial(lab, encoding):
    expected = load_trial(".")
    for path in map(Path, ["experiment.toml", "rules/short.md"]):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_trial("experiment.toml") == expected


def test_the_starters_comments_make_a_trial_of_real_agents(lab):
    lab.guards("new", "real")
    lines = Path("real/experiment.toml").read_text().splitlines()
    kept = [line for line in lines if not line.startswith(("command", "family", "estimate_usd"))]
    Path("real/experiment.toml").write_text(
        "\n".join(kept).replace("# cli", "cli").replace("# model", "model")
    )
    plan = lab.guards("run", "real").stdout
    assert "estimated cost: $" in plan
    assert not any(words in plan for words in ("unknown", "no known price", "approximate"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "format version 2"),
        ("repeats = 1", "repeat = 1", "did you mean 'repeats'"),
        ("repeats = 1", "repeats = 0", "above zero"),
        ("repeats = 1", "repeats = 999999999", "the limit is 5,000"),
        ("repeats = 1", 'baseline = "none"', "one of the arms"),
        (CANARY, "the", "made-up word"),
        ("alpha is first", CANARY, "in no task"),
        ("rules/short.md", "missing.md", "cannot read"),
        ("short =", '"a/a" =', "added for you"),
        ('"two"', '"ONE"', "different families"),
        ('"mild"]', '"strict"]', "same command"),
        ("reader = ", "# ", r"needs a \[reader\]"),
        ('["Friday"]', "[]", "wrong answers"),
        (r"'\d'", "'('", "not a regular expression"),
        (WRITER, 'cli = "cursor"', '"claude" or "codex" or "gemini"'),
        (WRITER, 'cli = "codex"', "needs 'model'"),
        (WRITER, 'command = ["sh", "-c", "ask {prompt}"]', "not as code"),
        (WRITER, 'command = ["bash", "-lc", "{prompt}"]', "not as code"),
        (WRITER, 'command = ["ask", "{promt_file}"]', "did you mean 'prompt_file'"),
        (WRITER, f'{WRITER}\nenv = ["OPENAI_API_KEY"]', "only the meter holds that key"),
        (WRITER, f'{WRITER}\nrules_file = "../AGENTS.md"', "inside the working folder"),
        (WRITER, f'{WRITER}\nsign_in = "~/../x"', "fresh home"),
    ],
)
def test_a_bad_experiment_names_its_cause(lab, old, new, cause):
    lab.edit(old, new)
    with pytest.raises(GuardsError, match=cause):
        load_trial(".")


def test_a_missing_program_is_found_before_anyone_is_asked(lab):
    lab.edit(WRITER, 'command = ["no-such-agent"]')
    done = lab.guards("run", ".", "--live", "--cap", "1")
    assert (done.returncode, done.stderr) == (
        2,
        "guards: cannot run no-such-agent: not found, or not executable\n",
    )
