import io
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from nmrbench.errors import InputError
from nmrbench.tables import read_table, write_csv

COLUMNS = {"problem": ("problem id", "id"), "answer": ("structure",), "time": ()}
EXPECTED = {"problem": ["7", "12"], "answer": ["1,2-dioxane", "é"]}


def read(tmp_path, content, name="table.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, COLUMNS, required=("problem", "answer"), **options)


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


CLEAN = 'problem,answer\n7,"1,2-dioxane"\n12,é\n'
TEXTS = {
    "clean": CLEAN,
    "excel's UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "unicode text": "problem\tanswer\r\n7\t1,2-dioxane\r\n12\té".encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nAnswer (SMILES);Problem_ID\n1,2-dioxane;7\né;12\n;\n",
    "titles": f'Answers, "week 1\n\n# Exported today\n{CLEAN}',
    "units and total": CLEAN.replace("answer\n", "answer\n-,\n") + "Total,2\n",
    "joined files": CLEAN.replace("12,", "\nproblem,answer\n12,"),
    "pandas": ',problem,answer\n0,7.0,"1,2-dioxane"\n1,12.0,e\u0301\n2,NaN,\n',
    "padded": 'ID , Structure ,\n 7 , "1,2-dioxane",\n12,\u00a0é ,\n',
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", TEXTS.values(), ids=TEXTS)
def test_text_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content).data.to_pydict() == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        '{"problem": 7, "answer": "1,2-dioxane"}\n\n{"Structure": "é", "ID": 12.0, "other": [1],}',
        '[\n{"problem": 7, "answer": "1,2-dioxane"},\n{"problem": "12", "answer": "\\u00e9"}]',
    ],
)
def test_json(tmp_path, content):
    assert read(tmp_path, content, "table.JSONL").data.to_pydict() == EXPECTED


def test_the_sheet_with_the_table_is_found(tmp_path):
    rows = [["Week 1"], [], [None, "Problem", "Answer"], [None, 7, "1,2-dioxane"], [], [None, 12, "é"]]
    table = read(tmp_path, workbook(notes=[["Answer by Friday"]], answers=rows), "table.xlsx")
    assert (table.data.to_pydict(), table.lines.tolist()) == (EXPECTED, [4, 6])


def test_two_sheets_of_data_need_a_choice(tmp_path):
    content = workbook(a=[["id", "answer"], [1, "x"]], b=[["id", "answer"], [2, "y"]])
    with pytest.raises(InputError, match="'a' and 'b'"):
        read(tmp_path, content, "table.xlsx")
    assert read(tmp_path, content, "table.xlsx", sheet="b").column("answer") == ["y"]


def test_a_value_in_the_far_corner_of_a_sheet_is_refused(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        read_table(tmp_path / "far.xlsx", COLUMNS)


def test_parquet_lists_become_json(tmp_path):
    pq.write_table(pa.table({"id": [7], "answer": [["C", "N"]]}), tmp_path / "table.parquet")
    table = read_table(tmp_path / "table.parquet", COLUMNS)
    assert table.data.to_pydict() == {"problem": ["7"], "answer": ['["C","N"]']}
    assert table.column("time") == [None]


def test_lines_are_those_of_the_file(tmp_path):
    assert read(tmp_path, 'Title\nid,answer\n1,"two\nlines"\n\n2,x\n').lines.tolist() == [3, 6]


def test_a_mapped_column_comes_before_a_known_header(tmp_path):
    table = read(tmp_path, "id,answer,Q 2\n1,x,y\n", mapping={"answer": "q2"})
    assert (table.column("answer"), table.unused_headers) == (["y"], ["answer"])


def test_bad_rows_can_be_kept_for_the_caller(tmp_path):
    table = read(tmp_path, "id,answer\n1,1,2-dioxane\n2,x\n", keep_bad_rows=True)
    assert (table.column("problem"), [row.line for row in table.bad_rows]) == (["2"], [2])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,answer\n1,1,2-dioxane\n", "line 2: 3 cells under 2 headers"),
        ("a.csv", 'id,answer\n1,x\n2,"y\n3,z\n', "line 3 has an unmatched quotation mark"),
        (
            "a.csv",
            "id,guess\n1,x\n",
            "no column is named 'answer' or 'structure'. Its columns are 'id', 'guess'",
        ),
        ("a.csv", "id,answer,Answer\n1,x,y\n", "both give answer"),
        ("a.csv", "", "it is empty"),
        ("a.jsonl", '{"id": 1, "answer": "x"}\n{"id": 2, "ans', "line 2: not valid JSON"),
        ("a.jsonl", '{"id": ' + "[" * 5000, "not valid JSON"),
        ("a.xlsx", "id,answer", "not a readable workbook"),
        ("a.parquet", "id,answer", "not a readable Parquet file"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(tmp_path, content, name)


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    stream = io.StringIO()
    write_csv(stream, ["a"], [["=1+1"], ["@x"], ["-2+3"], ["-2.5"], [-1]])
    assert stream.getvalue().split() == ["a", "'=1+1", "'@x", "'-2+3", "-2.5", "-1"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_csv(tmp_path / "a.csv", ["a"], [[1]])
    with pytest.raises(ZeroDivisionError):
        write_csv(tmp_path / "a.csv", ["a"], ([1 / number] for number in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n1\n"]


@given(st.lists(st.text('ab,;\t"\n=+ é', min_size=1).map(lambda text: f"{text.strip()}z"), max_size=5))
def test_what_is_written_is_read_back(tmp_path_factory, answers):
    path = tmp_path_factory.getbasetemp() / "round trip.csv"
    write_csv(path, ["problem", "answer"], enumerate(answers))
    assert read_table(path, COLUMNS).column("answer") == answers
