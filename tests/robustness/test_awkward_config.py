"""Config that is valid to begin with, and built to be slow or too large."""

import signal

import pytest

from guards.core import records
from guards.core.config import load
from guards.core.config.patterns import matches_any
from guards.core.errors import GuardsError


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_parse_that_does_not_end_is_refused(monkeypatch):
    monkeypatch.setattr(records, "MAX_PARSE_SECONDS", 0.05)
    with pytest.raises(GuardsError, match=r"config\.toml was not parsed within"):
        load.parse_config(b"a = [" + b"1," * 2_000_000 + b"]", ())


@pytest.mark.parametrize("key", ["version", "calibration.max_holdout_rate"])
def test_a_number_too_large_to_print_is_named(key):
    with pytest.raises(GuardsError, match=f"'{key}' is too large"):
        load.parse_config(f"{key} = 0x{'f' * 5000}".encode(), ())


@pytest.mark.parametrize(
    ("path", "expected"), [("a" * 99, False), ("a" * 19 + "b", False), ("x/" + "ab" * 20, True)]
)
def test_a_pattern_of_many_stars_is_answered(path, expected):
    assert matches_any(("*a" * 20 + "*b",), path) is expected
