"""The vendors' variables: what the meter reads from them, and what the child gets instead."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from guards.core.errors import GuardsError
from guards.spend.meter.secrets import Secrets

RUN_VARIABLE = "GUARDS_SPEND_RUN"
DUMMY_KEY = "sk-guards-dummy-key"


class Vendor(NamedTuple):
    name: str  # as genai-prices has it
    url: str
    url_variables: tuple[str, ...]  # the SDK's own, then those of litellm and LangChain
    key_headers: Mapping[str, str]  # by variable, in the order in which the SDK reads them
    version: str = ""  # the part of the path that the SDK expects in the base URL


VENDORS = (
    Vendor(
        "openai",
        "https://api.openai.com/v1",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        {"OPENAI_API_KEY": "authorization", "CODEX_API_KEY": "authorization"},
        "/v1",
    ),
    Vendor(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
        {"ANTHROPIC_API_KEY": "x-api-key", "ANTHROPIC_AUTH_TOKEN": "authorization"},
    ),
    Vendor(
        "google",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
        {"GOOGLE_API_KEY": "x-goog-api-key", "GEMINI_API_KEY": "x-goog-api-key"},
    ),
)

# Where the user has no key, a rehearsal still needs one, and a loader must find no gap to fill.
_NEEDED = (("OPENAI_API_KEY",), ("ANTHROPIC_API_KEY",), ("GOOGLE_API_KEY", "GEMINI_API_KEY"))
# With these the same SDKs would pay on a road that passes no meter.
_WITHHELD = (
    *(name for vendor in VENDORS for name in vendor.key_headers),
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "OPENAI_ADMIN_KEY",
)
# These send the same code to a cloud, where it pays with the machine's own sign-in.
_CLOUD_SWITCHES = (
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_VERTEX"),
    *("GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI"),
)
ROUTING_VARIABLES = (*(name for each in VENDORS for name in each.url_variables), *_CLOUD_SWITCHES)


class Upstream(NamedTuple):
    vendor: Vendor
    url: str
    credentials: Mapping[str, str]  # headers

    @property
    def is_custom(self) -> bool:
        return self.url != self.vendor.url

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def __repr__(self) -> str:
        return f"Upstream({self.vendor.name}, {self.host})"


def upstreams_in(variables: Mapping[str, str]) -> dict[str, Upstream]:
    return {
        vendor.name: Upstream(vendor, _url(vendor, variables), _credentials(vendor, variables))
        for vendor in VENDORS
    }


def keys_in(variables: Mapping[str, str]) -> Secrets:
    return Secrets(variables[name].strip() for name in _WITHHELD if name in variables)


def dummies_for(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: DUMMY_KEY for name in _WITHHELD if name in variables}


def metered_environment(base: Mapping[str, str], meter_url: str, keys: Secrets) -> dict[str, str]:
    """`base` with the SDKs pointed at the meter, and no copy of a key under any name."""
    child = {name: keys.hide(value, DUMMY_KEY) for name, value in base.items()}
    child |= dummies_for(base)
    for names in _NEEDED:
        if child.keys().isdisjoint(names):
            child |= dict.fromkeys(names, DUMMY_KEY)
    child |= {name: "0" for name in _CLOUD_SWITCHES if name in base}
    for vendor in VENDORS:
        child |= dict.fromkeys(vendor.url_variables, f"{meter_url}/{vendor.name}{vendor.version}")
    if any(name.lower() in ("http_proxy", "all_proxy") for name in base):
        direct = base.get("no_proxy") or base.get("NO_PROXY") or "localhost"
        child["no_proxy"] = child["NO_PROXY"] = direct if direct == "*" else f"{direct},127.0.0.1"
    return {**child, RUN_VARIABLE: meter_url}


def dead_end_proxy(meter_url: str) -> dict[str, str]:
    """Variables that send every other request to the meter, which refuses it."""
    address = urlsplit(meter_url).netloc
    # With the port, so that no other server on this machine is exempt.
    lower = {f"{kind}_proxy": f"http://{address}" for kind in ("http", "https", "all")}
    lower["no_proxy"] = address
    return {**lower, **{name.upper(): lower[name] for name in lower}, "NODE_USE_ENV_PROXY": "1"}


def _url(vendor: Vendor, variables: Mapping[str, str]) -> str:
    for name in vendor.url_variables:
        if url := variables.get(name, "").strip().rstrip("/"):
            try:
                parts = urlsplit(url)
                if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                    return url
            except ValueError:
                pass
            raise GuardsError(f"{name} is not an http or https URL")
    return vendor.url


def _credentials(vendor: Vendor, variables: Mapping[str, str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, header in vendor.key_headers.items():
        if key := variables.get(name, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise GuardsError(f"{name} holds a character that no API key has")
            headers.setdefault(header, f"Bearer {key}" if header == "authorization" else key)
    return headers
