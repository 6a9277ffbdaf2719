"""GitHub Copilot: https://docs.github.com/en/copilot/reference/hooks-reference

Its own payloads are in camel case and name no event. Those made for VS Code are in snake case.
"""

from guards.agents.adapters import SYSTEM_SHELL, Adapter, Answer, block, event_name
from guards.agents.events import CommandProposed, Event, Stopping, TurnStarted
from guards.agents.payload import Payload
from guards.core.live import Shell

_SHELLS: dict[str, Shell] = {
    "bash": "sh",
    "powershell": "powershell",
    **dict.fromkeys(("Bash", "run_in_terminal"), SYSTEM_SHELL),
}
_TELLING = {
    **dict.fromkeys(("toolResult", "error", "agentName", "trigger", "source", "reason"), "other"),
    "toolName": "preToolUse",
    "stopReason": "agentStop",
    "transcriptPath": "agentStop",
    "prompt": "userPromptSubmitted",
}


def _read(payload: Payload) -> Event | None:
    match event_name(payload, _TELLING):
        case "userPromptSubmitted" | "UserPromptSubmit":
            return TurnStarted()
        case "preToolUse" | "PreToolUse":
            if shell := _SHELLS.get(payload.text("toolName", "tool_name")):
                return CommandProposed(payload.inner("toolArgs", "tool_input").command(), shell)
        case "agentStop" | "Stop":
            transcript = payload.text("transcriptPath", "transcript_path")
            return Stopping(None, transcript, payload.flag("stop_hook_active"))
    return None


def _deny(reason: str) -> Answer:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


ADAPTER = Adapter(
    vendor="copilot",
    read=_read,
    refuse_command=_deny,
    refuse_stop=block,
    settings_file=".github/hooks/guards.json",
    events=dict.fromkeys(("userPromptSubmitted", "preToolUse", "agentStop"), ""),
    nests_handlers=False,
    powershell_field="powershell",
)
