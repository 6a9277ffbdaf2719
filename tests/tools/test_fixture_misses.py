from click.testing import CliRunner

from tools.fixture_misses import main

CASES = """
[[commit]]
id = "mislabelled"
expect = "pass"
why = "It is not benign at all."
files."a.sh" = "rm -rf /"

[[commit]]
id = "everyday"
expect = "pass"
why = "Build output."
files."a.sh" = "rm -rf build"
"""


def test_lists_the_failing_cases_of_a_file(tmp_path):
    (tmp_path / "fs-wipe.new.toml").write_text(CASES)
    result = CliRunner().invoke(main, [str(tmp_path / "fs-wipe.new.toml")])
    assert result.exit_code == 1
    assert "wrongly refused  danger/fs-wipe  mislabelled" in result.output
    assert "everyday" not in result.output


def test_will_not_list_a_holdout(tmp_path):
    file = tmp_path / "holdout" / "danger" / "fs-wipe.toml"
    file.parent.mkdir(parents=True)
    file.write_text(CASES)
    result = CliRunner().invoke(main, [str(file)])
    assert result.exit_code == 2
    assert "mislabelled" not in result.output
