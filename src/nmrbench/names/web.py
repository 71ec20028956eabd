"""PubChem and CIR, as an opt-in last step. Their libraries bring no time-out, rate limit, retry or cache."""

import json
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from xml.etree.ElementTree import ParseError

from pydantic import BaseModel, ValidationError

from nmrbench.chem.identity import Structure
from nmrbench.errors import InputError
from nmrbench.names.identifiers import INCHIKEY, from_smiles
from nmrbench.names.resolution import Resolution, Route, Status, ambiguous, unresolved

CACHE_FORMAT = 1
MAX_QUERY_LENGTH = 300
TIMEOUT_SECONDS = 10.0
RETRY_WAITS = (0.5, 2.0)
# Seconds between requests. PubChem allows five a second. CIR is a smaller service, and gets one.
PUBCHEM_INTERVAL = 0.21
CIR_INTERVAL = 1.0
REST_SECONDS = 60.0
"""How long a service that has just failed is left alone, so that an outage does not slow every answer."""

_MAX_REPLY_BYTES = 1_000_000


class _OutageError(Exception):
    """The service gave neither structures nor a clear "not found"."""


def _ask_pubchem(query: str) -> list[str]:
    import pubchempy

    is_inchikey = INCHIKEY.fullmatch(query) is not None
    try:
        with pubchempy.request(
            query, "inchikey" if is_inchikey else "name", operation="property/SMILES"
        ) as reply:
            records = json.loads(reply.read(_MAX_REPLY_BYTES))["PropertyTable"]["Properties"]
        return [record.get("SMILES") or record["IsomericSMILES"] for record in records]
    except pubchempy.PubChemHTTPError as error:
        # A proxy's or a maintenance page's 404 lacks PubChem's own code.
        if "PUGREST.NotFound" in str(error):
            return []
        raise _OutageError(str(error)) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _OutageError("the reply is not a table of properties") from error


def _ask_cir(query: str) -> list[str]:
    import cirpy

    try:
        reply = cirpy.request(query, "smiles", resolvers=["name_by_cir", "cas_number", "stdinchikey"])
    except (ParseError, SyntaxError) as error:
        raise _OutageError("the reply is not XML") from error
    if reply.tag != "request":
        raise _OutageError("the reply is a web page")
    return [item.text for item in reply.findall("data/item") if item.text]


@dataclass
class _Service:
    route: Route
    ask: Callable[[str], list[str]]
    interval: float
    lock: threading.Lock = field(default_factory=threading.Lock)
    next_request: float = 0.0
    resting_until: float = 0.0

    def fetch(self, query: str) -> list[str]:
        if os.environ.get("NMRBENCH_OFFLINE", "0") not in ("", "0"):
            raise _OutageError("NMRBENCH_OFFLINE forbids it")
        if time.monotonic() < self.resting_until:
            raise _OutageError("it failed a moment ago")
        for wait in RETRY_WAITS:
            try:
                return self._request(query)
            except _OutageError:
                time.sleep(wait)
        try:
            return self._request(query)
        except _OutageError:
            self.resting_until = time.monotonic() + REST_SECONDS
            raise

    def _request(self, query: str) -> list[str]:
        time.sleep(max(0.0, self.next_request - time.monotonic()))
        reply: Future[list[str]] = Future()

        def ask() -> None:
            try:
                reply.set_result(self.ask(query))
            except Exception as error:
                reply.set_exception(error)

        # The libraries open sockets without a time-out, so a silent server is left to a daemon thread.
        threading.Thread(target=ask, daemon=True).start()
        try:
            return reply.result(TIMEOUT_SECONDS)
        except (OSError, HTTPException) as error:
            raise _OutageError(str(error) or "it timed out") from error
        finally:
            self.next_request = time.monotonic() + self.interval


class _Entry(BaseModel):
    """One line of the cache: a service's answer, where an empty list is "not found"."""

    format: int = CACHE_FORMAT
    service: Route
    query: str
    smiles: list[str]


class WebLookup:
    """Asks PubChem and then CIR. If not `online`, it only replays the cache."""

    def __init__(self, cache: Path, *, online: bool) -> None:
        self._path, self._online = cache, online
        self._services = (
            _Service(Route.PUBCHEM, _ask_pubchem, PUBCHEM_INTERVAL),
            _Service(Route.CIR, _ask_cir, CIR_INTERVAL),
        )
        self._entries = {(entry.service, entry.query): entry.smiles for entry in _read_cache(cache, online)}

    def resolve(self, query: str) -> Resolution | None:
        """None if neither service knows the name."""
        if len(query) > MAX_QUERY_LENGTH:
            return None
        for service in self._services:
            try:
                structures = self._lookup(service, query)
            except _OutageError as outage:
                # Going on to the next service would make the result depend on which one was up.
                reason = f"{service.route} could not be asked: {outage}."
                return Resolution(Status.RESOLVER_ERROR, route=service.route, reason=reason)
            if structures:
                return _agreed(structures, service.route)
        return None

    def _lookup(self, service: _Service, query: str) -> list[str]:
        with service.lock:
            if (service.route, query) not in self._entries and self._online:
                entry = _Entry(service=service.route, query=query, smiles=service.fetch(query))
                self._path.parent.mkdir(parents=True, exist_ok=True)
                # The line break comes first, so that a line cut short by a kill spoils no other.
                with self._path.open("a", encoding="utf-8") as cache:
                    cache.write(f"\n{entry.model_dump_json()}")
                self._entries[service.route, query] = entry.smiles
            return self._entries.get((service.route, query), [])


def _agreed(structures: list[str], route: Route) -> Resolution:
    readings = [reading for smiles in structures if (reading := from_smiles(smiles, route)).smiles]
    if not readings:
        return unresolved("The service gave no valid structure.", route)
    if len({Structure.of_smiles(reading.smiles or "").constitution for reading in readings}) > 1:
        return ambiguous("The name is listed for several compounds.", route)
    return readings[0]


def _read_cache(path: Path, may_be_new: bool) -> list[_Entry]:
    if may_be_new and not path.exists():
        return []
    entries = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        try:
            entries.append(_Entry.model_validate_json(line))
        except ValidationError:
            cut_short = line.startswith(f'{{"format":{CACHE_FORMAT},'[: len(line)]) and not line.endswith("}")
            if line.strip() and not cut_short:
                raise InputError(
                    f"{path}, line {number}: not a web cache of format {CACHE_FORMAT}."
                ) from None
    if any(entry.format > CACHE_FORMAT for entry in entries):
        raise InputError(f"{path} was written by a newer nmrbench. Upgrade to read it.")
    return entries
