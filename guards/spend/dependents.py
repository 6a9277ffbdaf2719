"""Scripts that a change leaves alone, but may turn into spenders through a file that they use."""

import re

from guards.core.change import Blob, Change, Edit
from guards.core.text import decode
from guards.spend import may_be_script

MAX_FILES_SEARCHED = 5_000
MAX_HOPS = 4
MAX_DEPENDENTS = 5

_MAY_PAY = (
    r"(?i)openai|anthropic|claude|gemini|genai|generativeai|vertex|bedrock|llm|langchain"
    r"|llama_?index"
    r"|dspy|pydantic_ai|crewai|ai-sdk|mistral|cohere|groq|replicate|elevenlabs|deepseek|openrouter"
    r"|boto3|aws-sdk|\baws |gcloud|google[.-]cloud|\baz |runpod|\bmodal\b|terraform|pulumi|stripe"
    r"|twilio|sendgrid|codex|https://api\."
)
_SWITCH = r"(?i)dry|\blive\b|_live|live_|confirm|mock|fake|offline|base_?url|\bapply\b|\bexecute\b"
_PAYING_CALL = r"(?i)\.(create|invoke|generate|complet|send|post|run|launch)\w*\("
_LOADS = r"(?m)^.*?(?:import|require|from|source|python|node|tsx|sh |\./|\$).*$"


def scripts_affected_by(change: Change) -> list[str]:
    edited = {edit.path for edit in change.edits}
    frontier = {edit.path for edit in change.edits if _matters(edit)}
    if not frontier:
        return []
    others = [path for path in change.after.paths() if path not in edited and may_be_script(path)]
    texts = {path: decode(change.after.read(path) or b"") for path in others[:MAX_FILES_SEARCHED]}
    affected: dict[str, None] = {}  # nearest first
    for _ in range(MAX_HOPS):
        names = {_name(path) for path in frontier}
        frontier = {
            path for path, text in texts.items() if path not in affected and _uses(text, names)
        }
        affected |= dict.fromkeys(sorted(frontier, key=lambda path: (len(texts[path]), path)))
    scripts = [path for path in affected if looks_like_a_script(path, texts[path])]
    return scripts[:MAX_DEPENDENTS]


def _matters(edit: Edit) -> bool:
    """Only a file that already existed can have users that the change leaves alone."""
    if edit.old is None or edit.new is None or not may_be_script(edit.path):
        return False
    old, new = _lines(edit.old), _lines(edit.new)
    changed = "\n".join(old ^ new)
    if re.search(_SWITCH, changed):
        return True
    if edit.path.endswith("sh"):
        return bool(re.search(_MAY_PAY, "\n".join(new - old)))
    return bool(re.search(_PAYING_CALL, changed) and re.search(_MAY_PAY, "\n".join(new)))


def _lines(blob: Blob) -> set[str]:
    return set(decode(blob.load()).splitlines())


def _name(path: str) -> str:
    *folders, file = path.split("/")
    stem = file.rpartition(".")[0]
    return folders[-1] if folders and stem in ("__init__", "index") else stem


def _uses(text: str, names: set[str]) -> bool:
    present = {name for name in names if name in text}
    lines = re.findall(_LOADS, text) if present else []
    return any(not present.isdisjoint(re.findall(r"[\w-]+", line)) for line in lines)


def looks_like_a_script(path: str, text: str) -> bool:
    """Whether it does more at its top level than define things."""
    starts_something = (
        r"(?m)\A#!|__main__|require\.main|import\.meta\.main|^(?:for|while|with|try|await|void)\b"
        r"|^[\w.$]+\(|^\((?:async|function|\()|^if\b(?! (?:typing\.)?TYPE_CHECKING)"
        r"|^(?:const|let|var) [^=\n]*= await "
    )
    return path.endswith("sh") or re.search(starts_something, text) is not None
