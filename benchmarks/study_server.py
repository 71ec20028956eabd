"""A class against `nmrbench study serve` on loopback, ending in `kill -9` at full load.

Each scripted participant submits once every 5 s: two thirds as drawings, one third as a previewed name.
Every third answer they also load a problem page and its spectra, and the instructor reloads every 10 s.
Latency runs from when an answer was due, so a slow server cannot hide behind a waiting client.

    python benchmarks/study_server.py [--participants 30 300] [--seconds 40] [--together]
"""

import argparse
import http.client
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from nmrbench.human_data.study import create_study
from nmrbench.human_data.study.model import Participant
from nmrbench.human_data.study.store import StudyStore

INTERVAL = 5.0
CHAINS = ("pentyl", "hexyl", "heptyl", "octyl", "nonyl", "decyl")
GROUPS = {
    "fluoro": "F",
    "chloro": "Cl",
    "bromo": "Br",
    "iodo": "I",
    "methoxy": "OC",
    "amino": "N",
    "cyano": "C#N",
}


@dataclass(frozen=True)
class Acknowledged:
    participant: str
    smiles: str | None
    """Known where the answer was previewed."""
    problem: int
    attempt: int
    seconds: float


class Browser:
    def __init__(self, port: int, code: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Content-Type": "application/json"}
        self.ask("/sign-in", {"code": code})

    def ask(self, path: str, body: dict[str, object] | None = None) -> bytes:
        content = None if body is None else json.dumps(body).encode()
        self.connection.request("GET" if body is None else "POST", path, content, self.headers)
        response = self.connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} gave {response.status}: {reply[:200]!r}")
        if cookie := response.getheader("set-cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        return reply


def take_part(browser: Browser, person: Participant, seed: int, due: float) -> list[Acknowledged]:
    chance, done = random.Random(seed), []
    with closing(browser.connection), suppress(ConnectionError, http.client.HTTPException):
        for turn in range(10_000):
            position = turn // 3 % 17 + 1
            # Thousands of different structures, so that caches do not flatter the result.
            first, second = chance.choice(list(GROUPS)), chance.choice(list(GROUPS))
            chain, place, smiles = turn % len(CHAINS), chance.randint(1, 5), None
            if drawn := chance.random() < 2 / 3:
                text = f"{'C' * (5 + chain)}OC(=O)c1cc({GROUPS[first]})cc({'C' * place}{GROUPS[second]})c1"
            else:
                text = f"{place}-{first}{CHAINS[chain]} {chance.randint(2, 4)}-{second}benzoate"
                time.sleep(max(0, due - chance.uniform(1, 2) - time.monotonic()))
                smiles = json.loads(browser.ask("/preview", {"answer": text}))["smiles"]
            time.sleep(max(0, due - time.monotonic()))
            reply = browser.ask(f"/problem-{position}/attempts", {"answer": text, "drawn": drawn})
            seconds = time.monotonic() - due
            done.append(Acknowledged(person.id, smiles, position, json.loads(reply)["attempt"], seconds))
            if (turn + seed) % 3 == 0:
                time.sleep(chance.uniform(0.5, 2.5))
                browser.ask(f"/problem-{position}")
                for nucleus in ("1H", "13C"):
                    browser.ask(
                        f"/problem-{position}/spectrum?nucleus={nucleus}&width={chance.choice([340, 760])}"
                    )
            due += INTERVAL
    return done


def oversee(browser: Browser) -> None:
    with closing(browser.connection), suppress(ConnectionError, http.client.HTTPException):
        while True:
            browser.ask("/instructor")
            time.sleep(10)


def measure(folder: Path, problems: str, participants: int, seconds: float, together: bool) -> str:
    people = create_study(folder, problems, participants=participants)
    command = [sys.executable, "-c", "from nmrbench.cli import main; main()", "study", "serve", str(folder)]
    server = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
    with server, ThreadPoolExecutor(participants + 1) as pool:
        try:
            assert server.stdout is not None
            link = urlsplit([server.stdout.readline().split()[1] for _ in range(2)][1])
            assert link.port is not None
            browsers = [Browser(link.port, person.code) for person in people]
            for browser in browsers:
                browser.ask("/consent", {})
            process, start, chance = psutil.Process(server.pid), time.monotonic() + 2, random.Random(0)
            busy = sum(process.cpu_times()[:2])
            jobs = [
                pool.submit(take_part, *pair, seed, start + (0 if together else chance.uniform(0, INTERVAL)))
                for seed, pair in enumerate(zip(browsers, people, strict=True))
            ]
            watching = pool.submit(oversee, Browser(link.port, link.fragment.removeprefix("code=")))
            time.sleep(start + seconds + 0.1 - time.monotonic())
            busy, memory = sum(process.cpu_times()[:2]) - busy, process.memory_info().rss
        finally:
            server.kill()
        acknowledged = [answer for job in jobs for answer in job.result()]
        watching.result()
    cuts = statistics.quantiles([answer.seconds * 1000 for answer in acknowledged], n=100)
    return (
        f"{participants:>12} {len(acknowledged):>12} {count_lost(folder, acknowledged):>4} {cuts[49]:>9.0f} "
        f"{cuts[94]:>6.0f} {cuts[98]:>6.0f} {busy / seconds:>10.0%} {memory / 1e6:>9.0f}"
    )


def count_lost(folder: Path, acknowledged: list[Acknowledged]) -> int:
    with StudyStore(folder) as store:
        kept = {
            (each.participant, each.position, attempt.number): attempt.smiles
            for each in store.assignments()
            for attempt in each.attempts
        }
    found = (kept.get((answer.participant, answer.problem, answer.attempt)) for answer in acknowledged)
    return sum(
        smiles is None or answer.smiles not in (None, smiles)
        for answer, smiles in zip(acknowledged, found, strict=True)
    )


def report(sizes: list[int], seconds: float, problems: str = "practice", together: bool = False) -> None:
    print("participants acknowledged lost median ms p95 ms p99 ms server CPU memory MB")
    for participants in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(Path(scratch, "study"), problems, participants, seconds, together), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--participants", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--problems", default="practice")
    parser.add_argument("--together", action="store_true", help="everyone submits at the same instant")
    options = parser.parse_args()
    report(options.participants, options.seconds, options.problems, options.together)


if __name__ == "__main__":
    main()
