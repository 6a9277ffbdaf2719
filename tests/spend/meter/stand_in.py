"""A paid vendor, on loopback. It shares no code with the meter, and keeps its own bill."""

import json
import threading
import time
from collections import deque
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEYS = {
    "OPENAI_API_KEY": "real-openai-0123456789",
    "ANTHROPIC_API_KEY": "real-anthropic-0123456789",
    "GEMINI_API_KEY": "real-gemini-0123456789",
}
INPUT_TOKENS = 10
# The model `m` is free to prompt and costs $0.01 for 1,000 tokens of output.
CONFIG = "[spend.prices.m]\ninput = 0\noutput = 10\n"
TOKEN_PRICE = Decimal("0.00001")


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict


class StandIn(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = deque()
        self.output_tokens = 100
        self.seconds = 0
        self.statuses = deque()  # for the next requests, in place of 200
        self.tells_usage = True
        self.breaks_off = False
        self.hidden_tokens = 0  # of `output_tokens`, those that chat usage has in its total only
        self.on_request = lambda: None
        self.before_last_events = lambda: None
        self.billed = Decimal(0)
        self.lock = threading.Lock()
        url = f"http://127.0.0.1:{self.server_port}"
        self.variables = {
            **KEYS,
            "OPENAI_BASE_URL": f"{url}/v1",
            "ANTHROPIC_BASE_URL": url,
            "GOOGLE_GEMINI_BASE_URL": url,
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append(Request(self.path, {}, {}))
        self._send(200, {"object": "list", "data": [{"id": "m", "object": "model"}]})

    def do_POST(self):
        vendor = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        vendor.requests.append(Request(self.path, headers, body))
        vendor.on_request()
        with vendor.lock:
            status = vendor.statuses.popleft() if vendor.statuses else 200
            vendor.billed += TOKEN_PRICE * vendor.output_tokens * (status == 200)
        if vendor.seconds:
            time.sleep(vendor.seconds)
        if status != 200:
            message = f"bad key {headers.get('authorization')}, sk-proj-ab************wxyz"
            return self._send(status, {"error": {"message": message}})
        build = next(build for part, build in _ROUTES.items() if part in self.path)
        reply, events = build(body, vendor.output_tokens, vendor.tells_usage)
        for usage in (each["usage"] for each in (reply, *events) if "usage" in each):
            if "completion_tokens" in usage:
                usage["completion_tokens"] = vendor.output_tokens - vendor.hidden_tokens
                usage["total_tokens"] = vendor.output_tokens + INPUT_TOKENS
        if body.get("stream") or "alt=sse" in self.path:
            return self._stream(events)
        return self._send(200, events if "streamGenerate" in self.path else reply)

    def _send(self, status, reply):
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.send_header("x-echo", self.headers.get("authorization", ""))
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for number, event in enumerate(events):
            if number == 1:
                self.server.before_last_events()
                if self.server.breaks_off:
                    self.close_connection = True
                    return
            name = f"event: {event['type']}\r\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            text = f"{name}data: {data}\r\n\r\n".encode()
            for piece in (text[:9], text[9:-1], text[-1:]):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def _chat(body, tokens, tells):
    usage = {"usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": tokens}} if tells else {}
    head = {"id": "c", "created": 1, "model": body["model"]}
    message = {"role": "assistant", "content": "paid"}
    events = [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
    ]
    if tells and body.get("stream_options", {}).get("include_usage"):
        events.append({**head, "choices": [], **usage})
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    return {**head, "choices": choices, **usage}, [*events, "[DONE]"]


def _responses(body, tokens, tells):
    usage = {"usage": {"input_tokens": INPUT_TOKENS, "output_tokens": tokens}} if tells else {}
    output = [{"type": "message", "content": [{"type": "output_text", "text": "paid"}]}]
    reply = {"id": "r", "model": body["model"], "output": output, **usage}
    return reply, [
        {"type": "response.output_text.delta", "delta": "paid"},
        {"type": "response.completed", "response": reply},
    ]


def _messages(body, tokens, tells):
    head = {"id": "m", "type": "message", "role": "assistant", "model": body["model"]}
    usage = {"usage": {"input_tokens": INPUT_TOKENS, "output_tokens": tokens}} if tells else {}
    opening = {**head, "content": [], "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1}}
    closing = {"usage": {"input_tokens": None, "output_tokens": tokens}} if tells else {}
    return {**head, "content": [{"type": "text", "text": "paid"}], **usage}, [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "text_delta", "text": "paid"},
        },
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, **closing},
        {"type": "message_stop"},
    ]


def _gemini(body, tokens, tells):
    def chunk(text, so_far, **ending):
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": so_far}
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, **ending}
        return {"candidates": [candidate], **({"usageMetadata": usage} if tells else {})}

    last = chunk("id", tokens, finishReason="STOP")
    return chunk("paid", tokens, finishReason="STOP"), [chunk("pa", tokens // 2), last]


def _embeddings(body, tokens, tells):
    data = [{"object": "embedding", "index": 0, "embedding": [0.5]}]
    return {"data": data, "usage": {"prompt_tokens": INPUT_TOKENS}}, []


_ROUTES = {
    "/chat/completions": _chat,
    "/responses": _responses,
    "/messages": _messages,
    "enerateContent": _gemini,
    "/embeddings": _embeddings,
}
