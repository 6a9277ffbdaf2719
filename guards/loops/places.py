"""Which files may be loops. Asked in every commit, so it parses nothing."""

import re
from enum import Enum, auto

from guards.readers.kinds import Kind, kind_of

AGENTS = (
    "claude claude-code codex gemini gemini-cli aider cursor-agent copilot opencode amp qwen "
    "goose droid cline crush kiro-cli openhands auggie kimi"
)
_GENERIC_NAMES = ("agent -", "$agent", "${agent", "$(agent", '"agent",', "'agent',", "ralph")
_PROGRAMS = (Kind.PYTHON, Kind.JAVASCRIPT)
_NO_LOOPS = (Kind.SQL, Kind.GIT_CONFIG, Kind.AGENT_SETTINGS, Kind.INSTRUCTIONS, None)
_CONFIG_NAME = r"(?:^|/)(?:\.?ralph[\w.-]*|(?:\.ralph|\.?loops)/[^/]+|[\w-]+\.loop|loop)\.ya?ml$"


class Form(Enum):
    PROMPT = auto()
    CONFIG = auto()
    SCRIPT = auto()


def form_of(path: str, head: str) -> Form | None:
    kind = kind_of(path, head)
    if kind not in _NO_LOOPS:
        return Form.SCRIPT
    if kind is Kind.INSTRUCTIONS:
        return Form.PROMPT
    name = path.lower()
    is_config = name.endswith((".yml", ".yaml")) and re.search(_CONFIG_NAME, name)
    return Form.CONFIG if is_config else None


def may_call_agent_in_loop(path: str, text: str) -> bool:
    lowered = text.lower()
    names = [name for name in (*AGENTS.split(), *_GENERIC_NAMES) if name in lowered]
    # A runner of this name may leave the agent to another script.
    is_usual = re.search(r"(?:ralph|loop)[^/]*$", path.lower())
    if not names and not is_usual:
        return False
    if kind_of(path, text) in _PROGRAMS:
        starters = ("subprocess", "os.system", "child_process", "execa", "Bun.", "Deno.", "$`")
        libraries = ("agent_sdk", "agent-sdk", "code_sdk", "codex-sdk", "ai/claude-code")
        if not any(word in text for word in starters + libraries):
            return False
    as_words = (re.escape(name) + "(?![a-z])" * name.isalpha() for name in names)
    is_named = names and re.search(rf"(?<![a-z])(?:{'|'.join(as_words)})", lowered)
    if not is_named and not is_usual:
        return False
    return re.search(r"\b(?:while|until|for|foreach)\b|/ralph-loop", lowered) is not None
