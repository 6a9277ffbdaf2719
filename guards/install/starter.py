"""The first `.guards/config.toml`. It sets no levels, so the measured rates decide."""

import json
import re
from collections.abc import Mapping

from guards.core.config import CONFIG_VERSION, DEFAULT_CONFIG
from guards.git.repository import Repository
from guards.install.branches import unprotected_trunk


def starter_config(repository: Repository, checks: Mapping[str, str]) -> str:
    trunk = unprotected_trunk(repository, DEFAULT_CONFIG)
    branches = ", ".join(map(_string, filter(None, [*DEFAULT_CONFIG.protected_branches, trunk])))
    named = [f"{_key(name)} = {_string(command)}" for name, command in checks.items()]
    lines = [
        "# Every key is optional. `guards explain` lists the rules, with their levels and rates.",
        f"version = {CONFIG_VERSION}",
        f"protected_branches = [{branches}]",
        '# ignore = ["vendor/"]',
        "",
        "[closeout]",
        '# Whose commits need a close-out: "agents", "all" or "none".',
        f"require = {_string(DEFAULT_CONFIG.closeout.require)}",
        "",
        "# `guards verify` and `guards ci` run these, and a close-out accounts for each.",
        "[checks]",
        *(named or ['# tests = "pytest -q"']),
    ]
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
