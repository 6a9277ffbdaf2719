"""Cursor: https://cursor.com/docs/hooks"""

from guards.agents.adapters import SYSTEM_SHELL, Adapter, Answer, event_name
from guards.agents.events import CommandProposed, Event, Replied, Stopping, TurnStarted
from guards.agents.payload import Payload

_TELLING = {"command": "beforeShellExecution", "text": "afterAgentResponse", "status": "stop"}


def _read(payload: Payload) -> Event | None:
    match event_name(payload, _TELLING):
        case "beforeSubmitPrompt":
            return TurnStarted()
        case "beforeShellExecution":
            return CommandProposed(payload.command(), SYSTEM_SHELL)
        case "afterAgentResponse":
            return Replied(payload.text("text"))
        case "stop" if payload.text("status") in ("completed", ""):  # else interrupted, or failed
            return Stopping(None, payload.text("transcript_path"), payload.flag("loop_count"))
    return None


def _deny(reason: str) -> Answer:
    return {"permission": "deny", "user_message": reason, "agent_message": reason}


ADAPTER = Adapter(
    vendor="cursor",
    read=_read,
    refuse_command=_deny,
    refuse_stop=lambda reason: {"followup_message": reason},
    settings_file=".cursor/hooks.json",
    events=dict.fromkeys(
        ("beforeSubmitPrompt", "beforeShellExecution", "afterAgentResponse", "stop"), ""
    ),
    nests_handlers=False,
    no_opinion={},  # to the editor, no output at all is a hook that failed
)
