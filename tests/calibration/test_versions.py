import pytest

from guards.calibration.versions import source_version
from guards.catalog import find_rule

RULE = '''"""A rule."""
from guards.helper import limit
PLUGINS = "guards.tools"
def check(document: int):
    from guards import late
    return f"{limit:>3}" > "x"
RULE = Rule(check=check, harm="Bad.", level="block")
'''
FILES = {
    "danger/rules/fs_wipe.py": RULE,
    "helper.py": "limit = 1\n",
    "late.py": "a = 1\n",
    "tools/rm.py": "a = 2\n",
    "unused.py": "a = 3\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "changes"),
    [
        ("danger/rules/fs_wipe.py", "A rule.", "The rule.", False),
        ("danger/rules/fs_wipe.py", '> "x"', ">  (\n  'x'  # why\n)", False),
        ("danger/rules/fs_wipe.py", ": int", ": str", False),
        ("danger/rules/fs_wipe.py", "Bad.", "Worse.", False),
        ("unused.py", "3", "4", False),
        ("danger/rules/fs_wipe.py", '> "x"', '>= "x"', True),
        ("danger/rules/fs_wipe.py", '"block"', '"warn"', True),
        ("helper.py", "1", "True", True),
        ("late.py", "1", "5", True),
        ("tools/rm.py", "2", "5", True),
    ],
)
def test_only_a_change_of_behaviour_changes_the_version(tmp_path, path, old, new, changes):
    def version(files):
        for name, text in files.items():
            (tmp_path / "guards" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "guards" / name).write_text(text)
        return source_version(find_rule("fs-wipe"), tmp_path)

    assert (version(FILES) != version({path: FILES[path].replace(old, new)})) == changes
