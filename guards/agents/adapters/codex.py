"""Codex, which speaks Claude Code's protocol: https://developers.openai.com/codex/hooks"""

from functools import partial

from guards.agents.adapters import SYSTEM_SHELL, claude

ADAPTER = claude.ADAPTER._replace(
    vendor="codex",
    read=partial(claude.read, shells={"Bash": SYSTEM_SHELL}),
    settings_file=".codex/hooks.json",
    events={"UserPromptSubmit": "", "PreToolUse": "Bash", "Stop": ""},
    after_setup="Codex skips new hooks until you trust them: run /hooks there.",
)
