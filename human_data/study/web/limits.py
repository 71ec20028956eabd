"""Limits on the size and rate of requests. None of them looks at an address, which a class may share."""

import time

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 16_384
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
    """Takes only JSON bodies, and keeps responses out of caches, frames and search engines."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                cached = "cache-control" in Headers(raw=message["headers"])
                message["headers"] += _HEADERS if cached else [*_HEADERS, (b"cache-control", b"no-store")]
            await send(message)

        handler = self._app
        # Another site's page cannot send this type without asking first, so it cannot act with our cookies.
        if scope.get("method") == "POST" and not _is_json(Headers(scope=scope)):
            handler = JSONResponse({"detail": "Requests must be sent as application/json."}, 415)
        await handler(scope, receive, send_with_headers)


def _is_json(headers: Headers) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
