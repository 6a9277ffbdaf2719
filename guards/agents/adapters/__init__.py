"""One module for each vendor's hook protocol, holding an `ADAPTER`. None of them judges."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from guards.agents.events import Event
from guards.agents.payload import Payload
from guards.core.errors import GuardsError, did_you_mean
from guards.core.live import Shell
from guards.core.plugins import load_plugin, plugin_names

Answer = Mapping[str, object]

# For the vendors whose one shell tool runs whatever the system has.
SYSTEM_SHELL: Shell = "powershell" if os.name == "nt" else "sh"
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini"}


class Adapter(NamedTuple):
    vendor: str
    read: Callable[[Payload], Event | None]  # None for what is not our business
    refuse_command: Callable[[str], Answer]
    refuse_stop: Callable[[str], Answer]
    settings_file: str
    events: Mapping[str, str]  # those to listen for, each with its matcher or ""
    nests_handlers: bool = True  # in groups under a matcher; the other layout has a "version"
    # Never "allow", which would skip a question that the vendor was going to ask.
    no_opinion: Answer | None = None
    notice_field: str = ""  # shows a text to the person, and decides nothing
    powershell_field: str = ""  # holds the handler's command for Windows
    after_setup: str = ""


def vendors() -> list[str]:
    return plugin_names(__name__)


def adapter_for(name: str) -> Adapter:
    vendor = _ALIASES.get(name.lower(), name.lower())
    if vendor not in vendors():
        hint = did_you_mean(name, vendors()) or f"; choose from {', '.join(vendors())}"
        raise GuardsError(f"there is no vendor '{name}'{hint}")
    adapter: Adapter = load_plugin(__name__, vendor).ADAPTER
    return adapter


def event_name(payload: Payload, by_field: Mapping[str, str]) -> str:
    """As the payload gives it, or else as the first telling field does."""
    implied = (event for field, event in by_field.items() if payload.has(field))
    name = payload.text("hook_event_name") or next(implied, "")
    if not name:
        raise GuardsError("the hook's input names no event")
    return name


def block(reason: str) -> Answer:
    return {"decision": "block", "reason": reason}
