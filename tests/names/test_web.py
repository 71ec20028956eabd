"""PubChem and CIR, played by a loopback server that follows PUG REST's and CIR's documented replies."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qs, unquote

import cirpy
import pubchempy
import pytest

from nmrbench import scorers
from nmrbench.errors import InputError
from nmrbench.names import Resolver, web

PUBCHEM = {"zorbitol": ["OCCCO"], "twinol": ["CCO", "COC"]}
CIR = {"quuxane": "CCCC"}
MAINTENANCE = "<html><body><h1>Down for maintenance</h1></body></html>"


def fault(code):
    return json.dumps({"Fault": {"Code": code, "Message": "See the documentation"}})


class Services(BaseHTTPRequestHandler):
    def do_POST(self):
        (name,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode()).popitem()[1]
        records = [{"CID": 1, "SMILES": smiles} for smiles in PUBCHEM.get(name, ())]
        found = 200, json.dumps({"PropertyTable": {"Properties": records}})
        self.reply("pubchem", name, found if records else (404, fault("PUGREST.NotFound")))

    def do_GET(self):
        name = unquote(self.path.split("/")[2])
        data = (
            f'<data id="1" resolver="name_by_cir"><item id="1">{CIR[name]}</item></data>'
            if name in CIR
            else ""
        )
        self.reply("cir", name, (200, f'<request string="x" representation="smiles">{data}</request>'))

    def reply(self, service, name, usual):
        self.server.asked.append((service, name, time.monotonic()))
        status, body = self.server.trouble[service].pop() if self.server.trouble[service] else usual
        if status is None:
            self.server.over.wait(5)
            return
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Services) as running:
        running.asked, running.trouble, running.over = [], {"pubchem": [], "cir": []}, threading.Event()
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(pubchempy, "API_BASE", f"http://127.0.0.1:{running.server_port}/pug")
        monkeypatch.setattr(cirpy, "API_BASE", f"http://127.0.0.1:{running.server_port}/cir")
        monkeypatch.setattr(web, "RETRY_WAITS", (0, 0))
        monkeypatch.setattr(web, "CIR_INTERVAL", 0.01)
        monkeypatch.setenv("NMRBENCH_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        running.over.set()
        running.shutdown()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "web.jsonl"


def test_the_web_is_opt_in_and_only_for_names_unknown_offline(server, cache):
    assert scorers.resolve("zorbitol").status == "unresolved"
    online = Resolver(web=True, web_cache=cache)
    for answer in (
        "propan-1-ol",
        "bromophenol",
        "C4H8O2",
        "2,2,2-trimethylpropane",
        "I cannot tell",
        "ester",
        "C1CC",
    ):
        online.resolve(answer)
    assert server.asked == []


def test_pubchem_is_asked_first_and_cir_second(server, cache):
    online = Resolver(web=True, web_cache=cache)
    found = [online.resolve(name) for name in ("**zorbitol**", "quuxane", "twinol", "nosuchol")]
    assert [(one.status, one.smiles, one.route) for one in found] == [
        ("resolved", "OCCCO", "pubchem"),
        ("resolved", "CCCC", "cir"),
        ("ambiguous", None, "pubchem"),
        ("unresolved", None, None),
    ]


def test_a_shipped_cache_regrades_with_no_request(server, cache):
    names = ("zorbitol", "quuxane", "nosuchol")
    first = [Resolver(web=True, web_cache=cache).resolve(name) for name in names]
    server.asked.clear()
    cache.write_text(cache.read_text() + '\n{"format":1,"service":"ci')
    for again in (Resolver(web_cache=cache), Resolver(web=True, web_cache=cache)):
        assert [again.resolve(name) for name in names] == first
    assert server.asked == []


@pytest.mark.parametrize(
    ("service", "trouble"),
    [
        ("pubchem", (503, fault("PUGREST.ServerBusy"))),
        ("pubchem", (200, MAINTENANCE)),
        ("pubchem", (404, MAINTENANCE)),
        ("pubchem", (None, "silence")),
        ("cir", (200, MAINTENANCE)),
        ("cir", (200, "<!DOCTYPE html><p>Back soon")),
        ("cir", (500, "")),
    ],
)
def test_an_outage_is_an_error_and_is_never_cached(server, cache, monkeypatch, service, trouble):
    if trouble[0] is None:
        monkeypatch.setattr(web, "TIMEOUT_SECONDS", 0.1)
    server.trouble[service] = [trouble] * 3
    grade = scorers.grade_answer("quuxane", "CCCC", resolver=Resolver(web=True, web_cache=cache))
    assert (grade.status, grade.outcome) == ("resolver_error", "error")
    server.trouble[service].clear()
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 10)
    assert Resolver(web=True, web_cache=cache).resolve("quuxane").smiles == "CCCC"


def test_a_busy_service_is_tried_again(server, cache):
    server.trouble["pubchem"] = [(503, fault("PUGREST.ServerBusy"))] * 2
    assert Resolver(web=True, web_cache=cache).resolve("zorbitol").smiles == "OCCCO"


def test_a_service_that_is_down_is_left_alone(server, cache):
    server.trouble["pubchem"] = [(503, "")] * 50
    online = Resolver(web=True, web_cache=cache)
    assert {online.resolve(f"zorb{vowel}x").status for vowel in "aeiou"} == {"resolver_error"}
    assert len(server.asked) == 3


def test_threads_keep_to_five_requests_a_second(server, cache):
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(Resolver(web=True, web_cache=cache).resolve, [f"zorb{vowel}x" for vowel in "aeiou"]))
    times = [moment for service, _, moment in server.asked if service == "pubchem"]
    assert len(times) == 5
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.2


def test_offline_mode_forbids_requests(server, cache, monkeypatch):
    monkeypatch.setenv("NMRBENCH_OFFLINE", "1")
    assert Resolver(web=True, web_cache=cache).resolve("zorbitol").status == "resolver_error"
    assert server.asked == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format":2,"service":"cir","query":"a","smiles":[]}', "newer nmrbench"),
        ("answer,ruling", "not a web cache"),
    ],
)
def test_a_cache_of_another_format_is_refused(cache, text, message):
    cache.write_text(text)
    with pytest.raises(InputError, match=message):
        Resolver(web_cache=cache)
