"""The routes that the meter knows. Any other is refused, since its cost is unknown."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from guards.spend.meter.apis.chat import Chat
from guards.spend.meter.apis.embeddings import GeminiEmbeddings, OpenaiEmbeddings
from guards.spend.meter.apis.gemini import Gemini
from guards.spend.meter.apis.messages import Messages
from guards.spend.meter.apis.responses import Responses
from guards.spend.meter.call import Call, Json, RefusedError, typical_tokens

MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

_PAID = (Chat(), Responses(), OpenaiEmbeddings(), Messages(), Gemini(), GeminiEmbeddings())
_FREE = re.compile(
    r"GET (/v1\w*)?/models(/\w[\w.:-]*)?"
    r"|POST (/v1/messages/count_tokens|/responses/input_tokens|/v1\w*/models/[\w.-]+:countTokens)"
)


@contextmanager
def refusing_malformed() -> Iterator[None]:
    """A request is any JSON at all, so each way of tripping over one is the sender's fault."""
    try:
        yield
    except MALFORMED as error:
        cause = f"{type(error).__name__}: {error}"[:200]
        raise RefusedError(f"a request that cannot be read ({cause})", 400) from None


def read_call(vendor: str, method: str, path: str, content: bytes) -> Call | None:
    """None for a route that costs nothing."""
    if _FREE.fullmatch(f"{method} {path}"):
        return None
    for api in _PAID:
        if method == "POST" and api.vendor == vendor and (match := api.path.fullmatch(path)):
            with refusing_malformed():
                return api.read(match, {**json.loads(content)})
    raise RefusedError(f"{vendor} {method} {path} is not a route whose cost the meter can bound")


def free_placeholder(method: str, path: str, content: bytes) -> Json:
    """One reply that each vendor's SDK finds its own fields in."""
    if method == "POST":
        tokens = typical_tokens(len(content))
        return {"input_tokens": tokens, "totalTokens": tokens}
    if model := path.partition("/models/")[2]:
        return {"id": model, "object": "model", "type": "model", "name": f"models/{model}"}
    return {"object": "list", "data": [], "has_more": False, "models": []}
