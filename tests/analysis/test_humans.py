import datetime
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from support.stores import WRONG_FORMULA, isomer, key, write_rows

from nmrbench import problems
from nmrbench.analysis import CohortOptions, add_humans
from nmrbench.errors import InputError
from nmrbench.human_data import cells
from nmrbench.human_data.times import DateOrder, read_times

TIMED = "participant,problem,structure,time"
COUNTS = "problem,structure,count"


def test_names_smiles_and_molfiles_are_graded_and_nothing_personal_is_stored(bench):
    molfile = "Ada Quill's drawing" + Chem.MolToMolBlock(Chem.MolFromSmiles(key("p3")))
    untitled = "\n\n\n" + molfile.split("\n", 3)[3]
    bench.humans(
        [
            ("ada.quill@example.org", "p1", "pentan-3-one"),
            (" Ada.Quill@Example.org", "P2", isomer("p2")),
            ("ada.quill@example.org", "p3", molfile),
            ("Bo Quill", "p3", untitled),
            ("Bo Quill", "p1", "gribblewort"),
            ("Bo Quill", "p2", ""),
        ],
        file="Quill.csv",
    )
    assert bench.rows("SELECT problem_id, outcome, error_kind FROM attempts ORDER BY ALL")[:4] == [
        ("p1", "correct", None),
        ("p1", "unresolved", None),
        ("p2", "no_answer", None),
        ("p2", "wrong_isomer", "ring_position"),
    ]
    assert bench.rows("SELECT count(DISTINCT participant), sum(correct::INT) FROM attempts") == [(2, 3)]
    for (table,) in bench.rows("SELECT table_name FROM duckdb_tables()"):
        assert "quill" not in repr(bench.rows(f"FROM {table}")).lower()


def test_pseudonyms_differ_between_stores(bench):
    bench.humans([("ada", "p1", key("p1"))])
    first = bench.rows("SELECT participant FROM attempts")
    bench.db = bench.folder / "other.duckdb"
    bench.humans([("ada", "p1", key("p1"))])
    assert bench.rows("SELECT participant FROM attempts") != first


def test_the_earliest_submission_is_the_first_attempt_across_files(bench):
    bench.humans([("a", "p1", key("p1"), "2026-03-14 10:00")], TIMED, file="late.csv")
    bench.humans([("a", "p1", isomer("p1"), "14.03.2026 9:00")], TIMED, file="early.csv")
    assert bench.rows("SELECT attempt, correct, retry FROM attempts ORDER BY 1") == [
        (1, False, False),
        (2, True, True),
    ]


def test_a_date_beside_a_clock_and_an_ignored_column(bench):
    rows = [
        ("a", "p1", key("p1"), "14/03/2026", "9:30 PM", "CCC"),
        ("a", "p1", "CC", "14/03/2026", "", "CCC"),
    ]
    bench.humans(rows, "Student,Problem,SMILES,Date,Time,Correct", columns={"correct": ""})
    assert bench.rows("SELECT hour(submitted_at), correct FROM attempts ORDER BY attempt") == [
        (0, False),
        (21, True),
    ]


def test_a_time_of_small_numbers_is_the_time_taken(bench):
    bench.humans([("a", "p1", isomer("p1"), 300), ("a", "p1", key("p1"), "12,5")], TIMED)
    assert bench.rows("SELECT seconds, submitted_at FROM attempts ORDER BY attempt") == [
        (300, None),
        (12.5, None),
    ]


def test_an_empty_column_of_structures_is_not_a_class_that_failed(bench):
    with pytest.raises(InputError, match="'structure' is empty"):
        bench.humans([("a", "p1", ""), ("b", "p1", "")])


@pytest.mark.parametrize("text", ["1", "1.000", "1,0", "1.00E+00", "１", "TRUE", "Yes"])
def test_spellings_of_a_right_verdict(text):
    assert cells.truth(text) is True


def test_a_cohort_is_the_union_of_its_files(bench):
    week = [("a", "p1", isomer("p1")), ("a", "p1", isomer("p1"))]
    bench.humans(week, file="one.csv")
    bench.humans(week, file="one.csv")
    bench.humans(week, file="copy.csv")
    bench.humans([*week, ("a", "p1", key("p1"))], file="grown.csv")
    bench.humans(week, file="one.csv")
    assert bench.rows("SELECT attempt, correct FROM attempts ORDER BY 1") == [
        (1, False),
        (2, False),
        (3, True),
    ]
    bench.humans([("b", "p2", key("p2"))], file="anew.csv", replace=True)
    assert bench.rows("SELECT problem_id FROM attempts") == [("p2",)]
    assert bench.rows("SELECT count(*) FROM answers") == [(1,)]


def test_a_corrected_file_replaces_its_earlier_import(bench):
    bench.humans([("a", "p1", "CCC(=O)C"), ("b", "p1", key("p1"))])
    bench.humans([("a", "p1", key("p1"))], condition="1h + formula")
    assert bench.rows("SELECT condition, attempt, correct FROM attempts") == [("1H+formula", 1, True)]


def test_a_lost_salt_cannot_double_the_participants(bench):
    bench.humans([("a", "p1", key("p1"))], file="one.csv")
    (bench.folder / "store.duckdb.salt").unlink()
    with pytest.raises(InputError, match="another salt"):
        bench.humans([("a", "p2", key("p2"))], file="two.csv")


def test_counts_are_weights_and_a_newer_total_is_not_added_to_the_old(bench):
    rows = [("p1", key("p1"), "1,200"), ("p1", isomer("p1"), 300), ("p2", key("p2"), 0)]
    bench.humans(rows, COUNTS)
    bench.humans(rows, COUNTS, file="copy.csv")
    assert bench.rows("SELECT attempts, accuracy FROM accuracy_by_solver") == [(1500, 0.8)]
    assert bench.rows("SELECT unranked_because FROM entries") == [("counts with retries",)]
    with pytest.raises(InputError, match="--replace"):
        bench.humans([("p1", key("p1"), 1300)], COUNTS, file="newer.csv")


def test_the_authors_rows_keep_their_verdicts_and_their_models_apart(bench):
    rows = [
        (1, "Student", "p1", "student_1"),
        ("FALSE", "Student", "p2", "student_1"),
        (1, "GPT-4o", "p1", "g1"),
    ]
    bench.humans(rows, "correct,solver_type,problem_id,solver_id")
    assert bench.rows(
        "SELECT solver, solver_kind, correct, outcome, graded_by FROM attempts ORDER BY ALL"
    ) == [
        ("GPT-4o (class)", "llm", True, "correct", "source"),
        ("class", "human", False, None, "source"),
        ("class", "human", True, "correct", "source"),
    ]


def test_bad_rows_are_listed_and_stop_the_import_unless_skipped(bench):
    rows = [
        ("a", "p1", key("p1"), "2026-03-14"),
        ("a", "p9", key("p1"), "2026-03-14"),
        ("", "p1", key("p1"), "2026-03-14"),
        ("b", "p1", key("p1"), "soon"),
        ("c", "p1", "c@example.org", "2026-03-14"),
    ]
    causes = [
        "line 3: four has no problem 'p9'",
        "line 4: no participant",
        "line 5: 'soon'",
        "line 6: the structure",
    ]
    with pytest.raises(InputError, match="(?s)" + ".*".join(causes)):
        bench.humans(rows, TIMED)
    assert not bench.db.exists()
    report = bench.humans(rows, TIMED, skip_bad_rows=True)
    assert [line[: len(cause)] for line, cause in zip(report.left_out, causes, strict=True)] == causes
    assert report.runs[0].attempts == 1


def test_a_workbook_with_a_title_and_mapped_columns(bench, cli):
    book = openpyxl.Workbook()
    for row in (["Spring class"], [], ["Learner", "Item", "Drawn", "Timestamp"]):
        book.active.append(row)
    book.active.append(["a", "p1", WRONG_FORMULA, datetime.datetime(2026, 3, 4, 9, 30)])
    book.save(path := bench.folder / "class.xlsx")
    command = ("add-humans", path, "--cohort", "spring", "--set", bench.problems, "--db", bench.db)
    code, _, errors = cli(*command, "--column", "problem=Item", "--column", "structure=Drawn")
    assert code == 1 and "--column participant=" in errors
    mapping = ("--column", "problem=Item", "--column", "structure=Drawn", "--column", "participant=Learner")
    code, output, _ = cli(*command, *mapping, "--json")
    assert json.loads(output)["runs"][0]["participants"] == 1
    assert bench.rows("SELECT outcome, submitted_at::VARCHAR FROM attempts") == [
        ("wrong_formula", "2026-03-04 09:30:00")
    ]


def test_a_simulated_file_stays_simulated_and_never_joins_real_people(bench):
    path = bench.folder / "made_up.csv"
    write_rows(path, "participant,problem,structure,simulated", [("a", "p1", key("p1"), True)])
    add_humans(bench.db, path, "pilot", CohortOptions(bench.problems))
    assert bench.rows("SELECT solver_kind, simulated, unranked_because FROM entries") == [
        ("simulated", True, "simulated")
    ]
    with pytest.raises(InputError, match="two kinds of solver"):
        bench.humans([("b", "p1", key("p1"))], cohort="pilot")


def test_the_other_numbering_is_noticed_and_can_be_named(published_data, bench):
    keys = problems.load("nmr_challenge").by_id
    rows = [("a", number, keys[id].smiles) for number, id in problems.hnmr_numbering().items() if id in keys]
    path = write_rows(bench.folder / "old.csv", "participant,problem,structure", rows)
    with pytest.raises(InputError, match="fit NMR-Challenge's hnmr numbering"):
        add_humans(bench.db, path, "class")
    report = add_humans(bench.db, path, "class", CohortOptions(numbering="hnmr"))
    assert (report.runs[0].n_correct, report.runs[0].attempts) == (112, 112)
    assert "hnmr" in report.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T15:04:05Z",
        "2026-03-14 17:04:05+02:00",
        "3/14/2026 3:04:05 PM",
        "14/03/26, 15:04:05",
        "14. 3. 2026 15:04:05",
        "2026/03/14 5:04:05 PM GMT+2",
        "2026/03/14 11:04:05 AM EDT",
        "Mar 14, 2026 3:04:05 pm",
        "46095.62783565",
        "1773500645",
        "1773500645000",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_times(pd.Series([text])).tolist() == [pd.Timestamp("2026-03-14 15:04:05")]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [(["03/04/2026"], "--dates"), (["13/04/2026", "04/13/2026"], "day first"), (["10:30"], "time taken")],
)
def test_ambiguous_times_are_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        read_times(pd.Series(texts))


@given(st.datetimes(datetime.datetime(2001, 1, 1), datetime.datetime(2060, 1, 1)), st.sampled_from(DateOrder))
def test_any_moment_survives_a_twelve_hour_clock(moment, order):
    date = "%d/%m/%Y" if order is DateOrder.DAY_FIRST else "%m/%d/%Y"
    text = moment.strftime(f"{date} %I:%M:%S %p")
    assert read_times(pd.Series([text]), order)[0] == moment.replace(microsecond=0)


@given(st.integers(0, 10**8), st.sampled_from([",", " ", "\u202f", "'", ""]))
def test_counts_with_grouped_digits(number, separator):
    assert cells.count(f"{number:,}".replace(",", separator)) == number


@pytest.mark.parametrize("text", ["1.000", "2.5", "-3", "1e30", "many"])
def test_doubtful_counts_are_refused(text):
    with pytest.raises(ValueError, match=text):
        cells.count(text)
