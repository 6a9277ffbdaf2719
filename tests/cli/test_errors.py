"""What a command says when it cannot run."""

import tempfile

import pytest

from guards import cli
from guards.cli.commands import explain


def test_a_mistyped_command_gets_the_nearest_one(capsys):
    assert cli.run(["chek"]) == 2
    assert "did you mean 'check'?" in capsys.readouterr().err


@pytest.mark.parametrize("topic", ["", "check", "trial", "trial run"])
def test_help_is_also_a_word(capsys, topic):
    assert cli.run(["help", *topic.split()]) == 0
    assert capsys.readouterr().out.startswith(f"Usage: guards {topic}".strip() + " [OPTIONS]")


@pytest.mark.parametrize(("error", "status"), [(EOFError, 2), (KeyboardInterrupt, 130)])
def test_only_an_interrupt_ends_a_run_without_a_word(monkeypatch, capsys, tmp_path, error, status):
    def fail(**_):
        raise error

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(explain.command, "callback", fail)
    assert cli.run(["explain"]) == status
    assert ("unexpected EOFError" in capsys.readouterr().err) == (status == 2)


@pytest.mark.parametrize("command", ["check", "check --all", "verify -- true", "ci --base main"])
@pytest.mark.parametrize("folder", [".git", "bare.git"])
def test_no_working_tree_is_not_a_clean_one(repo, command, folder):
    repo.commit({".guards/config.toml": '[checks]\ntests = "true"\n'})
    repo.git("clone", "-q", "--bare", ".", "bare.git")
    done = repo.guards(*command.split(), cwd=folder)
    assert (done.returncode, "needs a working tree" in done.stderr) == (2, True)
