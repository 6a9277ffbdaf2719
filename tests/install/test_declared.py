"""Hooks declared in git's config, which a redirected hooks folder cannot skip."""

import pytest

from tests.install.helpers import (
    assert_guarded,
    assert_passes,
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


@pytest.mark.parametrize("setup", ["runner", "native", "runner-forced"])
def test_each_stage_runs_once(repo, setup, tmp_path):
    (init_natively if setup == "native" else init)(repo)
    if setup == "runner-forced":
        install_runner(repo, "pre-commit", "--overwrite")
    write_hook(tmp_path / "counter", '#!/bin/sh\necho "$2" >> .git/log\n')
    repo.git("config", "guards.command", tmp_path / "counter")
    assert_passes(commit(repo))
    assert (repo.path / ".git/log").read_text() == "pre-commit\ncommit-msg\n"


def test_undo_removes_them(repo):
    init(repo)
    init(repo, "--undo")
    assert "guards" not in (repo.path / ".git/config").read_text()
    assert said(commit(repo, {"clean.sh": DANGEROUS}, **redirected_to(""))).count("refused") == 0
