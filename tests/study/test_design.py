"""Making a study, and reading it back."""

import csv
import gzip
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.studies import made_up_problems, small_study

from nmrbench import problems
from nmrbench.errors import InputError
from nmrbench.human_data.study import Protocol, create_study, invite, is_study, read_study
from nmrbench.human_data.study.codes import new_code, normalise_code
from nmrbench.human_data.study.store import StudyStore
from nmrbench.problems import Difficulty, ProblemSet


@pytest.fixture(scope="module")
def many():
    template = made_up_problems()[0]
    levels = [Difficulty.EASY] * 23 + [Difficulty.MODERATE] * 11 + [Difficulty.HARD] * 7
    sound = [replace(template, id=str(id), difficulty=level) for id, level in enumerate(levels)]
    return ProblemSet("many", (*sound, made_up_problems().by_id["flagged"]))


def hands(folder):
    with StudyStore(folder) as store:
        return [
            [
                (each.problem.id, each.problem.difficulty, each.optional)
                for each in store.assignments(person.id)
            ]
            for person in store.participants()
        ]


def test_the_default_is_the_papers_protocol(tmp_path, many):
    create_study(tmp_path / "s", many)
    for hand in hands(tmp_path / "s"):
        assert len({id for id, *_ in hand}) == 17
        assert [level for _, level, optional in hand if not optional] == (
            ["easy"] * 6 + ["moderate"] * 3 + ["hard"] * 2
        )
        assert Counter(level for _, level, optional in hand if optional) == dict.fromkeys(Difficulty, 2)
        assert "flagged" not in {id for id, *_ in hand}


def test_assignment_is_balanced_however_many_codes_are_used(tmp_path, many):
    create_study(tmp_path / "s", many, participants=40)
    uses = Counter()
    for hand in hands(tmp_path / "s"):
        uses.update(id for id, _, optional in hand if not optional)
        for level in Difficulty:
            counts = [uses[each.id] for each in many if each.difficulty is level and not each.flags]
            assert max(counts) - min(counts) <= 1


def test_the_seed_fixes_the_assignment_but_not_the_codes(tmp_path, many):
    first = create_study(tmp_path / "a", many, participants=9)
    second = create_study(tmp_path / "b", many, participants=4) + invite(tmp_path / "b", 5)
    create_study(tmp_path / "c", many, participants=9, protocol=Protocol(seed=1))
    assert hands(tmp_path / "a") == hands(tmp_path / "b") != hands(tmp_path / "c")
    assert len({person.code for person in first + second}) == 18
    with (tmp_path / "b" / "codes.csv").open() as rows:
        assert [row["code"] for row in csv.DictReader(rows)] == [person.code for person in second]


def test_a_pool_makes_the_class_share_problems(tmp_path, many):
    create_study(tmp_path / "s", many, protocol=Protocol(easy=3, hard=0, optional=0, pool=4))
    assert len({id for hand in hands(tmp_path / "s") for id, *_ in hand}) == 8


def test_a_set_with_one_nucleus_can_be_used(tmp_path):
    only_h = [problems.make_problem(each.id, each.smiles, each.h) for each in made_up_problems()]
    protocol = Protocol(easy=2, moderate=0, hard=0)
    assert len(create_study(tmp_path / "s", ProblemSet("h", tuple(only_h)), protocol=protocol)) == 30


def test_nmr_challenge_needs_no_options(tmp_path, cli, published_data):
    code, out, _ = cli("study", "new", tmp_path / "my class", "--json")
    assert code == 0 and len(json.loads(out)["codes"]) == 30
    records = read_study(tmp_path / "my class")
    assert (records.name, records.problem_set, records.private) == ("my class", "nmr_challenge", True)
    assert not any(problem.flags for problem in records.problems)
    assert (tmp_path / "my class").stat().st_mode & 0o077 == 0


@pytest.fixture
def new(tmp_path, cli):
    problems.write(made_up_problems(), tmp_path / "set.jsonl")
    small = ("--easy", 2, "--moderate", 0, "--hard", 0, "--optional", 1)
    return lambda *more: cli(
        "study", "new", tmp_path / "s", "--problems", tmp_path / "set.jsonl", *small, *more
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--easy", 5), "there are 5 unflagged easy problems"),
        (("--hard", 1), "Lower --hard"),
        (("--easy", 0), "at least one"),
        (("--easy", -1), "--easy"),
        (("--retries", 100), "--retries"),
        (("--participants", 0), "from 1 to 10,000"),
        (("--participants", 10**9), "from 1 to 10,000"),
        (("--only", "ester, nope"), "no problem 'nope'"),
        (("--only", "flagged"), "is flagged"),
        (("--consent", "missing.txt"), "missing.txt"),
    ],
)
def test_a_study_that_cannot_be_made_says_why_and_leaves_nothing(tmp_path, new, options, message):
    code, _, error = new(*options)
    assert code == 1 and message in error
    assert [path.name for path in tmp_path.iterdir()] == ["set.jsonl"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_consent_is_read_as_it_was_saved(tmp_path, new, encoding):
    (tmp_path / "consent.txt").write_bytes("Café “study”\r\n\r\nAgreed?".encode(encoding))
    assert new("--consent", tmp_path / "consent.txt")[0] == 0
    with StudyStore(tmp_path / "s") as store:
        assert store.study.protocol.consent == "Café “study”\n\nAgreed?"


def test_a_study_is_never_overwritten(tmp_path, new, cli):
    new()
    before = (tmp_path / "s" / "study.sqlite").read_bytes()
    assert "already exists" in new()[2]
    for name in ("study.sqlite", "codes.csv"):
        assert (
            "belongs to a study" in cli("study", "export", tmp_path / "s", "--out", tmp_path / "s" / name)[2]
        )
    assert (tmp_path / "s" / "study.sqlite").read_bytes() == before


@given(st.sampled_from(["", " ", "-", "–"]), st.booleans())
def test_codes_survive_typing(separator, lower):
    code = new_code()
    assert re.fullmatch(r"(\w{4}-){2}\w{4}", code)
    typed = f" {code.replace('-', separator).replace('0', 'O').replace('1', 'l')}\n"
    assert normalise_code(typed.lower() if lower else typed) == code


def test_a_study_of_format_1_still_opens(tmp_path, cli):
    """Its answers were scripted. Do not make this file again: add one for each new format."""
    packed = Path(__file__).with_name("data") / "format_1.sqlite.gz"
    (tmp_path / "study.sqlite").write_bytes(gzip.decompress(packed.read_bytes()))
    rows = list(csv.DictReader(cli("study", "export", tmp_path)[1].splitlines()))
    assert [(row["problem"], row["attempt"], row["structure"], row["entered"]) for row in rows] == [
        ("ester", "1", "CCC(=O)OC", "methyl propanoate"),
        ("ester", "2", "CCOC(C)=O", "CCOC(C)=O"),
    ]
    assert {problem.id: problem.h[0].shift for problem in read_study(tmp_path).problems} == {"ester": 4.1}
    assert len(invite(tmp_path, 1)) == 1


def test_newer_damaged_and_foreign_files_are_refused(tmp_path):
    small_study(tmp_path / "s")
    file = tmp_path / "s" / "study.sqlite"
    (tmp_path / "cut").write_bytes(file.read_bytes()[:5000])
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="format 2"):
        read_study(tmp_path / "s")
    for other in (tmp_path, tmp_path / "s" / "codes.csv", tmp_path / "missing"):
        assert not is_study(other)
        with pytest.raises(InputError, match="is not a study"):
            read_study(other)
    with pytest.raises(InputError, match="damaged"):
        read_study(tmp_path / "cut")
