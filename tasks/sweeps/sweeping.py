"""A sweep from its file to the state of each cell."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from inspect_ai.util import DisplayType

from nmrbench.errors import InputError
from nmrbench.tasks.sweeps.budget import allowance
from nmrbench.tasks.sweeps.cluster import Waiting, run_on_cluster, shard_folders
from nmrbench.tasks.sweeps.grid import lay_out
from nmrbench.tasks.sweeps.ledger import Record, read_ledger, sole_use, spent
from nmrbench.tasks.sweeps.local import run_here
from nmrbench.tasks.sweeps.runs import Run, Usage, prepare
from nmrbench.tasks.sweeps.spec import read_sweep


class Progress(StrEnum):
    FINISHED = "finished"
    """Every sample has an outcome, which may be an error."""
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class CellState:
    cell: str
    progress: Progress
    samples: int
    answered: int
    errors: int
    correct: int
    calls_left: int
    """At most, if every reply is well formed."""
    estimated_tokens: int
    estimated_cost: float | None
    """In dollars, for the calls that are left. None if the model has no prices."""
    log: Path | None
    first_error: str | None


@dataclass
class Sweeper:
    """Checks the whole grid when it is made, and runs it when asked."""

    file: Path
    folder: Path
    skipped: list[str] = field(init=False)
    """The settings that a model or solver does not take."""

    def __post_init__(self) -> None:
        self.sweep = read_sweep(self.file)
        grid = lay_out(self.sweep, self.file.parent)
        self.skipped = grid.skipped
        self._runs = prepare(self.sweep, grid.cells)

    def run(self, *, cluster: bool, display: DisplayType | None, waiting: Waiting) -> list[str]:
        """Run what is not yet answered, and return a line for each cluster job that failed."""
        with sole_use(self.folder):
            ledger = read_ledger(self.folder, tidy=True)
            due = [run for run in self._runs if not _answered(run, ledger.get(run.key))]
            sharded = {key for shard in shard_folders(self.folder) for key in read_ledger(shard)}
            if not cluster and any(run.key in sharded for run in due):
                raise InputError("This sweep was begun with --slurm. Finish it that way.")
            # A cell that was begun here goes on here, since a shard could not reuse its samples.
            here = [run for run in due if not cluster or (run.key in ledger and run.key not in sharded)]
            there = [run for run in due if all(run is not other for other in here)]
            if here:
                run_here(self.sweep, here, self.folder, self._left(), display)
            failures = run_on_cluster(self.sweep, there, self.folder, self._left(), waiting) if there else []
            read_ledger(self.folder, tidy=True)
        return failures

    def states(self) -> list[CellState]:
        ledgers = self._ledgers()
        return [_state(run, ledgers) for run in self._runs]

    def used(self) -> Usage:
        merged, *shards = self._ledgers()
        unmerged = [{key: part for key, part in shard.items() if key not in merged} for shard in shards]
        return sum(map(spent, unmerged), spent(merged))

    def _left(self) -> Usage:
        return allowance(self.sweep, self.used())

    def _ledgers(self) -> list[dict[str, Record]]:
        return [read_ledger(folder) for folder in (self.folder, *shard_folders(self.folder))]


def _answered(run: Run, record: Record | None) -> bool:
    return record is not None and record.finishes(run) and not record.failed


def _state(run: Run, ledgers: list[dict[str, Record]]) -> CellState:
    whole = ledgers[0].get(run.key)
    records = [whole] if whole else [ledger[run.key] for ledger in ledgers if run.key in ledger]
    answered = sum(len(record.answered) for record in records)
    left = max(run.samples - answered, 0)
    usage = run.usage_a_sample * left
    return CellState(
        cell=str(run.cell),
        progress=Progress.FINISHED if whole and whole.finishes(run) else Progress.UNFINISHED,
        samples=run.samples,
        answered=answered,
        errors=sum(len(record.failed) for record in records),
        correct=sum(record.correct for record in records),
        calls_left=left * run.calls_a_sample,
        estimated_tokens=round(usage.tokens),
        estimated_cost=usage.cost if run.cell.model is None or run.cell.model.priced else None,
        log=whole.path if whole else None,
        first_error=next((record.first_error for record in records if record.first_error), None),
    )
