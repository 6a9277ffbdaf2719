"""Recognising a coding agent. Finding none does not prove that a person is at work."""

import re
from collections.abc import Mapping

from guards.core.message import Message

# CLAUDECODE is left out: the editor extensions set it in people's own terminals too.
_VARIABLES = {
    "claude": ("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"),
    "codex": ("CODEX_THREAD_ID",),
    "cursor": ("CURSOR_AGENT",),
    "gemini": ("GEMINI_CLI",),
    "aider": (),
    "copilot": ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
}
# By address or bot account, since people are called Claude too, and work at these companies.
_IDENTITIES = {
    "claude": r"<noreply@anthropic\.com>|\bclaude\[bot\]",
    "codex": r"<(?:noreply|codex)@openai\.com>|\bchatgpt-codex-connector\[bot\]",
    "cursor": r"<cursoragent@cursor\.com>|\bcursor\[bot\]",
    "gemini": r"\bgemini-(?:cli|code-assist)(?:\[bot\]|@)",
    "aider": r"@aider\.(?:chat|dev)>|\(aider\)",
    "copilot": r"[<+]copilot@(?:users\.noreply\.)?github\.com>|\bcopilot(?:-swe-agent)?\[bot\]",
}
_CO_AUTHOR = r"(?im)^co-authored-by:(.*)"
_TOOL = (
    r"(?im)^(?:(?:made-with|generated-(?:by|with)|assisted-by):(?P<named>.*)"
    r"|claude-session:"
    r"|\W{0,4}generated with \[?claude code(?:\]|[ \t]*$))"
)


def agent_in_environment(environ: Mapping[str, str]) -> str | None:
    """The vendor whose agent started this process; "other" for one that we do not know."""

    def is_set(name: str) -> bool:
        return environ.get(name, "").lower() not in ("", "0", "false")

    for vendor, names in _VARIABLES.items():
        if any(map(is_set, names)):
            return vendor
    return (_vendor_named(environ["AI_AGENT"]) or "other") if is_set("AI_AGENT") else None


def agent_in_message(message: Message) -> str | None:
    """The vendor that the author, the committer or a trailer gives away."""
    people = "\n".join([message.author, message.committer, *re.findall(_CO_AUTHOR, message.text)])
    for vendor, identity in _IDENTITIES.items():
        if re.search(identity, people.lower()):
            return vendor
    tools = (match["named"] or match[0] for match in re.finditer(_TOOL, message.text))
    return next(filter(None, map(_vendor_named, tools)), None)


def _vendor_named(text: str) -> str | None:
    return next((word for word in re.findall("[a-z]+", text.lower()) if word in _VARIABLES), None)
