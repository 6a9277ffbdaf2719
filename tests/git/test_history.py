import pytest

from guards.git.history import newest_commits
from guards.git.repository import Repository
from tests.support import Scratch


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_takes_the_commits_that_rev_list_takes(tmp_path, object_format):
    repo = Scratch(tmp_path, f"--object-format={object_format}")
    tree = repo.git("mktree")

    def commit(day, *parents):
        options = [word for parent in parents for word in ("-p", parent)]
        date = {"GIT_COMMITTER_DATE": f"2024-01-{day:02} 12:00 +0000"}
        return repo.git("commit-tree", tree, "-m", str(day), *options, env=date)

    root = commit(1)
    merge = commit(9, commit(6, commit(2, root)), commit(5, commit(7, root)), commit(3))
    head = commit(10, merge)
    with Repository(str(repo.path)) as repository:
        for limit in range(1, 9):
            expected = repo.git("rev-list", "--no-merges", f"-n{limit}", head).split()
            assert newest_commits(repository, head, limit).commits == expected
        assert newest_commits(repository, head).skipped == [(merge, "merge")]
