"""Reading people's answers in three shapes: submissions, the authors' verdicts, and website counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nmrbench.errors import InputError
from nmrbench.human_data import cells
from nmrbench.human_data.numbering import ProblemIds, check_numbering
from nmrbench.human_data.times import DateOrder, read_times
from nmrbench.names import Expect
from nmrbench.tables import BadRow, Table, read_table

COLUMNS = {
    "problem": (
        "problem_id",
        "problem number",
        "nmr_challenge_id",
        "task",
        "task_id",
        "exercise",
        "question",
    ),
    "structure": (
        *("smiles", "molfile", "answer", "submission", "submitted structure", "submitted_smiles", "response"),
        *("structure name", "compound name", "compound", "molecule", "mol"),
    ),
    "participant": (
        *("participant_id", "solver_id", "student_id", "student", "user_id", "user", "username", "email"),
        *("email address", "solver", "person", "participant name", "student name", "full name", "name"),
    ),
    "count": ("counts", "submissions", "frequency", "times submitted", "n"),
    "correct": ("is_correct", "verdict"),
    "time": ("timestamp", "submitted_at", "submitted", "submission time", "datetime", "date and time"),
    "date": (),
    "attempt": ("attempt number", "try"),
    "seconds": ("duration", "time taken", "time spent"),
    "solver_type": (),
    "difficulty": (),
    "simulated": (),
}


@dataclass
class Submissions:
    rows: pa.Table
    """`line`, `problem_id`, `structure`, `correct`, `participant` (a pseudonym), `weight`, `submitted_at`,
    `stated_attempt`, `seconds`, and `model`, which is "" for people. `structure` is null where only the
    verdict is known."""
    counted: bool
    simulated: bool
    expect: Expect
    bad_rows: list[BadRow] = field(default_factory=list)
    keyless: int = 0
    """Rows for the NMR-Challenge problems whose keys were not published."""


def read_submissions(
    path: Path,
    ids: ProblemIds,
    salt: bytes,
    *,
    mapping: Mapping[str, str] | None = None,
    sheet: str | None = None,
    dates: DateOrder | None = None,
) -> Submissions:
    """The file's good rows, with pseudonyms in place of names, and the line and cause of each bad one."""
    mapping = mapping or {}
    wanted = {
        name: aliases for name, aliases in COLUMNS.items() if mapping.get(name) != "" or name == "problem"
    }
    mapping = {name: header for name, header in mapping.items() if header}
    table = read_table(path, wanted, required=("problem",), mapping=mapping, sheet=sheet, keep_bad_rows=True)
    try:
        return convert(table, ids, salt, dates)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def convert(table: Table, ids: ProblemIds, salt: bytes, dates: DateOrder | None = None) -> Submissions:
    if "structure" in table and 0 < len(table) == table.data["structure"].null_count:
        header = table.headers.pop("structure")
        if "correct" not in table:
            raise InputError(f"its column {header.strip()!r} is empty.")
    counted = _is_counted(table)
    check_numbering(table, ids)
    reader = _Reader(table)
    keyless = reader.read("problem", ids.is_keyless, pa.bool_()).fill_null(False).to_numpy()
    # A row that is left out in any case need not be sound.
    reader.dropped |= keyless
    has_structures = "structure" in table
    structures = reader.read("structure", cells.structure, pa.string(), needed=counted)
    columns = {
        "line": table.lines,
        "problem_id": reader.read("problem", ids.require, pa.string(), needed=True),
        "structure": structures.fill_null("") if has_structures else structures,
        "correct": reader.read("correct", cells.truth, pa.bool_(), needed=not has_structures),
        "participant": reader.read(
            "participant", lambda name: cells.pseudonym(name, salt), pa.string(), needed=not counted
        ),
        "weight": reader.read("count", cells.count, pa.int64(), needed=True)
        if counted
        else np.ones(len(table), int),
        "stated_attempt": _from_one(reader.read("attempt", cells.count, pa.int64())),
        "model": reader.read("solver_type", cells.model_name, pa.string()).fill_null(""),
        **reader.times(dates),
    }
    simulated = pc.any(reader.read("simulated", cells.truth, pa.bool_())).as_py()
    rows = pa.table(columns)
    rows = rows.filter(~reader.dropped & (rows["weight"].to_numpy() > 0))
    expect: Expect = "name" if "name" in table.headers.get("structure", "").lower() else "smiles"
    return Submissions(rows, counted, bool(simulated), expect, sorted(reader.bad_rows), int(keyless.sum()))


def _is_counted(table: Table) -> bool:
    found = ", ".join(f"{name}={header.strip()!r}" for name, header in table.headers.items())
    if "structure" not in table and "correct" not in table:
        raise InputError(
            f"it has no structures or verdicts, only {found}. Name the column: --column structure=HEADER."
        )
    if "participant" not in table and "count" not in table:
        raise InputError(
            f"it has no participants or counts, only {found}. Name the column: --column participant=HEADER."
        )
    if "participant" in table and "count" in table:
        # Beside counts, "name" is the molecule's.
        if table.headers["participant"].strip().lower() == "name":
            table.headers.pop("participant")
        elif pc.any(pc.not_equal(table.data["count"], "1")).as_py():
            raise InputError(f"it has both participants and counts ({found}). Remove one of the two columns.")
    return "participant" not in table


def _from_one(attempts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.add(attempts, 1) if pc.min(attempts).as_py() == 0 else attempts


class _Reader:
    """Reads each distinct cell of a column once, and notes the first fault of each row."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.bad_rows = list(table.bad_rows)
        self.dropped = np.zeros(len(table), bool)

    def read(
        self, name: str, read_cell: Callable[[str], object], kind: pa.DataType, *, needed: bool = False
    ) -> pa.ChunkedArray:
        if name not in self.table:
            return pa.chunked_array([pa.nulls(len(self.table), kind)])
        column = self.table.data[name]
        texts = column.unique()
        values: list[object] = []
        causes: dict[int, str] = {}
        for place, text in enumerate(texts.to_pylist()):
            try:
                if text is None and needed:
                    raise ValueError(f"no {name} is given")
                values.append(None if text is None else read_cell(text))
            except ValueError as error:
                values.append(None)
                causes[place] = str(error)
        places = pc.index_in(column, texts)
        if causes:
            codes = places.to_numpy()
            self._reject(np.isin(codes, list(causes)), lambda row: causes[codes[row]])
        return pa.chunked_array([pa.array(values, kind)]).take(places)

    def times(self, order: DateOrder | None) -> dict[str, pa.ChunkedArray]:
        """A column "time" of small numbers is the time taken, and otherwise the moment of submission."""
        seconds = self.read("seconds", cells.seconds, pa.float64())
        texts = self._texts("time")
        if texts.str.fullmatch(r"\d{1,4}(?:[.,]\d+)? ?s?").sum() > texts.count() / 2:
            seconds, texts = self.read("time", cells.seconds, pa.float64()), texts.where(texts.isna())
        if "date" in self.table:
            date, clock = self._texts("date"), texts.where(texts.str.match(r"\d\d?:"))
            joined = date.str.replace(r"[T ]00:00:00$", "", regex=True) + " " + clock
            texts = joined.fillna(texts).fillna(date)
        times = read_times(texts, order)
        unread = (times.isna() & texts.notna()).to_numpy()
        self._reject(unread, lambda row: f"{texts.iloc[row][:40]!r} is not a date and time")
        return {"seconds": seconds, "submitted_at": pa.array(times, pa.timestamp("us"))}

    def _texts(self, name: str) -> "pd.Series[str]":
        column = self.table.data[name] if name in self.table else pa.nulls(len(self.table), pa.string())
        return pd.Series(pd.array(column, dtype="str"), self.table.lines)

    def _reject(self, faulty: "np.typing.NDArray[np.bool_]", cause: Callable[[int], str]) -> None:
        rows = np.flatnonzero(faulty & ~self.dropped).tolist()
        self.bad_rows += [BadRow(int(self.table.lines[row]), cause(row)) for row in rows]
        self.dropped |= faulty
