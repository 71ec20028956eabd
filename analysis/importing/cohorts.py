"""People's answers, from files or the simulator. A cohort is the union of its files."""

import hashlib
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nmrbench import problems
from nmrbench.analysis.importing.predictions import tidy_condition
from nmrbench.analysis.importing.records import (
    FULL_CONDITION,
    Form,
    ImportReport,
    Origin,
    Posed,
    Progress,
    Run,
    SolverKind,
    no_progress,
)
from nmrbench.analysis.importing.writer import Writer, writing
from nmrbench.analysis.store import sql_text
from nmrbench.errors import InputError
from nmrbench.files import atomic_path
from nmrbench.human_data.numbering import Numbering, ProblemIds
from nmrbench.human_data.submissions import Submissions, convert, read_submissions
from nmrbench.human_data.times import DateOrder
from nmrbench.tables import Table, list_bad_rows


@dataclass(frozen=True)
class CohortOptions:
    problem_set: str = "nmr_challenge"
    """A built-in set's name, or a file of problems."""
    condition: str = FULL_CONDITION
    numbering: Numbering | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The header of each field whose column is not found by itself."""
    sheet: str | None = None
    dates: DateOrder | None = None
    skip_bad_rows: bool = False
    replace: bool = False
    """Whether the file takes the place of all that the cohort holds."""


def add_humans(
    db: str | Path,
    path: str | Path,
    cohort: str,
    options: CohortOptions | None = None,
    *,
    progress: Progress = no_progress,
) -> ImportReport:
    """Add a file to a cohort. It replaces its own earlier import, and rows that the cohort has count once."""
    path, options = Path(path).expanduser(), options or CohortOptions()
    ids = ProblemIds(problems.load(options.problem_set), options.numbering)
    salt_file = Path(f"{Path(db).expanduser()}.salt")
    with writing(db, progress) as writer:
        salt = salt_file.read_bytes() if salt_file.exists() else secrets.token_hex().encode()
        found = read_submissions(
            path, ids, salt, mapping=options.columns, sheet=options.sheet, dates=options.dates
        )
        if found.bad_rows and not options.skip_bad_rows:
            raise InputError(f"{list_bad_rows(path, found.bad_rows)}\nMend them, or add --skip-bad-rows.")
        if not len(found.rows):
            raise InputError(f"{path} has no answers to {ids.problem_set.name}.")
        writer.report.left_out += [f"line {line}: {cause}" for line, cause in found.bad_rows]
        if found.keyless:
            writer.report.left_out.append(f"{found.keyless:,} rows for problems that have no published key")
        if ids.numbering:
            writer.report.notes.append(ids.note)
        _write(writer, found, ids, cohort, options, f"{path.resolve()}:{options.sheet}", salt)
        if not salt_file.exists() and not found.counted:
            # Kept apart, so that whoever gets a copy of the store cannot try names on the pseudonyms.
            with atomic_path(salt_file) as scratch:
                scratch.touch(0o600)
                scratch.write_bytes(salt)
    return writer.report


def add_simulated(
    db: str | Path,
    rows: pd.DataFrame,
    problem_set: problems.ProblemSet,
    cohort: str = "simulated",
    *,
    progress: Progress = no_progress,
) -> ImportReport:
    """Add the rows of `simulate_cohort`, in place of any simulated cohort of that name."""
    data = pa.table({name: pa.array(column.astype(str), pa.string()) for name, column in rows.items()})
    table = Table(data, np.arange(len(rows)), {name: name for name in data.column_names})
    ids = ProblemIds(problem_set)
    found = replace(convert(table, ids, b""), simulated=True)
    with writing(db, progress) as writer:
        writer.remove("family = ? AND solver_kind = 'simulated'", f"cohort:{cohort}")
        _write(writer, found, ids, cohort, CohortOptions(), "simulator", b"")
    return writer.report


def _write(
    writer: Writer,
    found: Submissions,
    ids: ProblemIds,
    cohort: str,
    options: CohortOptions,
    file: str,
    salt: bytes,
) -> None:
    store, cohort, posed = writer.store, cohort.strip(), Posed.whole(ids.problem_set)
    family = f"cohort:{cohort}"
    if not cohort:
        raise InputError("Give the cohort a name.")
    if store.value(
        "SELECT count(*) FROM runs WHERE solver = ? AND family IS DISTINCT FROM ?", [cohort, family]
    ):
        raise InputError(
            f"A study or a model in the store is called {cohort!r}. Give the cohort another name."
        )
    if options.replace:
        writer.remove("family = ?", family)
    # A path can hold a person's name, so only its digest is kept.
    origin_id = _digest(os.fsencode(f"{cohort}:{file}"))
    file_number = _forget_file(writer, origin_id)
    kind = SolverKind.SIMULATED if found.simulated else SolverKind.HUMAN
    condition, problem_set = tidy_condition(options.condition), writer.add_problems(posed)
    for model in sorted(found.rows["model"].unique().to_pylist()):
        run = Run(
            run_key=f"{family}:{problem_set}:{condition}:{model}:{kind}:{found.counted}",
            condition=condition,
            solver=f"{model} ({cohort})" if model else cohort,
            solver_kind=SolverKind.LLM if model and not found.simulated else kind,
            origin=Origin.IMPORTED,
            source="simulated" if found.simulated else "add-humans",
            model=model or None,
            counted=found.counted,
            numbering=ids.numbering,
            family=family,
            digest=None if found.counted or found.simulated else _digest(salt),
        )
        rows = found.rows.filter(pc.equal(found.rows["model"], model))
        _merge(writer, run, posed, _attempts(rows, found, origin_id, file_number))


def _forget_file(writer: Writer, origin_id: str) -> int:
    """Remove a file's earlier import, and return its place in the order of files."""
    store = writer.store
    number = store.value(sql_text("file_number"), [origin_id])
    if removed := store.value("DELETE FROM submissions WHERE origin_id = ?", [origin_id]):
        store.execute("DELETE FROM runs WHERE run_id NOT IN (SELECT DISTINCT run_id FROM submissions)")
        writer.report.notes.append(f"The file took the place of the {removed:,} rows that it gave before.")
    return int(number)


def _attempts(rows: pa.Table, found: Submissions, origin_id: str, file_number: int) -> pa.Table:
    verdicts = pc.if_else(rows["correct"], Form.RIGHT.value, Form.WRONG.value)
    kept = ("problem_id", "participant", "weight", "submitted_at", "seconds", "stated_attempt")
    return pa.table(
        {
            **{name: rows[name] for name in kept},
            "form": pc.if_else(pc.is_valid(rows["structure"]), Form.ANSWER.value, verdicts),
            "text": rows["structure"].fill_null(""),
            "expect": pa.repeat(found.expect, len(rows)),
            "published_correct": rows["correct"],
            "origin_id": pa.repeat(origin_id, len(rows)),
            "position": pc.add(rows["line"], file_number << 32),
        }
    )


def _merge(writer: Writer, run: Run, posed: Posed, attempts: pa.Table) -> None:
    store = writer.store
    held = store.execute("SELECT digest FROM runs WHERE run_key = ?", [run.run_key]).fetchall()
    if held and held[0][0] != run.digest:
        raise InputError(
            f"The cohort {run.solver!r} was made with another salt, so its people would count twice. "
            "Put the store's .salt file back beside it, or start the cohort anew with --replace."
        )
    writer.stage(run, posed, attempts)
    rows = "(SELECT * EXCLUDE (run_id) FROM staged)"
    if held:
        store.execute(sql_text("merge_cohort"))
        if run.counted and store.value("SELECT count(*) FROM fresh SEMI JOIN merged USING (problem_key)"):
            raise InputError(
                f"The cohort {run.solver!r} has other counts for some of these problems. "
                "Add --replace if this file is a newer total, or give it another cohort."
            )
        if repeated := len(attempts) - store.value("SELECT count(*) FROM fresh"):
            writer.report.notes.append(f"{repeated:,} rows were already in the cohort, and count once.")
        rows = "(FROM merged UNION ALL BY NAME FROM fresh)"
    store.execute(sql_text("number_attempts").format(rows=rows))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
