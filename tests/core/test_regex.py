import pkgutil
import re
from importlib import import_module

import pytest

import guards
from guards.core.regex import _Deferred, regex


def test_it_answers_as_a_compiled_pattern_does():
    pattern = regex(r"a(b+)", re.IGNORECASE)
    assert pattern.search("xABB")[1] == "BB"
    assert pattern.sub(r"\1", "ab ab") == "b b"
    assert pattern.match("xab", 1).span() == (1, 3)


def test_it_is_compiled_only_when_used():
    pattern = regex("(")
    with pytest.raises(re.error):
        pattern.match("")


def test_every_deferred_pattern_of_the_package_compiles():
    names = [each.name for each in pkgutil.walk_packages(guards.__path__, "guards.")]
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    patterns = [v for each in modules for v in vars(each).values() if isinstance(v, _Deferred)]
    assert len(patterns) > 50
    assert all(pattern.groups >= 0 for pattern in patterns)
