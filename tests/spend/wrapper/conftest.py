import pytest

from tests.spend.meter.stand_in import CONFIG, StandIn
from tests.spend.wrapper.terminal import ONE_CALL


@pytest.fixture
def vendor(monkeypatch):
    with StandIn() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def project(repo, vendor):
    """A repository whose job.py makes one paid call to the stand-in."""
    repo.write({".guards/config.toml": CONFIG, "job.py": ONE_CALL})
    return repo
