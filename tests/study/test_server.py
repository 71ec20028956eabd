"""The server's rules, through HTTP in this process."""

import csv
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from copy import copy
from dataclasses import replace

import httpx2
import pytest
from fastapi.testclient import TestClient
from support.studies import made_up_problems, small_study

from nmrbench import downloads, problems
from nmrbench.human_data.study import read_study
from nmrbench.human_data.study.store import StorageError, StudyStore
from nmrbench.human_data.study.web import create_app, limits

KEY, ISOMER, OTHER_FORMULA = "CCOC(C)=O", "CCC(=O)OC", "CCCO"
HOSTILE = "<script>alert(1)</script>"


class Classroom:
    def __init__(self, folder, stack, **settings):
        self.folder = folder
        self.people = small_study(folder, **settings)
        self.store = stack.enter_context(StudyStore(folder, writable=True))
        self._client = stack.enter_context(TestClient(create_app(self.store)))

    def browser(self, code=None):
        client = copy(self._client)
        client.cookies = httpx2.Cookies()
        if code:
            client.post("/sign-in", json={"code": code}).raise_for_status()
        return client

    def student(self, number=0):
        client = self.browser(self.people[number].code)
        client.post("/consent", json={}).raise_for_status()
        return client

    def instructor(self):
        return self.browser(self.store.study.instructor_secret)

    def stored(self):
        return [each.smiles for each in read_study(self.folder).submissions]


@pytest.fixture
def classroom(tmp_path, monkeypatch):
    # These tests run no script, so they need no editor.
    (tmp_path / "editor.js").touch()
    monkeypatch.setattr(downloads, "fetch", lambda _: tmp_path / "editor.js")
    with ExitStack() as stack:
        yield lambda folder="s", **settings: Classroom(tmp_path / folder, stack, **settings)


def answer(client, text, position=1, drawn=False):
    return client.post(f"/problem-{position}/attempts", json={"answer": text, "drawn": drawn})


def everything_shown(client):
    paths = ("/", "/problem-1", "/problem-1/spectrum?nucleus=1H&width=800")
    return "".join(client.get(path).raise_for_status().text for path in paths)


def test_every_attempt_is_graded_and_kept_with_its_time(classroom):
    room = classroom()
    student = room.student()
    assert "C<sub>4</sub>H<sub>8</sub>O<sub>2</sub>" in student.get("/problem-1").text
    verdicts = [answer(student, text).json()["verdict"] for text in (OTHER_FORMULA, ISOMER, "ethyl acetate")]
    assert verdicts == ["wrong_formula", "wrong_isomer", "correct"]
    assert answer(student, ISOMER).status_code == 409
    kept = read_study(room.folder).submissions
    assert [(each.attempt, each.answer) for each in kept] == [
        (1, OTHER_FORMULA),
        (2, ISOMER),
        (3, "ethyl acetate"),
    ]
    assert kept[0].submitted_at < kept[1].submitted_at < kept[2].submitted_at
    assert all(0 <= each.seconds < 120 for each in kept)


@pytest.mark.parametrize(
    ("text", "drawn", "message"),
    [
        (" ", True, "Draw a structure"),
        ("no such thing", False, "cannot be read"),
        (HOSTILE, False, "cannot be read"),
        ("dichlorobenzene", False, "more than one structure"),
        ("CC(C)(C)(C)C", True, "not a valid molecule"),
        ("CC[N+](=O)[O-].C", True, "separate pieces"),
        ("C" * 201, True, "at most 200 atoms"),
        ("C" * 1001, False, "at most 1,000 characters"),
    ],
)
def test_an_unreadable_answer_costs_no_attempt(classroom, text, drawn, message):
    room = classroom(retries=0)
    student = room.student()
    for reply in (
        answer(student, text, drawn=drawn),
        student.post("/preview", json={"answer": text, "drawn": drawn}),
    ):
        assert reply.status_code == 422 and message in reply.json()["detail"]
    assert answer(student, KEY).json()["attempt"] == 1


def test_a_double_click_stores_one_attempt_and_racing_cannot_beat_the_limit(classroom):
    room = classroom(retries=1)
    student = room.student()
    with ThreadPoolExecutor(8) as pool:
        receipts = [reply.json() for reply in pool.map(lambda _: answer(student, ISOMER), range(8))]
        assert [receipt["attempt"] for receipt in receipts] == [1] * 8
        assert sum(receipt["new"] for receipt in receipts) == 1
        replies = pool.map(lambda length: answer(student, "C" * length, drawn=True), range(1, 9))
        assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
    assert len(room.stored()) == 2


def test_without_feedback_nothing_tells_right_from_wrong(classroom):
    """The same answer to a right and a wrong key must give the same bytes."""
    seen = []
    for folder, key in (("right", KEY), ("wrong", ISOMER)):
        room = classroom(folder, feedback=False, retries=2, name="Class")
        room.store.problems["ester"] = replace(room.store.problems["ester"], smiles=key)
        student = room.student()
        replies = [answer(student, text).text for text in (KEY, OTHER_FORMULA, KEY, ISOMER)]
        seen.append("".join([*replies, everything_shown(student)]).replace(room.people[0].id, ""))
        assert room.store.assignments(room.people[0].id)[0].solved == (key == KEY)
    assert seen[0] == seen[1]
    assert "Answer recorded" in seen[0]


def test_the_key_is_shown_only_when_the_study_allows(classroom):
    room = classroom(retries=0)
    student, instructor = room.student(), room.instructor()
    shown = answer(student, ISOMER).text + everything_shown(student)
    assert KEY not in shown and "ester" not in shown
    instructor.post("/instructor-phase", json={"phase": "closed"})
    assert KEY not in everything_shown(student)
    assert "closed" in answer(room.student(1), KEY).json()["detail"]
    instructor.post("/instructor-phase", json={"phase": "review"})
    assert KEY in everything_shown(student)
    assert instructor.post("/instructor-phase", json={"phase": "open"}).status_code == 422


def test_reveal_waits_for_the_last_attempt(classroom):
    student = classroom(retries=1, reveal=True).student()
    assert KEY not in answer(student, ISOMER).text + everything_shown(student)
    assert KEY in answer(student, OTHER_FORMULA).text


def test_nobody_reaches_anothers_answers(classroom):
    room = classroom()
    first, second, stranger = room.student(0), room.student(1), room.browser()
    answer(first, ISOMER)
    assert ISOMER in everything_shown(first) and ISOMER not in everything_shown(second)
    stale_tab = {"X-Participant": room.people[0].id}
    assert second.post("/problem-1/attempts", json={"answer": KEY}, headers=stale_tab).status_code == 409
    assert answer(stranger, KEY).status_code == stranger.get("/problem-1").status_code == 401
    for code in (room.people[0].id, "", "' OR 1=1 --", "é"):
        assert stranger.post("/sign-in", json={"code": code}).status_code == 401
    for client in (second, stranger):
        assert "Secret" in client.get("/instructor").text
        for path in ("mistakes", "codes", "answers.csv"):
            assert client.get(f"/instructor-{path}").status_code == 401
        assert client.post("/instructor-phase", json={"phase": "review"}).status_code == 401
    assert room.stored() == [ISOMER]


def test_nothing_is_shown_or_kept_before_consent(classroom):
    room = classroom(consent=f"Please agree. {HOSTILE}", name=HOSTILE)
    student = room.browser(room.people[0].code.lower())
    page = student.get("/problem-1")
    assert "Please agree. &lt;script&gt;" in page.text and HOSTILE not in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    assert page.headers["cache-control"] == "no-store"
    assert answer(student, KEY).status_code == 403


def test_withdrawing_erases_the_bytes_too(classroom):
    room = classroom()
    leaver, stayer = room.student(0), room.student(1)
    answer(leaver, "CCCCCCCCI")
    answer(stayer, ISOMER)

    def traces():
        content = b"".join(file.read_bytes() for file in room.folder.glob("study.sqlite*"))
        return [
            text for text in ("CCCCCCCCI", room.people[0].id, room.people[0].code) if text.encode() in content
        ]

    assert len(traces()) == 3
    assert leaver.post("/withdraw", json={}).status_code == 200
    assert traces() == []
    assert room.stored() == [ISOMER]
    assert room.browser().post("/sign-in", json={"code": room.people[0].code}).status_code == 401
    assert "<dt>Withdrawn</dt><dd>1</dd>" in room.instructor().get("/instructor").text


def test_a_flood_slows_only_its_sender(classroom, monkeypatch):
    monkeypatch.setattr(limits, "BURST", 5)
    monkeypatch.setattr(limits, "REQUESTS_PER_SECOND", 0)
    room = classroom()
    noisy, guesser = room.student(0), room.browser()
    assert [noisy.get("/").status_code for _ in range(5)] == [200] * 3 + [429] * 2
    assert [guesser.post("/sign-in", json={"code": "0"}).status_code for _ in range(6)] == [401] * 5 + [429]
    assert answer(room.student(1), KEY).status_code == room.instructor().get("/instructor").status_code == 200


@pytest.mark.parametrize(
    ("content", "media_type", "status"),
    [
        (b" " * 20_000, "application/json", 413),
        ([b" " * 10_000] * 2, "application/json", 413),
        (b'{"answer": "CCO"}', "text/plain", 415),
        (b'{"answer": 1}', "application/json", 400),
        (b"[" * 15_000, "application/json", 400),
        (b"\xff", "application/json", 400),
        (rb'{"answer": "\ud800"}', "application/json", 422),
    ],
    ids=["large", "chunked", "form", "type", "deep", "bytes", "surrogate"],
)
def test_bad_requests_are_refused_plainly(classroom, content, media_type, status):
    room = classroom()
    reply = room.student().post("/problem-1/attempts", content=content, headers={"Content-Type": media_type})
    assert reply.status_code == status and len(reply.text) < 200
    assert room.stored() == []


def test_an_answer_that_cannot_be_saved_is_not_acknowledged(classroom, monkeypatch):
    room = classroom()
    student = room.student()
    add = room.store.add_attempt

    def add_then_fail(*values):
        add(*values)
        raise StorageError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(room.store, "add_attempt", add_then_fail)
        assert answer(student, KEY).status_code == 503
    assert room.stored() == []
    assert answer(student, KEY).json()["new"]


def test_the_instructor_sees_progress_and_what_refutes_the_common_mistake(classroom, cli):
    room = classroom()
    for number, texts in enumerate([(ISOMER, OTHER_FORMULA, ISOMER, KEY), ("methyl propanoate",), (KEY,)]):
        student = room.student(number)
        for text in texts:
            answer(student, text)
    instructor = room.instructor()
    progress = instructor.get("/instructor").text
    assert "<dt>Attempts</dt><dd>6</dd>" in progress and '33%</td><td class="number">67%' in progress
    mistakes = instructor.get("/instructor-mistakes").text
    assert (
        mistakes.index("2 participants")
        < mistakes.index("ester orientation")
        < mistakes.index("1 participant<")
    )
    assert 'class="peak highlight"' in mistakes
    assert all(person.code in instructor.get("/instructor-codes").text for person in room.people)
    exported = cli("study", "export", room.folder)[1]
    assert exported == instructor.get("/instructor-answers.csv").text
    assert len(list(csv.DictReader(exported.splitlines()))) == 6
    assert not any(person.code in exported for person in room.people)


def test_odd_structures_do_not_break_the_mistakes_page(classroom):
    room = classroom(participants=9)
    odd = (
        "[Xe]",
        "[H][H]",
        "[2H]C([2H])([2H])O",
        "C[Hg]C",
        "[CH3]",
        "[Na+].[Cl-]",
        "C[N+](C)(C)C",
        "*C",
        "C" * 200,
    )
    instructor = room.instructor()
    for number, smiles in enumerate(odd):
        student = room.student(number)
        reply = answer(student, smiles)
        assert reply.status_code == 422 or "1 participant<" in instructor.get("/instructor-mistakes").text
        student.post("/withdraw", json={})


def test_the_store_follows_a_served_study_and_reads_its_export(classroom, cli, tmp_path):
    room = classroom(name="live")
    leaver, stayer = room.student(0), room.student(1)
    for student, text in ((leaver, OTHER_FORMULA), (stayer, "methyl propanoate"), (stayer, KEY)):
        answer(student, text)

    def stored(cohort, *command):
        code, _, error = cli(*command, "--db", tmp_path / "db")
        assert code == 0, error
        query = f"SELECT attempt, outcome FROM attempts WHERE solver = '{cohort}' ORDER BY ALL"
        return cli("sql", query, "--format", "csv", "--db", tmp_path / "db")[1].split()[1:]

    assert stored("live", "add", room.folder) == ["1,wrong_formula", "1,wrong_isomer", "2,correct"]
    leaver.post("/withdraw", json={})
    assert stored("live", "add", room.folder) == ["1,wrong_isomer", "2,correct"]

    cli("study", "export", room.folder, "--out", tmp_path / "answers.csv")
    problems.write(made_up_problems(), tmp_path / "set.jsonl")
    options = ("--cohort", "copy", "--set", tmp_path / "set.jsonl")
    assert stored("copy", "add-humans", tmp_path / "answers.csv", *options) == ["1,wrong_isomer", "2,correct"]
    stayer.post("/withdraw", json={})
    assert stored("live", "add", room.folder) == []
