import os

from guards.git import sources
from guards.git.scratch import Draft, scratch_history


def test_each_draft_is_a_real_commit_with_a_parent_of_its_own():
    odd = 'a "b"\n/é.sh'
    drafts = [
        Draft({"gone": "1", odd: "2"}, {odd: "3\r\n"}, "Fix\n\n# kept\n", "A B <a@b>"),
        Draft({}, {"x": ""}),
    ]
    with scratch_history(drafts) as (repository, commits):
        first, second = (sources.committed(repository, commit) for commit in commits)
        assert [edit.path for edit in first.edits] == [odd, "gone"]
        assert first.edits[0].new.load() == b"3\r\n"
        assert first.message[:2] == ("Fix\n\n# kept\n", "A B <a@b>")
        assert [edit.path for edit in second.edits] == ["x"]
        assert len(repository.list_commits(commits[1])) == 2
    assert not os.path.exists(repository.root)


def test_neither_a_hooks_variables_nor_the_users_config_reach_it(repo, monkeypatch):
    repo.commit({"a": "1"})
    dot_git = repo.path / ".git"
    before = {file: file.read_bytes() for file in dot_git.rglob("*") if file.is_file()}
    with open(os.path.expanduser("~/.gitconfig"), "w") as config:
        config.write("[not valid")
    monkeypatch.setenv("GIT_DIR", str(dot_git))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(dot_git / "objects"))
    monkeypatch.setenv("GIT_QUARANTINE_PATH", str(dot_git / "objects"))
    with scratch_history([Draft({}, {"b": "2"})]) as (repository, (commit,)):
        assert sources.committed(repository, commit).after.read("b") == b"2"
    assert os.environ["GIT_DIR"] == str(dot_git)
    assert {file: file.read_bytes() for file in dot_git.rglob("*") if file.is_file()} == before
