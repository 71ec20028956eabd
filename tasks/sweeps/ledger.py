"""What the logs in a folder say of each cell: how far it has come, and what it has used."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.log import (
    EvalLog,
    RecoveryNotAvailable,
    read_eval_log,
    read_eval_log_sample_summaries,
    recover_eval_log,
    write_eval_log,
)

from nmrbench.errors import NmrbenchError
from nmrbench.tasks.sweeps.runs import CELL_KEY, Run, Usage


@dataclass(frozen=True)
class Record:
    """The latest log of a cell."""

    path: Path
    header: EvalLog
    answered: frozenset[tuple[str, int]]
    """The problem and epoch of each sample that ran without an error."""
    failed: frozenset[tuple[str, int]]
    first_error: str | None
    correct: int
    usage: Usage

    def missing(self, run: Run) -> int:
        wanted = {(problem, epoch) for problem in run.problem_ids for epoch in range(1, run.epochs + 1)}
        return len(wanted - self.answered - self.failed)

    def finishes(self, run: Run) -> bool:
        return self.header.status == "success" and not self.missing(run)

    def reopen(self) -> None:
        """An eval set takes a log for done even if samples failed or were stopped, unless it is told."""
        stopped = self.header.results and self.header.results.early_stopping
        if self.header.status == "success" and (self.failed or (stopped and stopped.early_stops)):
            self.header.status = "cancelled"
            write_eval_log(self.header, self.path, header_only=True)


def read_ledger(folder: Path, *, tidy: bool = False) -> dict[str, Record]:
    """By cell. To `tidy` is to recover the samples of a killed run, and to delete the logs they supersede."""
    logs: dict[str, list[tuple[Path, EvalLog]]] = {}
    for path in sorted(folder.glob("*.eval"), key=lambda path: path.stat().st_mtime_ns):
        header = _header(path)
        if key := (header.eval.metadata or {}).get(CELL_KEY):
            if tidy and header.status == "started":
                with suppress(RecoveryNotAvailable):
                    header = recover_eval_log(str(path), overwrite=True)
            logs.setdefault(key, []).append((path, header))
    ledger = {}
    for key, found in logs.items():
        records = [_record(path, header) for path, header in found]
        # The fullest and then the newest, since a retry that is killed early holds less than its source.
        ledger[key] = max(reversed(records), key=lambda record: len(record.answered))
        for record in records:
            if tidy and record is not ledger[key] and record.answered <= ledger[key].answered:
                record.path.unlink()
    return ledger


def spent(ledger: dict[str, Record]) -> Usage:
    return sum((record.usage for record in ledger.values()), Usage())


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Two runs in one folder would pay for the same calls. The lock goes with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".sweep-lock").open("w") as lock:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise NmrbenchError(f"Another sweep is still running in {folder}.") from None
            except OSError:
                pass  # Some cluster file systems have no locks.
        yield


def _header(path: Path) -> EvalLog:
    try:
        return read_eval_log(path, header_only=True)
    except Exception as error:
        # A cut file fails in zip, zstd, JSON or validation, each with errors of its own.
        raise NmrbenchError(f"{path} is damaged. Move it away, and its cell will run again.") from error


def _record(path: Path, header: EvalLog) -> Record:
    samples = read_eval_log_sample_summaries(path)
    errors = [sample for sample in samples if sample.error]
    usages = [usage for sample in samples for usage in sample.model_usage.values()]
    return Record(
        path=path,
        header=header,
        answered=frozenset((str(each.id), each.epoch) for each in samples if each.scores and not each.error),
        failed=frozenset((str(each.id), each.epoch) for each in errors),
        first_error=errors[0].error if errors else header.error.message if header.error else None,
        correct=sum(score.value == 1 for sample in samples for score in (sample.scores or {}).values()),
        usage=Usage(
            sum(usage.total_tokens for usage in usages), sum(usage.total_cost or 0 for usage in usages)
        ),
    )
