"""The settings under `.guards/` are obeyed or refused, never passed over."""

import pytest

from tests.support import DANGEROUS

CONFIG = ".guards/config.toml"


@pytest.fixture(params=["--no-sparse-index", "--sparse-index"])
def sparse(repo, request):
    repo.commit({CONFIG: '[checks]\ntests = "true"\n', "near/a.sh": DANGEROUS})
    assert repo.guards("label", "existing", "accepted", "--reason", "first").returncode == 0
    repo.git("add", ".guards")
    repo.commit()
    repo.git("sparse-checkout", "set", request.param, "near")
    assert not (repo.path / ".guards").exists()
    return repo


def test_a_sparse_checkout_keeps_its_checks(sparse):
    forged = sparse.guards("closeout", "-", input="S\n\nVerified: tests exit 0\nOpen: none\n")
    assert "closeout/false-claim" in forged.stdout
    line = sparse.guards("verify").stdout
    assert sparse.report("closeout", "-", input=f"S\n\n{line}Open: none\n")["findings"] == []


def test_a_sparse_checkout_keeps_its_labels(sparse):
    assert sparse.report("check", "--all")["findings"] == []
    sparse.stage({"near/b.sh": DANGEROUS})
    (finding,) = sparse.report("check")["findings"]
    sparse.guards("label", finding["fingerprint"], "wrong", "--reason", "second")
    excused = sparse.report("check", "--all")["excused"]
    assert [each["excuse"]["reason"] for each in excused] == ["first", "second"]


def test_a_deleted_config_is_not_taken_for_one_that_is_left_out(sparse):
    sparse.git("sparse-checkout", "add", ".guards")
    sparse.write({CONFIG: None})
    assert "names no checks" in sparse.guards("verify").stderr


@pytest.mark.parametrize(
    ("name", "target"), [(".guards", "shared"), (CONFIG, "shared/config.toml")]
)
def test_settings_behind_a_symlink_are_refused(repo, name, target):
    repo.write({"shared/config.toml": ""})
    (repo.path / name).parent.mkdir(exist_ok=True)
    (repo.path / name).symlink_to(repo.path / target)
    done = repo.guards("check")
    assert (done.returncode, f"{name} is a symlink" in done.stderr) == (2, True)


def test_a_folder_in_place_of_the_config_is_refused(repo):
    (repo.path / CONFIG).mkdir(parents=True)
    assert f"{CONFIG} is a folder" in repo.guards("check").stderr
