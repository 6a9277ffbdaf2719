import pytest

from guards.catalog import read_policy
from guards.core.change import MemoryTree
from guards.core.config import CONFIG_PATH
from guards.core.errors import GuardsError


def load(text, encoding="utf-8"):
    return read_policy(MemoryTree({CONFIG_PATH: text.encode(encoding)})).config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_reads_the_same_however_it_was_saved(encoding):
    config = load('ignore = ["café/"]\r\n[closeout]\r\nrequire = "all"', encoding)
    assert (config.ignore, config.closeout.require) == (("café/",), "all")


def test_a_rule_level_wins_over_its_guard():
    config = load('[levels]\ndanger = "warn"\nfs-wipe = "block"')
    assert config.level_of("danger", "fs-wipe") == "block"
    assert config.level_of("danger", "git-history") == "warn"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("ignroe = []", "unknown key 'ignroe'; did you mean 'ignore'?"),
        ("[closeout]\nrequre = 'all'", "unknown key 'closeout.requre'; did you mean 'require'?"),
        ("[clseout]", "did you mean 'closeout'?"),
        ("allow_hosts = []", "it belongs under [danger]"),
        ("[danger]\nignore = []", "it belongs above the first table"),
        ("[levels]\nfs-wip = 'warn'", "did you mean 'fs-wipe'?"),
        ("[levels]\nfs-wipe = 'loud'", 'must be "block" or "warn" or "off"'),
        ("ignore = 'vendor'", "'ignore' must be a list"),
        ("ignore = [1]", "'ignore[0]' must be a string"),
        ("[calibration]\nmax_holdout_rate = nan", "must be zero or more"),
        ("[[danger.custom]]\nname = 'x'", "'danger.custom[0].command' is missing"),
        ("[calibration]\nmax_holdout_rate = 5", "for 5% write 0.05"),
        ("[checks]\ntests = ' '", "'checks.tests' has no command"),
        ("[checks]\n'' = 'true'", "has no name"),
        ("ignore = ['vendor/', '!vendor/ours']", "cannot take a path back with '!vendor/ours'"),
        ("ignore = [", "not valid TOML"),
        ("version = 2\nnew_key = 1", "format version 2"),
    ],
)
def test_a_mistake_is_named(text, error):
    with pytest.raises(GuardsError) as raised:
        load(text)
    assert error in str(raised.value)
