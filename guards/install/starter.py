"""The first `.guards/config.toml`. It sets no levels, so the measured rates decide."""

import json
import re
from collections.abc import Mapping

from guards.core.config import CONFIG_VERSION, DEFAULT_CONFIG
from guards.git.repository import Repository


def starter_config(repository: Repository, checks: Mapping[str, str]) -> str:
    branches = ", ".join(map(_string, _protected_branches(repository)))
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


def _protected_branches(repository: Repository) -> list[str]:
    head = repository.ask("symbolic-ref", "-q", "refs/remotes/origin/HEAD", allow=[1])
    default = head.removeprefix("refs/remotes/origin/")
    return list(dict.fromkeys(filter(None, [*DEFAULT_CONFIG.protected_branches, default])))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
