"""The real server, killed while it is busy."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
from support.studies import served, small_study

from nmrbench.human_data.study import read_study


def test_every_acknowledged_answer_survives_kill_9(tmp_path, published_data):
    people = small_study(tmp_path / "s", participants=12)
    acknowledged, enough = [], threading.Event()

    def answer_until_killed(person):
        with httpx2.Client(base_url=address, timeout=60) as client, suppress(httpx2.TransportError):
            client.post("sign-in", json={"code": person.code})
            client.post("consent", json={})
            for length in range(1, 90):
                reply = client.post("problem-1/attempts", json={"answer": "C" * length, "drawn": True})
                acknowledged.append((person.id, reply.json()["attempt"], "C" * length))
                if len(acknowledged) >= 150:
                    enough.set()

    with served(tmp_path / "s") as (server, address, _), ThreadPoolExecutor(len(people)) as pool:
        jobs = pool.map(answer_until_killed, people)
        assert enough.wait(120)
        server.kill()
        list(jobs)
    assert len(acknowledged) < 12 * 89
    kept = {(each.participant, each.attempt, each.smiles) for each in read_study(tmp_path / "s").submissions}
    assert kept >= set(acknowledged)

    with served(tmp_path / "s") as (_, address, _), httpx2.Client(base_url=address, timeout=60) as client:
        client.post("sign-in", json={"code": people[0].code})
        receipt = client.post("problem-1/attempts", json={"answer": "ethyl acetate"}).json()
    assert receipt["attempt"] == 1 + sum(person == people[0].id for person, *_ in kept)
    assert sorted(file.name for file in (tmp_path / "s").iterdir()) == ["codes.csv", "study.sqlite"]


def test_a_port_in_use_is_explained(tmp_path, cli):
    small_study(tmp_path / "s")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, error = cli("study", "serve", tmp_path / "s", "--port", taken.getsockname()[1])
    assert code == 1 and "Try another --port" in error
