"""Verdicts that would differ if what is on disk were staged."""

import json

import pytest

from tests.in_process import InProcess
from tests.support import DANGEROUS, FIXED

CONFIG = ".guards/config.toml"
LABELS = ".guards/labels.jsonl"
RUNNER_CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: guards, name: guards, language: system, entry: guards hook pre-commit}
"""


@pytest.fixture
def repo(tmp_path):
    repo = InProcess(tmp_path / "repo")
    repo.commit({CONFIG: "", ".pre-commit-config.yaml": RUNNER_CONFIG})
    return repo


def accept(repo):
    (finding,) = repo.report("check")["findings"]
    repo.guards("label", finding["fingerprint"], "accepted", "--reason", "meant")


def noted(repo, *command):
    return [note["path"] for note in repo.report(*command)["notes"]]


def test_a_fix_that_is_not_staged_is_named(repo):
    repo.stage({"a.sh": DANGEROUS})
    repo.write({"a.sh": DANGEROUS.replace("\n", "\r\n"), CONFIG: "# an edit\n"})
    assert noted(repo, "check") == []
    repo.write({"a.sh": FIXED})
    assert noted(repo, "check") == ["a.sh"]
    assert "`git add`" in repo.guards("hook", "pre-commit", "--staged").stdout
    repo.stage({"a.sh": FIXED})
    repo.write({"a.sh": DANGEROUS})
    assert noted(repo, "check") == noted(repo, "check", "a.sh") == []
    assert "note" not in repo.guards("hook", "pre-commit", "a.sh").stdout


def test_a_label_that_is_not_staged_excuses_with_a_note(repo):
    for script in ("first.sh", "second.sh"):
        repo.stage({script: DANGEROUS})
        accept(repo)
        assert (repo.guards("check").returncode, noted(repo, "check")) == (0, [LABELS])
        repo.git("add", ".guards")
        assert noted(repo, "check") == []
        repo.commit()


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_what_a_runner_has_stashed_is_named(repo, runner):
    repo.commit({LABELS: "", "other.txt": ""})
    assert repo.run(runner, "install").returncode == 0
    repo.stage({"é a.sh": DANGEROUS})
    accept(repo)
    repo.write({CONFIG: "# an edit\n", "é a.sh": FIXED, "other.txt": "an edit\n"})
    done = repo.run("git", "commit", "-m", "Add it")
    notes = [line for line in done.stderr.splitlines() if line.lstrip(" │").startswith("note  ")]
    assert done.returncode == 1
    assert [line.split("note  ")[1].split("  ")[0] for line in notes] == [CONFIG, LABELS, "é a.sh"]


def test_a_label_for_a_message_is_to_be_staged_too(repo):
    repo.write({".git/COMMIT_EDITMSG": "Work\n\nMade-with: Cursor\n"})
    refusal = repo.guards(
        "hook", "commit-msg", "--format", "json", env={"GIT_INDEX_FILE": ".git/index"}
    )
    (finding,) = json.loads(refusal.stdout)["findings"]
    repo.guards("label", finding["fingerprint"], "wrong", "--reason", "a person wrote it")
    done = repo.guards("hook", "commit-msg")
    assert (done.returncode, f"note  {LABELS}" in done.stdout) == (0, True)
