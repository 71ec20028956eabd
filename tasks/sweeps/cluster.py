"""Sharding a sweep across a cluster through submitit, and merging the shards' logs."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import submitit
from inspect_ai.log import ShardSetIncomplete, merge_eval_log_shards
from submitit.core.utils import FailedJobError, UncompletedJobError

from nmrbench.errors import InputError, NmrbenchError
from nmrbench.files import atomic_path
from nmrbench.tasks.sweeps.grid import Cell
from nmrbench.tasks.sweeps.ledger import Record, read_ledger, sole_use
from nmrbench.tasks.sweeps.local import run_here
from nmrbench.tasks.sweeps.runs import Run, Usage, prepare
from nmrbench.tasks.sweeps.spec import Cluster, Sweep

Waiting = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Shows the progress of a wait, given its items, description and length."""


def parts_folder(folder: Path) -> Path:
    """Beside the logs and not among them, where a shard would be counted along with its merged log."""
    return folder.with_name(f"{folder.name}-parts")


def shard_folders(folder: Path) -> list[Path]:
    return sorted(parts_folder(folder).glob("*-of-*"), key=lambda shard: int(shard.name.partition("-")[0]))


def run_on_cluster(
    sweep: Sweep, runs: list[Run], folder: Path, allowance: Usage, waiting: Waiting
) -> list[str]:
    """Returns a line for each job that failed."""
    count = sweep.slurm.shards
    shards = [parts_folder(folder) / f"{index + 1}-of-{count}" for index in range(count)]
    begun = [shard for shard in shard_folders(folder) if any(shard.glob("*.eval"))]
    if other := [shard for shard in begun if shard not in shards]:
        raise InputError(
            f"This sweep was begun with shards = {other[0].name.split('-')[-1]}. Finish it with those."
        )
    executor = _executor(sweep.slurm, parts_folder(folder) / "jobs")
    cells = [run.cell for run in runs]
    try:
        with executor.batch():
            jobs = [
                executor.submit(_run_shard, sweep, cells, shard, allowance * (1 / count), (index, count))
                for index, shard in enumerate(shards)
            ]
    except FailedJobError as error:
        raise NmrbenchError(f"Slurm refused the jobs: {error}") from None
    try:
        failures = [_failure(job) for job in waiting(jobs, "Shards", count)]
    except KeyboardInterrupt:
        for job in jobs:
            job.cancel(check=False)
        raise
    ledgers = [read_ledger(shard) for shard in shards]
    for run in runs:
        _merge(run, [ledger[run.key] for ledger in ledgers if run.key in ledger], folder)
    return [failure for failure in failures if failure]


def _executor(cluster: Cluster, folder: Path) -> submitit.AutoExecutor:
    if cluster.executor == "slurm" and not shutil.which("sbatch"):
        raise InputError(
            'There is no sbatch here. To shard on this machine, set executor = "local" under [slurm].'
        )
    executor = submitit.AutoExecutor(folder, cluster=cluster.executor)
    executor.update_parameters(name="nmrbench", timeout_min=cluster.minutes)
    if cluster.executor == "slurm":
        executor.update_parameters(
            cpus_per_task=cluster.cpus,
            mem_gb=cluster.memory_gb,
            slurm_gpus_per_node=cluster.gpus or None,
            slurm_partition=cluster.partition,
            slurm_account=cluster.account,
            slurm_additional_parameters=cluster.sbatch,
        )
    return executor


def _run_shard(
    sweep: Sweep, cells: Sequence[Cell], folder: Path, allowance: Usage, shard: tuple[int, int]
) -> None:
    with sole_use(folder):
        run_here(sweep, prepare(sweep, cells), folder, allowance, "plain", shard)
        read_ledger(folder, tidy=True)


def _failure(job: submitit.Job[None]) -> str | None:
    try:
        job.result()
    except (FailedJobError, UncompletedJobError):
        return f"Job {job.job_id} failed. See {job.paths.stderr}."
    return None


def _merge(run: Run, parts: list[Record], folder: Path) -> None:
    """Parts that hold failed samples are kept, so that the next run can try those again."""
    answered = frozenset().union(*(part.answered | part.failed for part in parts))
    if len(answered) < run.samples:
        return
    name = f"{run.cell.task.name}_{run.key}"
    with tempfile.TemporaryDirectory(dir=parts_folder(folder)) as scratch:
        for number, part in enumerate(parts):
            shard = Path(scratch, f"{name}.shards", str(number))
            shard.mkdir(parents=True)
            shutil.copy(part.path, shard)
        try:
            merged = merge_eval_log_shards(f"{scratch}/{name}.eval", run.task, sample_ids=run.problem_ids)
        except ShardSetIncomplete:
            return
        with atomic_path(folder / f"{name}.eval") as target:
            shutil.move(merged.log.location, target)
    if not any(part.failed for part in parts):
        for part in parts:
            part.path.unlink()
