"""What a request holds besides text, for which its size is no bound."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from guards.spend.meter.call import Json, first_set, size_of

_CONTENT = ("messages", "input", "system", "contents", "content", "requests")
_INSTRUCTIONS = ("systemInstruction", "system_instruction")
_STORED = ("previous_response_id", "conversation", "prompt", "cachedContent", "cached_content")
# A tool's arguments and results are the script's own data, whatever their keys.
_OWN_DATA = ("input", "args", "response")


@dataclass
class Inputs:
    text_bytes: int
    images: int = 0
    has_files: bool = False  # documents, audio or video, inline
    linked: str = ""  # input that the vendor fetches or has stored


def survey(body: Json) -> Inputs:
    inputs = Inputs(size_of(body), linked=first_set(body, *_STORED))
    for part in _parts([body.get(name) for name in (*_CONTENT, *_INSTRUCTIONS)]):
        if inline := _inline(part):
            media_type, data = inline
            inputs.text_bytes -= len(data)
            inputs.images += media_type.startswith("image/")
            inputs.has_files |= not media_type.startswith("image/")
        elif _is_link(part):
            inputs.linked = inputs.linked or "a linked image, file or item"
    return inputs


def _parts(pending: list[Any]) -> Iterator[Json]:
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            yield value
            pending += (member for name, member in value.items() if name not in _OWN_DATA)


def _inline(part: Json) -> tuple[str, str] | None:
    """The media type and the encoded data."""
    for name in ("url", "image_url", "file_data"):
        value = part.get(name)
        if isinstance(value, str) and (value.startswith("data:") or name == "file_data"):
            return value[5:20], value
    named = first_set(part, "media_type", "mimeType", "mime_type", "format")
    if named and isinstance(part.get("data"), str) and not str(part[named]).startswith("text/"):
        return str(part[named]), part["data"]
    return None


def _is_link(part: Json) -> bool:
    if image := part.get("image_url"):
        return not str(image.get("url") if isinstance(image, dict) else image).startswith("data:")
    if part.get("type") == "reasoning":
        return not part.get("encrypted_content")
    return part.get("type") in ("url", "item_reference") or bool(
        first_set(part, "file_id", "file_url", "fileUri", "file_uri")
    )
