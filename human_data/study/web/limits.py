"""Limits on the size and rate of requests. None of them looks at an address, which a class may share."""

import time

import anyio
from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 16_384
BODY_SECONDS = 20
BURST = 120
REQUESTS_PER_SECOND = 5

_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-robots-tag", b"noindex"),
]


class Allowance:
    """A token bucket. It is used only from the event loop, so it needs no lock."""

    def __init__(self) -> None:
        self._left = float(BURST)
        self._at = time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left = min(BURST, self._left + (now - self._at) * REQUESTS_PER_SECOND)
        self._at = now
        if self._left < 1:
            raise HTTPException(429, "Too many requests. Wait a moment and try again.", {"Retry-After": "1"})
        self._left -= 1


class Guard:
    """Takes only small JSON bodies, and keeps responses out of caches, frames and search engines."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                cached = "cache-control" in Headers(raw=message["headers"])
                message["headers"] += _HEADERS if cached else [*_HEADERS, (b"cache-control", b"no-store")]
            await send(message)

        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send_with_headers)
        try:
            unread = [await _whole_body(Headers(scope=scope), receive)]
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, {"Connection": "close"})
            return await response(scope, receive, send_with_headers)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_with_headers)


async def _whole_body(headers: Headers, receive: Receive) -> Message:
    too_large = HTTPException(413, f"A request can have at most {MAX_BODY_BYTES:,} bytes.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    # Another site's page cannot send this type without asking first, so it cannot act with our cookies.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Requests must be sent as application/json.")
    body = b""
    with anyio.move_on_after(BODY_SECONDS):
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > MAX_BODY_BYTES:
                raise too_large
            if not message.get("more_body"):
                return {"type": "http.request", "body": body}
    raise HTTPException(408, "The request did not arrive whole.")
