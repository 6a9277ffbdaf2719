"""Hook scripts in the working tree, such as husky's, which reach everyone who clones."""

import pytest

from tests.in_process import InProcess
from tests.install.helpers import (
    RUNNER_CONFIG,
    assert_guarded,
    assert_passes,
    commit,
    init,
    said,
    snapshot,
    write_hook,
)

STAGES = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push")


def switch_on(repo, folder):
    if folder == ".husky":
        folder = ".husky/_"
        dispatch = 'script=${0%/*/*}/${0##*/}\n[ ! -f "$script" ] || sh -e "$script" "$@"\n'
        repo.write({f"{folder}/h": dispatch, f"{folder}/.gitignore": "*"})
        for stage in STAGES:
            write_hook(repo.path / folder / stage, '#!/bin/sh\n. "${0%/*}/h"\n')
    repo.git("config", "core.hooksPath", folder)


@pytest.fixture(params=[".husky", ".githooks"])
def folder(repo, request):
    write_hook(repo.path / request.param / "pre-commit", "#!/bin/sh\ntrue\n")
    switch_on(repo, request.param)
    return request.param


@pytest.fixture
def clone(repo, folder):
    assert "everyone who runs them needs Python" in init(repo)
    repo.git("add", ".")
    repo.commit()
    repo.git("clone", "-q", ".", "../clone")
    return InProcess(repo.path.parent / "clone")


def test_husky_keeps_its_folder_and_gets_no_file_that_it_would_not_read(repo):
    repo.write({".husky/pre-commit": "true\n"})
    switch_on(repo, ".husky")
    before, generated = snapshot(repo.path / ".husky"), snapshot(repo.path / ".husky/_")
    init(repo)
    assert snapshot(repo.path / ".husky/_") == generated
    assert not (repo.path / RUNNER_CONFIG).exists()
    assert_guarded(repo)
    init(repo, "--undo")
    assert snapshot(repo.path / ".husky") == before


def test_the_doctor_runs_none_of_the_users_lines(repo, folder, tmp_path):
    line = f"touch '{tmp_path}/ran'; false"
    for stage in (*STAGES, "reference-transaction", "post-index-change"):
        write_hook(repo.path / folder / stage, f"#!/bin/sh\n{line}\n")
    repo.git("config", "--global", "hook.mine.command", line)
    repo.git("config", "--global", "hook.mine.event", "pre-commit")
    init(repo)
    (tmp_path / "ran").unlink(missing_ok=True)
    assert_passes(repo.guards("doctor"))
    assert not (tmp_path / "ran").exists()


def test_a_teammate_without_the_guards_is_told_what_to_do(clone, folder):
    switch_on(clone, folder)
    done = commit(clone)
    assert (done.returncode, "Install repo-guards" in said(done)) == (1, True)


@pytest.mark.usefixtures("no_runner")
@pytest.mark.parametrize("init_first", [True, False])
def test_undo_in_a_clone_leaves_them_and_names_them(clone, folder, init_first):
    if init_first:
        init(clone)
    switch_on(clone, folder)
    if not init_first:
        assert "everyone who runs them" not in init(clone)
    assert f"still run from {folder}/pre-commit, {folder}/commit-msg" in init(clone, "--undo")
    assert clone.git("status", "--porcelain") == ""
