import gzip
import json
import signal
import subprocess
import sys
from itertools import chain
from pathlib import Path

import duckdb
import pytest
from support.stores import STRUCTURES, isomer, key, write_rows

from nmrbench import scorers
from nmrbench.analysis import Store, StoreError, leaderboard, regrade
from nmrbench.analysis.importing import wrong_formulas
from nmrbench.analysis.store import view_descriptions

# Stops when its rows are written and only the grading and the commit remain.
STALLED_IMPORT = """
import sys
from nmrbench.analysis import CohortOptions, add_humans

def stall(items, description):
    print(description, flush=True)
    sys.stdin.read()

add_humans(sys.argv[1], sys.argv[2], "class", CohortOptions(sys.argv[3], replace=True), progress=stall)
"""


@pytest.mark.parametrize("is_new", [False, True])
def test_a_second_writer_is_told_and_a_kill_leaves_the_store_as_it_was(bench, cli, is_new):
    if not is_new:
        bench.humans([("a", "p1", key("p1"))])
    before = cli("sql", "attempts", "--db", bench.db)
    rows = [(n, "p2", isomer("p2")) for n in range(150_000 if not is_new else 5)]
    path = write_rows(bench.folder / "big.csv", "participant,problem,structure", rows)
    command = [sys.executable, "-c", STALLED_IMPORT, bench.db, path, bench.problems]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdout.readline() == "Grading\n"
        with pytest.raises(StoreError, match="in use by another command"):
            bench.predictions("model", [("p1", key("p1"))])
        writer.send_signal(signal.SIGKILL)
    assert cli("sql", "attempts", "--db", bench.db) == before
    assert bench.predictions("model", [("p1", key("p1"))]).runs[0].n_correct == 1


def test_a_second_writer_in_one_process_is_told_too(bench):
    bench.humans([("a", "p1", key("p1"))])
    for hold in (Store.transaction, Store.open):
        with hold(bench.db), pytest.raises(StoreError, match="in use"):
            bench.predictions("model", [("p1", key("p1"))])


def test_a_store_of_format_1_still_opens_and_takes_more(bench):
    """The file holds made-up answers. Never make it again: add one for each new format."""
    bench.db.write_bytes(gzip.decompress(Path(__file__).with_name("format_1.duckdb.gz").read_bytes()))
    with bench.open() as store:
        assert dict(leaderboard(store)[["entry", "n_correct"]].to_numpy()) == {
            "made-up model": 3,
            "made-up class": 2,
        }
        assert [problem.smiles for problem in store.problems("four")] == [key(id) for id in STRUCTURES]
        assert store.problems("four")[0].h[0].shift == 1.2
        for view in view_descriptions():
            store.query(f"FROM {view}")
    bench.predictions("newer", [("p1", key("p1"))])
    assert bench.rows("SELECT count(*), count(DISTINCT grader_version) FROM entries") == [(3, 1)]


def test_what_is_not_a_usable_store_is_refused_and_left_alone(bench):
    with pytest.raises(StoreError, match="no store"):
        regrade(bench.db)
    bench.db.write_text("notes " * 5000)
    with pytest.raises(StoreError, match="Cannot open"):
        bench.humans([("a", "p1", key("p1"))])
    assert bench.db.read_text().startswith("notes")
    bench.db.unlink()
    bench.humans([("a", "p1", key("p1"))])
    with duckdb.connect(bench.db) as raw:
        raw.execute("UPDATE store_info SET format_version = 99")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        bench.open()


def test_a_new_grader_regrades_what_the_store_holds(bench, monkeypatch):
    bench.predictions("old", [("p1", key("p1"))])
    monkeypatch.setattr(scorers, "GRADER_VERSION", "next")
    assert "graded again" in bench.predictions("new", [("p2", key("p2"))]).notes[0]
    assert bench.rows("SELECT DISTINCT grader_version FROM attempts") == [("next",)]


def test_the_short_cut_for_shared_structures_grades_as_the_grader_does(bench, monkeypatch):
    texts = [
        *chain(*STRUCTURES.values()),
        "pentan-3-one",
        "CCC[NH3+].[Cl-]",
        "CCCN",
        "C[C@H](N)O",
        "gribble",
        "",
    ]
    with Path(bench.problems).open("a") as file:
        file.write("salt,CCC[NH3+].[Br-],1.2 (3H),easy\n")
    bench.humans([("a", id, text) for id in [*STRUCTURES, "salt"] for text in texts])
    expected = bench.rows("FROM grades ORDER BY answer_id")
    asked, grade_many = [], scorers.grade_many
    monkeypatch.setattr(wrong_formulas, "WORTHWHILE_PAIRS", 1)
    monkeypatch.setattr(
        scorers, "grade_many", lambda pairs, **how: asked.extend(pairs) or grade_many(pairs, **how)
    )
    regrade(bench.db)
    assert bench.rows("FROM grades ORDER BY answer_id") == expected
    assert len(asked) < len(expected) / 2


def test_regrade_applies_overrides_and_keeps_them(bench, cli):
    bench.humans([("a", "p1", "the usual ketone")])
    rulings = write_rows(bench.folder / "rulings.csv", "answer,ruling", [("the usual ketone", key("p1"))])
    (change,) = json.loads(cli("regrade", "--overrides", rulings, "--db", bench.db, "--json")[1])["changes"]
    assert (change["before"], change["after"], change["attempts"]) == ("unresolved", "correct", 1)
    assert regrade(bench.db) == []
    assert [change.after for change in regrade(bench.db, forget_rulings=True)] == ["unresolved"]


def test_the_unsettled_answers_are_a_table_of_rulings(bench, cli):
    bench.humans([("a", "p1", "=the usual ketone"), ("b", "p1", "=the usual ketone"), ("c", "p1", "ethanol")])
    table = cli("sql", "unsettled_answers", "--format", "csv", "--db", bench.db)[1]
    assert table.splitlines()[1:] == ["'=the usual ketone,,2,unresolved"]
    (bench.folder / "rulings.csv").write_text(table.replace(",,", f",{key('p1')},"))
    assert [each.attempts for each in regrade(bench.db, overrides=bench.folder / "rulings.csv")] == [2]
    assert bench.rows("FROM unsettled_answers") == []


def test_sql_reads_only_and_keeps_text_as_text(bench, cli):
    bench.humans([("a", "p1", "=HYPERLINK(1)")])

    def sql(*arguments):
        return cli("sql", *arguments, "--db", bench.db)

    assert sql("SELECT answer FROM attempts", "--format", "csv")[1] == "answer\n'=HYPERLINK(1)\n"
    assert json.loads(sql("SELECT sum(weight) AS n, 'nan'::DOUBLE AS x FROM attempts", "--json")[1]) == [
        {"n": 1, "x": None}
    ]
    assert json.loads(sql("grade_disagreements", "--json")[1]) == []
    for bad, cause in {
        "DELETE FROM submissions": "read-only",
        "SELECT nothing FROM attempts": "nothing",
    }.items():
        code, _, errors = sql(bad)
        assert code == 1 and cause in errors
    assert "58.79" in sql("published_odds_ratios")[1]


def test_every_view_is_documented(bench):
    bench.humans([("a", "p1", key("p1"))])
    manual = (Path(__file__).parents[2] / "docs" / "analysis.md").read_text()
    views = {view for (view,) in bench.rows("SELECT view_name FROM duckdb_views() WHERE NOT internal")}
    assert views == set(view_descriptions())
    assert [view for view in views if f"`{view}`" not in manual] == []
