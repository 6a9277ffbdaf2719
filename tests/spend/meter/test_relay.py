import json
import os
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from decimal import Decimal
from urllib.parse import urlsplit

import genai_prices
import httpx2
import openai
import pytest

from guards.ledger.spending import all_runs
from guards.ledger.store import LedgerError, ledger_path
from guards.spend.wrapper.access import Access
from guards.spend.wrapper.consent import Permit
from guards.spend.wrapper.job import job_for
from guards.spend.wrapper.project import open_project
from guards.spend.wrapper.runs import live_meter
from tests.spend.meter.clients import (
    API_ERRORS,
    MESSAGES,
    NO_CERTIFICATES,
    STREAMS,
    WAYS,
    Clients,
    status_of,
)
from tests.spend.meter.stand_in import CONFIG, INPUT_TOKENS, KEYS, StandIn

RESERVATION = Decimal("0.01")
REAL_COST = Decimal("0.001")


@pytest.fixture
def vendor():
    with StandIn() as server:
        yield server


@pytest.fixture
def live(repo, vendor, monkeypatch):
    @contextmanager
    def start(cap="0.10", config="", **variables):
        repo.write({".guards/config.toml": config + CONFIG})
        for name, value in {**vendor.variables, **variables}.items():
            monkeypatch.setenv(name, value)
        with open_project(repo.path) as project:
            access = Access({})
            permit = Permit(
                job_for(project, ["job"]), Decimal(cap), project.config.spend, "terminal"
            )
            with live_meter(project, permit, access) as meter:
                yield Clients(monkeypatch, access.environment(meter.url)), meter

    return start


def recorded(repo):
    return all_runs(str(repo.path / ".git"))[-1].cost


def in_parallel(call, times=64):
    """The replies, and the statuses of the calls that failed."""

    def attempt(_):
        try:
            return call()
        except API_ERRORS as error:
            return status_of(error)

    first = attempt(0)  # builds the client
    with ThreadPoolExecutor(times) as pool:
        return [first, *pool.map(attempt, range(times - 1))]


def post(url, body, **options):
    return httpx2.post(url, json=body, verify=NO_CERTIFICATES, **options)


@pytest.mark.parametrize("way", WAYS)
def test_64_parallel_calls_are_all_served_when_their_real_cost_fits(live, vendor, repo, way):
    vendor.seconds = 0.02
    with live() as (clients, _):
        assert in_parallel(getattr(clients, way)) == ["paid"] * 64
    assert recorded(repo)[:3] == (64, 64 * REAL_COST, 64 * REAL_COST)
    assert vendor.billed == 64 * REAL_COST
    sent = {str(request.headers) for request in vendor.requests}
    assert all("real-" in headers and "dummy" not in headers for headers in sent)


@pytest.mark.parametrize("way", WAYS)
def test_64_parallel_calls_never_pass_the_cap(live, vendor, repo, way):
    vendor.seconds, vendor.output_tokens = 0.05, 1000
    with live() as (clients, meter):
        results = in_parallel(getattr(clients, way))
        assert meter.budget.stopped.is_set()
    assert (results.count("paid"), results.count(402)) == (10, 54)
    assert vendor.billed == recorded(repo).low == Decimal("0.10")


@pytest.mark.parametrize("way", WAYS)
def test_without_usage_the_whole_reservation_is_spent(live, vendor, repo, way):
    vendor.tells_usage = False
    with live() as (clients, _):
        assert in_parallel(getattr(clients, way), 16).count("paid") == 10
    assert recorded(repo).low == 10 * RESERVATION


@pytest.mark.parametrize("status", [429, 500])
@pytest.mark.parametrize(("tokens", "served"), [(100, 64), (1000, 10)])
def test_retries_after_errors_cost_nothing_and_hold_the_cap(
    live, vendor, repo, status, tokens, served
):
    vendor.output_tokens = tokens
    vendor.statuses += [200, *[status] * 40]
    with live() as (clients, _):
        clients.openai = clients.openai.with_options(max_retries=50)
        assert in_parallel(clients.chat).count("paid") == served
    assert len(vendor.requests) == served + 40
    assert vendor.billed == recorded(repo).low <= Decimal("0.10")


def test_a_gateway_timeout_may_have_been_billed(live, vendor, repo):
    vendor.statuses.append(504)
    with live() as (clients, _):
        assert clients.chat() == "paid"
    assert recorded(repo).low == RESERVATION + REAL_COST


def test_a_vendor_that_cannot_be_reached_costs_nothing(live, repo):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with live(OPENAI_BASE_URL=f"http://127.0.0.1:{unused.getsockname()[1]}") as (_, meter):
            answer = post(f"{meter.url}/openai/v1/chat/completions", {"model": "m", "messages": []})
    assert answer.status_code == 502
    assert recorded(repo).high == 0


@pytest.mark.parametrize("way", STREAMS)
def test_a_stream_that_breaks_off_is_charged_whole_and_fails_for_the_child(live, vendor, repo, way):
    vendor.breaks_off = True
    with live() as (clients, _), pytest.raises(Exception, match=r"(?i)connection"):
        getattr(clients, way)()
    assert recorded(repo).low == RESERVATION


@pytest.mark.parametrize(("tokens", "served"), [(100, 64), (1000, 10)])
def test_clients_that_hang_up_are_charged_what_the_vendor_bills(live, vendor, repo, tokens, served):
    vendor.output_tokens = tokens
    vendor.before_last_events = lambda: time.sleep(0.05)
    with live() as (clients, _):

        def read_one_chunk():
            with clients.openai.chat.completions.create(
                model="m", messages=MESSAGES, max_tokens=1000, stream=True
            ) as chunks:
                return next(chunks).choices[0].delta.content

        assert in_parallel(read_one_chunk).count("paid") == served
    assert vendor.billed == recorded(repo).low == recorded(repo).high


def test_a_call_that_gave_up_while_waiting_is_not_sent(live, vendor, repo):
    arrived, release = threading.Event(), threading.Event()
    vendor.on_request = lambda: (arrived.set(), release.wait(30))
    with live("0.015") as (clients, meter), ThreadPoolExecutor() as pool:
        first = pool.submit(clients.chat)
        assert arrived.wait(30)
        with pytest.raises(httpx2.ReadTimeout):
            post(
                f"{meter.url}/openai/v1/chat/completions",
                {"model": "m", "max_tokens": 1000},
                timeout=0.3,
            )
        release.set()
        assert first.result() == clients.chat() == "paid"
    assert len(vendor.requests) == recorded(repo).calls == 2


def test_a_stream_is_passed_on_as_it_arrives(live, vendor):
    was_read = threading.Event()
    waits = []
    vendor.before_last_events = lambda: waits.append(was_read.wait(10))
    with live() as (clients, _):
        options = {"stream": True, "stream_options": {"include_usage": True}}
        chunks = clients.openai.chat.completions.create(model="m", messages=MESSAGES, **options)
        next(chunks)
        was_read.set()
        assert list(chunks)[-1].usage.completion_tokens == 100
    assert waits == [True]


def test_the_reservation_is_on_disk_before_the_request_leaves(live, vendor, repo):
    seen = []
    vendor.on_request = lambda: seen.append(recorded(repo))
    with live() as (clients, _):
        clients.chat()
    assert [cost[:3] for cost in seen] == [(1, 0, RESERVATION)]


def test_a_ledger_that_fails_stops_the_spending(live, vendor, repo):
    def run():
        with live() as (clients, _):
            with closing(sqlite3.connect(ledger_path(str(repo.path / ".git")))) as ledger:
                ledger.execute("PRAGMA user_version = 99")
            assert in_parallel(clients.chat, 4) == [402] * 4

    with pytest.raises(LedgerError, match="format version 99"):
        run()
    assert not vendor.requests


def test_a_cap_of_zero_spends_nothing(live, vendor):
    with live("0") as (clients, _):
        assert in_parallel(clients.chat, 2) == [402, 402]
    assert not vendor.requests


def test_a_vendor_that_ignores_the_limit_stops_the_run(live, vendor, repo):
    vendor.output_tokens = 20_000
    with live() as (clients, meter):
        assert in_parallel(clients.chat, 2) == ["paid", 402]
        assert "billed more" in meter.budget.why_stopped
    assert recorded(repo).low == vendor.billed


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
    assert meter.budget.cost.low == 2 * REAL_COST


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
