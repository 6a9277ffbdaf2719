"""Installed outside the checkout, from a wheel and from a git URL."""

import json
import zipfile

import yaml

from tests.install.helpers import RUNNER_CONFIG, assert_guarded, assert_passes, plain_shell, said
from tests.support import FIXED


def test_the_wheel_holds_every_source_file_and_only_our_package(source, wheel):
    tracked = source.git("ls-files", "guards", "hooks", "fixtures").splitlines()
    wanted = {"guards/" + path.removeprefix("guards/") for path in tracked}
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == wanted


def test_a_wheel_with_no_runner_uses_the_native_hooks(repo, wheel, environment_with):
    guards = environment_with("from-wheel", wheel) / "guards"
    repo.write({"guards/__init__.py": "raise SystemExit('the user has a package of this name')\n"})
    assert_passes(repo.run(guards, "init", env=plain_shell()))
    assert "repo: local" in (repo.path / RUNNER_CONFIG).read_text()
    assert "Managed by repo-guards" in (repo.path / ".git/hooks/pre-commit").read_text()
    assert_guarded(repo)
    assert_passes(repo.run(guards, "doctor", env=plain_shell()))
    assert_calibrates(repo, guards)


def test_a_git_install_pins_its_own_url_and_commit(
    repo, pin, git_url, runner_cache, environment_with
):
    guards = environment_with("from-git", git_url) / "guards"
    done = repo.run(guards, "init", env=runner_cache)
    assert "through pre-commit" in done.stdout, said(done)
    (entry,) = yaml.safe_load((repo.path / RUNNER_CONFIG).read_text())["repos"]
    assert (entry["repo"], entry["rev"]) == pin
    assert_guarded(repo, **runner_cache)
    assert_passes(repo.run(guards, "doctor", env=runner_cache))
    # The wheel is built from this URL, so its test has shown that the fixtures are shipped.
    repo.commit({"tidy.sh": FIXED})
    assert_calibrates(repo, guards, "--history")


def assert_calibrates(repo, guards, *options):
    done = repo.run(guards, "calibrate", *options, "--format", "json", env=plain_shell())
    assert_passes(done)
    (rule,) = (each for each in json.loads(done.stdout)["rules"] if each["rule"] == "fs-wipe")
    assert rule["of"] > 0
    assert rule["caught"] > 0
