"""Claude Code: https://code.claude.com/docs/en/hooks"""

from guards.agents.adapters import Adapter, Answer, block, event_name
from guards.agents.events import CommandProposed, Event, Stopping, TurnStarted
from guards.agents.payload import Payload
from guards.core.live import Shell

_SHELLS: dict[str, Shell] = {"Bash": "sh", "PowerShell": "powershell"}
_TELLING = {"tool_input": "PreToolUse", "last_assistant_message": "Stop"}


def read(payload: Payload, shells: dict[str, Shell] = _SHELLS) -> Event | None:
    match event_name(payload, _TELLING):
        case "UserPromptSubmit":
            return TurnStarted()
        case "PreToolUse" if shell := shells.get(payload.text("tool_name") or "Bash"):
            call = payload.inner("tool_input")
            return CommandProposed(call.command(), shell, call.text("workdir"))
        case "Stop":
            field = "last_assistant_message"
            reply = payload.text(field) if payload.has(field) else None
            transcript = payload.text("transcript_path")
            return Stopping(reply, transcript, payload.flag("stop_hook_active"))
    return None


def _deny(reason: str) -> Answer:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


ADAPTER = Adapter(
    vendor="claude",
    read=read,
    refuse_command=_deny,
    refuse_stop=block,
    settings_file=".claude/settings.json",
    events={"UserPromptSubmit": "", "PreToolUse": "Bash|PowerShell", "Stop": ""},
    notice_field="systemMessage",
)
