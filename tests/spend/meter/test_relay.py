import json
import os
from decimal import Decimal
from urllib.parse import urlsplit

import genai_prices
import openai
import pytest

from tests.spend.meter.clients import (
    API_ERRORS,
    MESSAGES,
    post,
    recorded,
    status_of,
)
from tests.spend.meter.stand_in import INPUT_TOKENS, KEYS


@pytest.mark.parametrize(
    ("way", "model", "provider"),
    [
        ("chat", "gpt-4o-mini", "openai"),
        ("chat", "claude-sonnet-4-5", "anthropic"),
        ("responses_stream", "gpt-5", "openai"),
        ("messages_stream", "claude-sonnet-4-5-20250929", "anthropic"),
        ("gemini", "gemini-2.5-flash", "google"),
    ],
)
def test_listed_prices_apply(live, repo, way, model, provider):
    with live() as (clients, _):
        getattr(clients, way)(model)
    usage = genai_prices.Usage(input_tokens=INPUT_TOKENS, output_tokens=100)
    assert (
        recorded(repo).low
        == genai_prices.calc_price(usage, model, provider_id=provider).total_price
        > 0
    )


def test_embeddings_are_metered_and_listing_models_is_free(live, repo):
    with live() as (clients, _):
        assert clients.openai.embeddings.create(model="text-embedding-3-small", input="a").data[
            0
        ].embedding == [0.5]
        assert [model.id for model in clients.openai.models.list()] == ["m"]
    assert recorded(repo)[:2] == (1, Decimal("0.0000002"))


def test_a_request_without_a_limit_gets_one(live, vendor):
    vendor.output_tokens = 500
    with live(config="[spend]\nmax_output_tokens = 500\n") as (clients, meter):
        clients.chat("gpt-5", max_tokens=None)
        clients.chat(max_tokens=-1)
        clients.responses(max_output_tokens=None)
        clients.gemini(max_output_tokens=None)
    reasoning, other, responses, gemini = (request.body for request in vendor.requests)
    assert (reasoning["max_completion_tokens"], other["max_tokens"]) == (500, 500)
    assert "max_tokens" not in reasoning
    assert responses["max_output_tokens"] == gemini["generationConfig"]["maxOutputTokens"] == 500
    assert ["was cut at the 500 tokens" in note for note in meter.tally.notes()] == [True]


LINKED_IMAGE = [
    {
        "role": "user",
        "content": [{"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}],
    }
]
LINKED_DOCUMENT = [
    {
        "role": "user",
        "content": [
            {"type": "document", "source": {"type": "url", "url": "https://example.com/a.pdf"}}
        ],
    }
]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda clients: clients.chat("made-up"), "no known price"),
        (lambda clients: clients.chat("whisper-1"), "no known price"),
        (lambda clients: clients.messages("claude-sonnet-4-5-madeup"), "no known price"),
        (
            lambda clients: clients.messages("claude-sonnet-4-5", extra_body={"speed": "fast"}),
            "speed fast",
        ),
        (lambda clients: clients.gemini("gemini-2.5-flash", service_tier="priority"), "priority"),
        (lambda clients: clients.responses("gpt-4o", service_tier="ultrafast"), "tier ultrafast"),
        (lambda clients: clients.chat(modalities=["text", "image"]), "image output"),
        (lambda clients: clients.chat(messages=LINKED_IMAGE), "linked image"),
        (lambda clients: clients.messages(messages=LINKED_DOCUMENT), "linked image"),
        (
            lambda clients: clients.gemini(
                contents={"file_data": {"file_uri": "files/a", "mime_type": "video/mp4"}}
            ),
            "linked image",
        ),
        (lambda clients: clients.responses(previous_response_id="r"), "previous_response_id"),
        (
            lambda clients: clients.responses(tools=[{"type": "web_search"}]),
            "hosted tool web_search",
        ),
        (lambda clients: clients.responses(background=True), "background"),
        (lambda clients: clients.chat("gpt-4o-search-preview"), "searches the web"),
        (
            lambda clients: clients.messages(
                tools=[{"type": "web_search_20250305", "name": "web_search"}]
            ),
            "hosted tool",
        ),
        (lambda clients: clients.gemini(tools=[{"google_search": {}}]), "hosted tool"),
        (lambda clients: clients.openai.images.generate(prompt="a"), "/images/generations"),
        (lambda clients: clients.anthropic.messages.batches.create(requests=[]), "/batches"),
    ],
)
def test_what_has_no_price_or_no_bound_is_refused(live, vendor, call, reason):
    with live("1000") as (clients, _), pytest.raises(API_ERRORS, match=reason) as refusal:
        call(clients)
    assert status_of(refusal.value) == 402
    assert not vendor.requests


def test_linked_input_can_be_allowed_and_reserves_the_context_window(live, vendor, repo):
    seen = []
    vendor.on_request = lambda: seen.append(recorded(repo).high)
    with live("1", "[spend]\nallow_linked_input = true\n") as (clients, _):
        clients.chat("gpt-4o", messages=LINKED_IMAGE)
    assert seen == [Decimal("0.33")]  # 128,000 tokens at $2.50 and 1,000 at $10


@pytest.mark.parametrize("status", [307, 401])
def test_an_error_that_quotes_the_key_is_scrubbed(live, vendor, status):
    vendor.statuses.append(status)
    with live() as (_, meter):
        answer = post(f"{meter.url}/openai/v1/chat/completions", {"model": "m"})
    assert answer.status_code == status
    assert answer.json()["error"]["message"] == "bad key Bearer [hidden], [hidden]"
    assert answer.headers["x-echo"] == "Bearer [hidden]"
    assert "location" not in answer.headers


def test_each_vendor_gets_its_own_key_only(live, vendor):
    with live() as (clients, meter):
        assert not any(key in str(dict(os.environ)) for key in KEYS.values())
        clients.messages()
        answer = post(f"{meter.url}/google/models/m:streamGenerateContent?key=dummy", {})
    anthropic, gemini = vendor.requests
    assert [value for value in anthropic.headers.values() if "real-" in value] == [
        KEYS["ANTHROPIC_API_KEY"]
    ]
    assert gemini.path == "/v1beta/models/m:streamGenerateContent"
    assert gemini.headers["x-goog-api-key"] == KEYS["GEMINI_API_KEY"]
    assert len(answer.json()) == 2
    assert meter.budget.cost.low == Decimal("0.002")


def test_only_the_wrapped_run_is_served(live, vendor):
    with live() as (_, meter):
        stranger = openai.OpenAI(
            base_url=f"http://{urlsplit(meter.url).netloc}/{'0' * 32}/openai/v1"
        )
        with pytest.raises(openai.PermissionDeniedError):
            stranger.chat.completions.create(model="m", messages=MESSAGES)
    assert not vendor.requests


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"model": 1}', b'{"model": "m", "n": "x"}'),
        *(b'{"model": "m", "max_tokens": Infinity}', b'{"model": "m", "tools": [1]}'),
        b'{"model": "m", "stream": true, "stream_options": 1}',
    ],
    ids=lambda content: repr(content[:50]),
)
def test_a_malformed_request_is_not_sent(live, vendor, content):
    with live() as (_, meter):
        answer = post(f"{meter.url}/openai/v1/chat/completions", None, content=content)
    assert answer.status_code == 400
    assert not vendor.requests


def test_a_chunked_request_is_read(live):
    body = json.dumps({"model": "m", "messages": MESSAGES}).encode()
    with live() as (_, meter):
        answer = post(
            f"{meter.url}/openai/v1/chat/completions", None, content=iter([body[:5], body[5:]])
        )
    assert answer.json()["choices"][0]["message"]["content"] == "paid"
