"""Judges a program's calls in order, since an earlier one can make a later one free."""

import re
from collections.abc import Sequence
from functools import lru_cache

from guards.readers.actions import Call
from guards.readers.values import Value
from guards.spend.paid.charge import MESSAGE, MODEL, PAYMENT, Charge, is_test_key, points_home
from guards.spend.paid.http import request_charge
from guards.spend.paid.models import is_framework, model_charge
from guards.spend.paid.services import service_charge

_MOCK = r"(unittest\.)?mock\.|jest\.|vi\.|vitest\.|sinon\."
_INTERCEPTS = (
    r"(unittest\.)?mock\.patch|moto\.|responses\.(activate|add|RequestsMock|post)"
    r"|httpx2?\.MockTransport|respx\.|requests_mock\.|httpretty\.|vcr\."
    r"|nock\b|msw"
    r"|botocore\.stub\.|aws-sdk-client-mock|undici\.MockAgent|streamlit\."
)
_DRY_RUN_KEYWORDS = ("DryRun", "dry_run", "dryRun", "dryrun", "validate_only", "validateOnly")
_SANDBOX = r"(?i)^\+15005550006$|^sandbox$|environment\.sandbox|mturk-requester-sandbox"


@lru_cache(maxsize=4096)
def _sets_up_a_model(name: str) -> bool:
    signs = r"(?i)ollama|(\.LM|configure|set_default_openai_client|OpenAI\w*|LLM|Embedding)$"
    return re.search(signs, name) is not None


class Judge:
    def __init__(self, text: str) -> None:
        self._framework_calls: list[Call] = []
        self._settings: dict[str, Value] = {}
        self._intercepted = False
        # A script that tests for the prefix of a test key refuses any other.
        self._insists_on_test_key = re.search(r"(?i)startswith\(.{0,3}[sr]k_test", text) is not None

    def charge(self, call: Call, ingredients: Sequence[Call]) -> Charge | None:
        self._remember(call)
        if self._intercepted or re.match(_MOCK, call.name):
            return None
        charge = (
            model_charge(call, ingredients, self._framework_calls)
            or service_charge(call, ingredients)
            or request_charge(call, ingredients)
        )
        return None if charge is None or self._is_free(charge, [call, *ingredients]) else charge

    def _remember(self, call: Call) -> None:
        if call.name in ("setattr", "os.putenv") and len(call.arguments) > 1:
            *names, value = call.arguments
            self._settings[".".join(name.text for name in names)] = value
        elif re.match(_INTERCEPTS, call.name) and call.context.by_default:
            # Streamlit is here since its top level is a request handler.
            patched = " ".join(value.text for value in call.arguments[:2])
            self._intercepted |= not re.search(r"sleep|builtins|environ|argv|datetime", patched)
        elif _sets_up_a_model(call.name) or ("model" in call.keywords and is_framework(call.name)):
            self._framework_calls = [*self._framework_calls[-20:], call]

    def _is_free(self, charge: Charge, family: list[Call]) -> bool:
        flags = (made.keywords.get(name) for made in family for name in _DRY_RUN_KEYWORDS)
        if any(flag is not None and flag.literal == "true" for flag in flags):
            return True
        owners = r"(?i)openai|anthropic|litellm|google_gemini" if charge.kind == MODEL else "(?!)"
        owners += f"|{re.escape(charge.vendor)}|{re.escape(charge.vendor.lower())}"
        settings = {name: value for name, value in self._settings.items() if re.match(owners, name)}
        if points_home(settings):
            return True
        clients = [
            made
            for made in family[1:]
            if made.name.split(".")[0] == family[0].name.split(".")[0].removesuffix("()")
        ]
        if (charge.kind != MODEL or charge.vendor == "AWS") and any(
            points_home(made.keywords) for made in clients
        ):
            return True
        if charge.kind not in (PAYMENT, MESSAGE):
            return False
        keys = [
            *settings.values(),
            *(value for made in clients for value in (*made.arguments, *made.keywords.values())),
        ]
        texts = [value.text for value in (*keys, *family[0].keywords.values())]
        return (
            any(is_test_key(key.text) for key in keys)
            or any(re.search(_SANDBOX, text) for text in texts)
            or (charge.vendor == "Stripe" and self._insists_on_test_key)
        )
