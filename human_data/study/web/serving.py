"""Running the server."""

import gc
import ipaddress
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import uvicorn

from nmrbench import scorers
from nmrbench.errors import InputError
from nmrbench.human_data.study.store import StudyStore
from nmrbench.human_data.study.web.app import create_app


@dataclass(frozen=True)
class Addresses:
    participants: list[str]
    instructor: str
    """It holds the instructor's secret, after the `#`, which browsers do not send."""
    loopback: bool


def serve(
    study: str | Path, host: str = "127.0.0.1", port: int = 8000, ready: Callable[[Addresses], None] = print
) -> None:
    """Serve a study until interrupted. Port 0 takes a free one."""
    with StudyStore(study, writable=True) as store, _listen(host, port) as listener:
        addresses = _addresses(listener, store.study.instructor_secret)
        app = create_app(store, None if addresses.loopback else addresses.participants[0])
        _warm_up()
        # Uvicorn's access log and its WebSocket messages hold addresses, so both are off.
        config = uvicorn.Config(
            app,
            access_log=False,
            ws="none",
            log_level="error",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        with suppress(KeyboardInterrupt):
            ready(addresses)
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Try another --port or --host."
        ) from None
    # Connections inherit this. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _addresses(listener: socket.socket, secret: str) -> Addresses:
    host, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(host)
    own, shared = host, [host]
    if bound.is_unspecified:
        own = "127.0.0.1" if bound.version == 4 else "::1"
        cards = (each for card in psutil.net_if_addrs().values() for each in card)
        found = (ipaddress.ip_address(each.address) for each in cards if each.family == listener.family)
        shared = [str(each) for each in found if not (each.is_loopback or each.is_link_local)] or [own]

    def url(name: str) -> str:
        return f"http://[{name}]:{port}/" if bound.version == 6 else f"http://{name}:{port}/"

    return Addresses([url(each) for each in shared], f"{url(own)}instructor#code={secret}", bound.is_loopback)


def _warm_up() -> None:
    """Start the name reader and its index now, and not under the first participant."""
    for name in ("2-methylbutan-2-ol", "aspirin"):
        scorers.grade_answer(name, "CCO")
    gc.freeze()
