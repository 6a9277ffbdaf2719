"""Hooks declared in git's config, which a redirected hooks folder cannot skip."""

import json

import pytest

from guards.install.runner_edit import repo_item
from tests.install.helpers import (
    RUNNER_CONFIG,
    assert_guarded,
    assert_passes,
    assert_refused_once,
    commit,
    init,
    init_natively,
    install_runner,
    needs_config_hooks,
    said,
    write_hook,
)
from tests.support import DANGEROUS, Scratch

pytestmark = needs_config_hooks


def redirected_to(folder):
    return {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.hooksPath",
        "GIT_CONFIG_VALUE_0": folder,
    }


def with_prek(repo):
    repo.stage({RUNNER_CONFIG: "repos: []\n"})
    install_runner(repo, "prek")


@pytest.mark.parametrize("folder", ["", "/dev/null", "nowhere"])
def test_a_redirected_folder_skips_nothing(repo, folder):
    init(repo, env=redirected_to(folder))
    assert_guarded(repo, **redirected_to(folder))
    assert_passes(repo.guards("doctor", env=redirected_to(folder)))


def test_a_linked_worktree_is_covered(repo):
    repo.commit()
    init(repo)
    repo.git("worktree", "add", "-q", "../linked")
    assert_guarded(Scratch(repo.path.parent / "linked"), **redirected_to(""))


@pytest.mark.parametrize("setup", ["runner", "native", "runner-forced", "prek"])
def test_each_stage_runs_once(repo, setup, tmp_path):
    if setup == "prek":
        with_prek(repo)
    (init_natively if setup == "native" else init)(repo)
    if setup == "runner-forced":
        install_runner(repo, "pre-commit", "--overwrite")
    repo.git("add", ".")
    write_hook(tmp_path / "counter", '#!/bin/sh\necho "$2" >> .git/log\n')
    repo.git("config", "guards.command", tmp_path / "counter")
    assert_passes(commit(repo))
    assert_passes(commit(repo, **redirected_to("nowhere")))
    assert (repo.path / ".git/log").read_text() == "pre-commit\ncommit-msg\n" * 2


def test_what_prek_was_asked_to_register_is_undone(repo):
    with_prek(repo)
    before = (repo.path / ".git/config").read_text()
    assert "through prek" in init(repo)
    assert "already set up" in init(repo)
    init(repo, "--undo")
    assert (repo.path / ".git/config").read_text() == before


def test_prek_alone_is_seen_to_be_live(repo):
    repo.stage({RUNNER_CONFIG: json.dumps({"repos": [repo_item(None)]})})
    install_runner(repo, "prek", "-t", "pre-commit", "-t", "commit-msg")
    assert "warning" not in said(repo.run("git", "commit", "-m", "Start"))
    assert_passes(repo.guards("doctor"))
    assert repo.guards("doctor", env={"SKIP": "guards"}).returncode == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("prek.toml", []),
        ("other.yaml", ["--config", "other.yaml"]),
        ("a.txt", ["--skip", "guards"]),
    ],
)
def test_a_prek_that_passes_over_our_entries_is_not_relied_on(repo, name, options):
    repo.stage(
        {RUNNER_CONFIG: "repos: []\n", name: "repos = []" if "toml" in name else "repos: []"}
    )
    install_runner(repo, "prek", *options)
    init_natively(repo)
    repo.git("add", ".")
    assert_refused_once(commit(repo, {"clean.sh": DANGEROUS}))


def test_undo_removes_them(repo):
    init(repo)
    init(repo, "--undo")
    assert "guards" not in (repo.path / ".git/config").read_text()
    assert said(commit(repo, {"clean.sh": DANGEROUS}, **redirected_to(""))).count("refused") == 0
