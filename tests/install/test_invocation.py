"""What the file hook judges under each way that pre-commit and prek can call it."""

import json

import pytest

from guards.install.runner_edit import repo_item
from tests.install.helpers import (
    RUNNER_CONFIG,
    assert_passes,
    assert_refused_once,
    install_runner,
    said,
)
from tests.support import DANGEROUS, FIXED

OTHER_DANGER = DANGEROUS.replace("OUT_DIR", "CACHE")


@pytest.fixture(params=["pre-commit", "prek"])
def runner(request):
    return request.param


def configure(repo, runner, top=None, **hook):
    item = repo_item(None, ["pre-commit"])
    item["hooks"][0].update(hook)
    repo.commit({RUNNER_CONFIG: json.dumps({**(top or {}), "repos": [item]})})
    install_runner(repo, runner)


def commit(repo, files):
    repo.stage(files)
    return repo.run("git", "commit", "-m", "Change something")


@pytest.mark.parametrize("selection", [["--files", "job.sh"], ["--all-files"]])
def test_a_clean_tree_is_scanned_whole(repo, runner, selection):
    configure(repo, runner)
    repo.commit({"job.sh": DANGEROUS})
    assert_refused_once(repo.run(runner, "run", *selection))


def test_all_files_is_no_silent_pass_without_file_names(repo, runner):
    configure(repo, runner, pass_filenames=False, exclude="^vendor/")
    repo.commit({"job.sh": DANGEROUS, "vendor/job.sh": OTHER_DANGER})
    assert_refused_once(repo.run(runner, "run", "--all-files"), "danger/fs-wipe  job.sh")
    assert_passes(commit(repo, {"vendor/more.sh": DANGEROUS}))
    assert_refused_once(commit(repo, {"new.sh": DANGEROUS}))


def test_a_range_reports_only_what_it_introduces(repo, runner):
    configure(repo, runner)
    base = repo.commit({"old.sh": DANGEROUS})
    middle = repo.commit({"old.sh": DANGEROUS + "echo done\n"})
    repo.commit({"new.sh": OTHER_DANGER})
    assert_passes(repo.run(runner, "run", "--from-ref", base, "--to-ref", middle))
    assert_refused_once(repo.run(runner, "run", "--from-ref", base, "--to-ref", "HEAD"))


@pytest.mark.parametrize(
    ("top", "hook"),
    [({"exclude": "^vendor/"}, {}), ({}, {"files": "^src/"}), ({}, {"exclude_types": ["bash"]})],
)
def test_excluded_files_stay_quiet_alone_or_among_others(repo, runner, top, hook):
    configure(repo, runner, top, **hook)
    assert_passes(commit(repo, {"vendor/a.bash": DANGEROUS}))
    assert_refused_once(commit(repo, {"vendor/b.bash": DANGEROUS, "src/c.sh": OTHER_DANGER}))


def test_a_conflicted_merge_answers_only_for_what_no_parent_had(repo, runner):
    configure(repo, runner)
    repo.commit({"both.sh": FIXED, "calm.sh": FIXED})
    repo.git("checkout", "-q", "-b", "side")
    repo.commit({"both.sh": FIXED + "echo side\n", "theirs.sh": DANGEROUS})
    repo.git("checkout", "-q", "main")
    repo.commit({"both.sh": FIXED + "echo main\n"})
    assert repo.run("git", "merge", "side").returncode == 1
    done = commit(repo, {"both.sh": FIXED, "calm.sh": OTHER_DANGER})
    assert_refused_once(done)
    assert "calm.sh:2" in said(done)
    assert_passes(commit(repo, {"calm.sh": FIXED}))


def test_a_file_name_is_never_an_option(repo):
    configure(repo, "pre-commit")
    assert_refused_once(commit(repo, {"--help": DANGEROUS}))
    for name in ("--only", "--staged", "-rf", "résumé v2"):
        repo.write({name: DANGEROUS})
        assert_refused_once(repo.guards("hook", "pre-commit", name), f"danger/fs-wipe  {name}:")
