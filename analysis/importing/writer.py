"""Writing runs to the store: all of an import, or none of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
from pydantic_core import to_json

from nmrbench.analysis.importing.records import (
    Attempt,
    EntrySummary,
    ImportReport,
    Posed,
    Progress,
    Run,
    as_table,
)
from nmrbench.analysis.importing.regrading import grade_pending
from nmrbench.analysis.store import Store, sql_text
from nmrbench.chem import to_mol
from nmrbench.errors import InputError
from nmrbench.problems import SET_NAMES


class Writer:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.report = ImportReport()
        self.touched: list[tuple[str, str, str]] = []
        self._set_names: dict[tuple[str, str, int], str] = {}

    def replace(self, run: Run, posed: Posed, attempts: Sequence[Attempt]) -> None:
        """Add a run in place of any with the same key."""
        self.remove("run_key = ?", run.run_key)
        self.stage(run, posed, as_table(attempts))
        self.store.execute("INSERT INTO submissions BY NAME FROM staged")

    def remove(self, test: str, *parameters: object) -> int:
        """Remove the runs for which an SQL test holds, and return how many there were."""
        removed = self.store.execute(f"DELETE FROM runs WHERE {test} RETURNING run_id", parameters).fetchall()
        for (run_id,) in removed:
            self.store.execute("DELETE FROM submissions WHERE run_id = ?", [run_id])
        return len(removed)

    def stage(self, run: Run, posed: Posed, attempts: pa.Table) -> None:
        """Record the run if it is new, and show its attempts in the view `staged`, ready to insert."""
        store, problem_set = self.store, self.add_problems(posed)
        run_id = store.value("SELECT run_id FROM runs WHERE run_key = ?", [run.run_key])
        if run_id is None:
            run_id = store.value("SELECT coalesce(max(run_id), 0) + 1 FROM runs")
            row = asdict(run) | {"run_id": run_id, "entry": run.entry}
            row |= {"problem_set": problem_set, "data_version": posed.version}
            del row["settings"]
            self._insert("runs", pa.Table.from_pylist([row]))
        self.touched.append((problem_set, run.condition, run.solver))
        store.execute(f"SET VARIABLE run_id = {run_id}; SET VARIABLE problem_set = ?", [problem_set])
        store.connection.register("incoming", attempts)
        store.execute(sql_text("stage"))

    def add_problems(self, posed: Posed) -> str:
        """Store a set's problems, and return the name that it has in this store."""
        identity = (posed.name, posed.version, len(posed.problems))
        if identity not in self._set_names:
            name = posed.name if self._is_same_set(posed) else f"{posed.name}@{posed.version[:8]}"
            self._merge_problems(name, posed)
            self._set_names[identity] = name
        return self._set_names[identity]

    def _is_same_set(self, posed: Posed) -> bool:
        """A built-in set stays itself while its keys do. A user's file is another set once it is edited."""
        version = self.store.value(
            "SELECT data_version FROM problem_sets WHERE problem_set = ?", [posed.name]
        )
        if version in (None, posed.version):
            return True
        rows = self.store.execute(
            "SELECT problem_id, smiles FROM problems WHERE problem_set = ?", [posed.name]
        )
        keys = dict(rows.fetchall())
        return posed.name in SET_NAMES and all(keys.get(p.id, p.smiles) == p.smiles for p in posed.problems)

    def _merge_problems(self, name: str, posed: Posed) -> None:
        store = self.store
        stored = "SELECT problem_id, problem_key FROM problems WHERE problem_set = ?"
        keys = dict(store.execute(stored, [name]).fetchall())
        before = store.execute(
            "DELETE FROM problem_sets WHERE problem_set = ? RETURNING *", [name]
        ).fetchall()
        _, version, count, private, simulated = (
            before[0] if before else (name, posed.version, 0, False, False)
        )
        # A part of a set, as a study or a log holds it, never overwrites what the whole set gave.
        whole = len(posed.problems) == posed.count
        fresh = [p for p in posed.problems if p.id not in keys or (whole and version != posed.version)]
        first_key = store.value("SELECT coalesce(max(problem_key), 0) + 1 FROM problems")
        rows = [
            {
                "problem_key": keys.setdefault(problem.id, first_key + place),
                "problem_set": name,
                "problem_id": problem.id,
                "smiles": problem.smiles,
                "name": problem.name,
                "formula": problem.formula,
                "difficulty": problem.difficulty,
                "cluster": problem.cluster or problem.id,
                "flags": list(problem.flags),
                "heavy_atoms": to_mol(problem.smiles).GetNumHeavyAtoms(),
                "record": to_json(problem).decode(),
            }
            for place, problem in enumerate(fresh)
        ]
        if rows:
            replaced = [row["problem_key"] for row in rows]
            store.execute("DELETE FROM problems WHERE problem_key IN (SELECT unnest(?))", [replaced])
            self._insert("problems", pa.Table.from_pylist(rows))
        store.execute(
            "INSERT INTO problem_sets VALUES (?, ?, ?, ?, ?)",
            [
                name,
                posed.version if whole else version,
                max(count, posed.count, len(keys)),
                private or posed.private,
                simulated or any(problem.simulated for problem in posed.problems),
            ],
        )

    def _insert(self, table: str, rows: pa.Table) -> None:
        self.store.connection.register("new_rows", rows)
        self.store.execute(f"INSERT INTO {table} BY NAME FROM new_rows")


@contextmanager
def writing(db: str | Path, progress: Progress) -> Iterator[Writer]:
    """One import. When the block ends, new answers are graded and the writer's report is filled in."""
    with Store.transaction(db) as store:
        writer = Writer(store)
        yield writer
        store.execute(sql_text("supersede"))
        store.execute(sql_text("prune"))
        if name := store.value(sql_text("name_clash")):
            raise InputError(
                f"The name {name!r} would stand for two kinds of solver (model, people, simulated people, "
                "or counts of their answers). Choose another."
            )
        writer.report.notes += grade_pending(store, progress)
        rows = store.execute(sql_text("summary")).fetchall()
        writer.report.runs = [EntrySummary(*row[:2], *row[3:]) for row in rows if row[:3] in writer.touched]
