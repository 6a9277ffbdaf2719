"""From `guards init` to `guards ci`, in each state that a repository can be in."""

import pytest

from tests.in_process import InProcess
from tests.install.helpers import (
    RUNNER_CONFIG,
    assert_passes,
    assert_refused_once,
    init,
    init_natively,
    install_runner,
    said,
)
from tests.support import DANGEROUS, FIXED

OLD = {
    ".guards/config.toml": 'protected_branches = ["trunk"]\nchecks.tests = "test -d near"\n',
    "far/old.sh": DANGEROUS,
    "near/notes.txt": "",
}


def first_commit(path):
    repo = InProcess(path)
    repo.stage({**OLD, "far/old.sh": FIXED})
    return repo


def with_history(path, *options):
    repo = InProcess(path, *options)
    repo.commit(OLD)
    return repo


def sha256(path):
    return with_history(path, "--object-format=sha256")


def detached(path):
    repo = with_history(path)
    repo.git("switch", "-q", "--detach")
    return repo


def merging(path):
    repo = with_history(path)
    repo.git("switch", "-qc", "side")
    repo.commit({"far/old-too.sh": "rm -rf /usr\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    return repo


def rebasing(path):
    repo = with_history(path)
    repo.commit({"b.txt": ""})
    repo.run("git", "rebase", "--exec", "false", "HEAD~")
    assert (repo.path / ".git/rebase-merge").exists()
    return repo


def linked_worktree(path):
    with_history(path).git("worktree", "add", "-q", "../linked")
    return InProcess(path.parent / "linked")


def submodule(path):
    inner, outer = with_history(path), InProcess(path.parent / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.path, "inner")
    assert outer.report("check")["findings"] == []
    return InProcess(outer.path / "inner")


def sparse_index(path):
    repo = with_history(path)
    repo.git("sparse-checkout", "set", "--sparse-index", "near")
    assert not (repo.path / ".guards").exists()
    return repo


def set_up(repo, runner):
    if runner == "prek":
        repo.write({RUNNER_CONFIG: "repos: []\n"})
        install_runner(repo, runner)
    output = init_natively(repo, cwd="near") if runner == "native" else init(repo, cwd="near")
    assert (f"through {runner}" in output) == (runner != "native")
    repo.git("add", "--all")


@pytest.mark.parametrize(
    ("state", "runner"),
    [
        (first_commit, "native"),
        (sha256, "prek"),
        (detached, "native"),
        (merging, "native"),
        (rebasing, "native"),
        (linked_worktree, "pre-commit"),
        (submodule, "prek"),
        (sparse_index, "native"),
    ],
)
def test_real_commits_from_a_subfolder(tmp_path, state, runner):
    repo = state(tmp_path / "repo")
    set_up(repo, runner)

    def commit(line):
        return repo.run("git", "commit", "-m", f"Work\n\n{line}\nOpen: none", cwd="near")

    repo.stage({"near/new.sh": "rm -rf /etc\n"})
    line = repo.guards("verify", cwd="near").stdout.strip()
    assert_refused_once(done := commit(line), "danger/fs-wipe  near/new.sh:1")
    assert "far/old" not in said(done)

    repo.stage({"near/new.sh": FIXED})
    assert "stale: near/new.sh changed" in said(commit(line))
    line = repo.guards("verify", cwd="near").stdout.strip()
    assert_passes(done := commit(line))
    assert "unbacked" not in said(done)
    assert line.endswith(repo.git("rev-parse", "HEAD^{tree}")[:8])

    skipped = repo.commit({"near/skipped.sh": DANGEROUS})
    review = repo.report("ci", "--base", "HEAD~", cwd="near")
    assert [finding["commit"] for finding in review["findings"]] == [skipped]
    assert [check["passed"] for check in review["checks"]] == [True]
    assert skipped[:12] in repo.guards("calibrate", "--history", cwd="near").stdout


@pytest.mark.parametrize("state", [submodule, sparse_index])
def test_the_doctor_finds_the_hooks_and_the_config(tmp_path, state):
    repo = state(tmp_path / "repo")
    set_up(repo, "native")
    assert_passes(done := repo.guards("doctor", cwd="near"))
    assert "refused a deletion of trunk" in done.stdout


@pytest.mark.parametrize(
    "command", ["init", "doctor", "calibrate --write", "label existing accepted --reason x"]
)
def test_inside_the_git_folder_nothing_is_written(tmp_path, command):
    repo = with_history(tmp_path / "repo")
    done = repo.guards(*command.split(), cwd=".git")
    assert (done.returncode, "needs a working tree" in done.stderr) == (2, True)
    assert not (repo.path / ".git/.guards").exists()
