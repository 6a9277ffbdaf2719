"""The user's keys and base URLs, from the environment and from `.env`."""

import os
from collections.abc import Mapping

from guards.spend.meter.secrets import Secrets
from guards.spend.meter.upstreams import (
    ROUTING_VARIABLES,
    dummies_for,
    keys_in,
    metered_environment,
    upstreams_in,
)


class Access:
    def __init__(self, dotenv: Mapping[str, str]) -> None:
        variables = {**dotenv, **os.environ}
        self.upstreams = upstreams_in(variables)
        self.keys = keys_in(dotenv) | keys_in(os.environ)
        self.secrets = Secrets.among(dotenv) | Secrets.among(os.environ)
        # `load_dotenv(override=True)` would bring these back, and go round the meter.
        self.replaces_dotenv = any(name in dotenv for name in ROUTING_VARIABLES)
        # A loader keeps the variables that are set, so each key in the file needs a dummy.
        self._inherited = {**os.environ, **dummies_for(dotenv)}
        if self.replaces_dotenv:
            self._inherited = {**dotenv, **self._inherited, "PYTHON_DOTENV_DISABLED": "1"}

    def environment(self, meter_url: str, base: Mapping[str, str] | None = None) -> dict[str, str]:
        """For a child. `base` takes the place of this process's own variables."""
        return metered_environment(self._inherited if base is None else base, meter_url, self.keys)
