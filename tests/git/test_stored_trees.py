"""A commit's files are read from git's tree objects. `git ls-tree` is the oracle."""

import pytest

from guards.git import objects
from guards.git.repository import Repository
from guards.git.trees import StoredTree
from tests.support import Scratch

FILES = {
    "a.sh": "top",
    "a/b/c.txt": "deep",
    "a-b": "sorts between",
    "line\nbreak": "odd",
    "größe/ x": "wide",
}


@pytest.fixture(params=["sha1", "sha256"])
def scratch(request, tmp_path):
    scratch = Scratch(tmp_path / "repo", f"--object-format={request.param}")
    (scratch.path / "link").symlink_to("a")
    scratch.git("add", "link")
    scratch.commit(FILES)
    return scratch


def test_the_files_are_those_that_git_lists(scratch):
    listed = scratch.git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]
    with Repository(str(scratch.path)) as repository:
        tree = StoredTree(repository, "HEAD")
        assert list(tree.paths()) == [path for path in listed if path != "link"]
        assert {path: tree.read(path).decode() for path in tree.paths()} == FILES
        assert tree.read("a/../a/./b/c.txt") == b"deep"
        for path in ("", ".", "a", "a.sh/x", "../a.sh", "/a.sh", "link/b/c.txt", "absent/x"):
            assert tree.read(path) is None, path
        assert list(StoredTree(repository, repository.empty_tree).paths()) == []


def test_a_name_that_moves_is_never_answered_from_memory(scratch):
    with Repository(str(scratch.path)) as repository:
        assert StoredTree(repository, "HEAD").read("a.sh") == b"top"
        scratch.commit({"a.sh": "changed"})
        assert StoredTree(repository, "HEAD").read("a.sh") == b"changed"


def test_memory_is_bounded_and_a_large_tree_is_whole(scratch, monkeypatch):
    monkeypatch.setattr(objects, "_REMEMBERED_BYTES", 700)
    monkeypatch.setattr(objects, "MAX_FILE_BYTES", 20)
    with Repository(str(scratch.path)) as repository:
        tree = StoredTree(repository, "HEAD")
        assert {path: tree.read(path).decode() for path in tree.paths()} == FILES
        assert len(repository.objects._recent) <= 2
