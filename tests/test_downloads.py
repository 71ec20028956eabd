"""Downloads, against a server on the loopback interface."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nmrbench import downloads
from nmrbench.errors import DataUnavailableError

CONTENT = b"peaks\n" * 5000


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        behaviour = self.server.behaviour
        body = CONTENT.upper() if behaviour == "corrupt" else CONTENT
        self.send_response(404 if behaviour == "gone" else 200)
        if behaviour != "cut unannounced":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:9000] if behaviour.startswith("cut") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.behaviour, server.requests = "good", 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def source(server, tmp_path, monkeypatch):
    """The only file that the product knows of, so that nothing else can be requested."""
    url = f"http://127.0.0.1:{server.server_port}/peaks.txt"
    source = downloads.Source("sample/data/peaks.txt", url, hashlib.sha256(CONTENT).hexdigest(), "MIT")
    monkeypatch.setattr(downloads, "sources", lambda: {source.path: source})
    monkeypatch.setenv("NMRBENCH_OFFLINE", "0")
    monkeypatch.setenv("NMRBENCH_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("NMRBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return source


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_a_file_is_downloaded_once(server, source):
    assert downloads.fetch(source.path).read_bytes() == CONTENT
    assert downloads.fetch(source.path).read_bytes() == CONTENT
    assert server.requests == 1


@pytest.mark.parametrize("behaviour", ["corrupt", "cut", "cut unannounced", "gone"])
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(server, source, tmp_path, behaviour):
    server.behaviour = behaviour
    with pytest.raises(DataUnavailableError) as error:
        downloads.fetch(source)
    assert all(part in str(error.value) for part in (source.path, source.url, "NMRBENCH_MIRROR"))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.behaviour = "good"
    assert downloads.fetch(source).read_bytes() == CONTENT


def test_a_cached_file_that_was_damaged_is_replaced(source):
    downloads.fetch(source).write_bytes(CONTENT[:100])
    assert downloads.fetch(source).read_bytes() == CONTENT


def test_the_mirror_comes_before_the_network(server, source, tmp_path):
    put(tmp_path / "mirror" / source.path, CONTENT)
    assert downloads.fetch(source) == tmp_path / "mirror" / source.path
    assert server.requests == 0


def test_a_damaged_mirror_is_never_used(source, tmp_path, monkeypatch):
    put(tmp_path / "mirror" / source.path, b"damaged")
    with monkeypatch.context() as offline, pytest.raises(DataUnavailableError, match="is damaged"):
        offline.setenv("NMRBENCH_OFFLINE", "1")
        downloads.fetch(source)
    assert downloads.fetch(source).read_bytes() == CONTENT


def test_offline_makes_no_request(server, source, monkeypatch, cli):
    monkeypatch.setenv("NMRBENCH_OFFLINE", "1")
    code, _, errors = cli("fetch")
    assert (code, server.requests) == (1, 0)
    assert "NMRBENCH_OFFLINE" in errors and source.url in errors


def test_fetch_makes_a_mirror_that_works_offline(source, tmp_path, monkeypatch, cli):
    code, output, _ = cli("fetch", "sample", "--to", tmp_path / "mirror", "--json")
    assert code == 0
    assert json.loads(output)[0]["local_path"] == str(tmp_path / "mirror" / source.path)
    monkeypatch.setenv("NMRBENCH_OFFLINE", "1")
    monkeypatch.setenv("NMRBENCH_CACHE", str(tmp_path / "empty"))
    code, output, _ = cli("fetch")
    assert code == 0 and str(tmp_path / "mirror" / "sample") in output


def test_fetch_refuses_an_unknown_name(server, source, cli):
    code, _, errors = cli("fetch", "smaple")
    assert (code, server.requests) == (1, 0)
    assert "sample" in errors
