"""Gemini CLI: https://github.com/google-gemini/gemini-cli/blob/main/docs/hooks/reference.md"""

from guards.agents.adapters import SYSTEM_SHELL, Adapter, Answer, event_name
from guards.agents.events import CommandProposed, Event, Stopping, TurnStarted
from guards.agents.payload import Payload

_SHELL_TOOL = "run_shell_command"
_TELLING = {"tool_input": "BeforeTool", "prompt_response": "AfterAgent"}


def _read(payload: Payload) -> Event | None:
    match event_name(payload, _TELLING):
        case "BeforeAgent":
            return TurnStarted()
        case "BeforeTool" if payload.text("tool_name") in (_SHELL_TOOL, ""):
            call = payload.inner("tool_input")
            return CommandProposed(call.command(), SYSTEM_SHELL, call.text("dir_path", "directory"))
        case "AfterAgent":
            return Stopping(payload.text("prompt_response"), "", payload.flag("stop_hook_active"))
    return None


def _deny(reason: str) -> Answer:
    return {"decision": "deny", "reason": reason}


ADAPTER = Adapter(
    vendor="gemini",
    read=_read,
    refuse_command=_deny,
    refuse_stop=_deny,
    settings_file=".gemini/settings.json",
    events={"BeforeAgent": "", "BeforeTool": _SHELL_TOOL, "AfterAgent": ""},
    notice_field="systemMessage",
    after_setup="Gemini CLI runs a project's hooks only in a folder that you have trusted.",
)
