"""The final reply, for a stop event that gives only the path of a transcript."""

import json
import os
from contextlib import suppress
from typing import Any

from guards.core.errors import GuardsError
from guards.core.limits import MAX_FILE_BYTES


def last_reply(transcript: str) -> str:
    """Only the end of the file is read, and nothing of it is kept."""
    if not os.path.isfile(transcript):
        raise GuardsError("the stop event has neither a reply nor a transcript that can be read")
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - MAX_FILE_BYTES, 0))
            lines = file.read(MAX_FILE_BYTES).split(b"\n")
    except OSError as error:
        raise GuardsError(f"cannot read {transcript}: {error.strerror}") from None
    for line in reversed(lines):
        # Any line may be cut short, or be of a shape that we do not know.
        with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
            record = json.loads(line)
            speaker = record.get("type") or record.get("role")
            if speaker in ("user", "user.message"):
                break
            if speaker in ("assistant", "assistant.message") and (text := _text_of(record)):
                return text
    raise GuardsError(f"{transcript} does not end with a reply")


def _text_of(record: dict[str, Any]) -> str:
    message = record.get("data") or record["message"]
    if message.get("parentToolCallId") or record.get("isSidechain"):  # a subagent's
        return ""
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block.get("type") == "text")
