"""The places where people commit that other tests do not visit."""

import pytest

from tests.support import DANGEROUS, Scratch


def detached(repo):
    repo.git("switch", "-q", "--detach")
    return repo


def rebasing(repo):
    repo.commit({"b.txt": ""})
    repo.run("git", "rebase", "--exec", "false", "HEAD~")
    assert (repo.path / ".git/rebase-merge").exists()
    return repo


def linked_worktree(repo):
    repo.git("worktree", "add", "-q", "../linked")
    return Scratch(repo.path.parent / "linked")


def submodule(repo):
    outer = Scratch(repo.path.parent / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.path, "inner")
    assert outer.report("check")["findings"] == []
    return Scratch(outer.path / "inner")


def sparse_index(repo):
    repo.git("sparse-checkout", "set", "--sparse-index", "near")
    return repo


@pytest.mark.parametrize("enter", [detached, rebasing, linked_worktree, submodule, sparse_index])
def test_a_real_commit_from_a_subfolder_answers_for_what_it_brings(repo, tmp_path, enter):
    repo.commit({"far/old.sh": DANGEROUS})
    place = enter(repo)
    hook = tmp_path / "hooks/pre-commit"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexec guards check\n")
    hook.chmod(0o755)
    place.stage({"near/new.sh": "rm -rf /etc\n"})
    done = place.run("git", "-c", f"core.hooksPath={hook.parent}", "commit", "-m", "x", cwd="near")
    assert done.returncode == 1
    assert "near/new.sh:1" in done.stderr
    assert "old.sh" not in done.stderr
