"""Running cells, or one shard of each, in this process."""

from itertools import groupby
from pathlib import Path

from inspect_ai import eval_set
from inspect_ai.util import DisplayType

from nmrbench.tasks.sweeps.budget import Budget
from nmrbench.tasks.sweeps.ledger import read_ledger
from nmrbench.tasks.sweeps.runs import Run, Usage, attach_models
from nmrbench.tasks.sweeps.spec import Sweep


def run_here(
    sweep: Sweep,
    runs: list[Run],
    folder: Path,
    allowance: Usage,
    display: DisplayType | None,
    shard: tuple[int, int] = (0, 1),
) -> None:
    """An eval set reuses every sample that has been answered, and tries the others again."""
    attach_models(runs)
    ledger = read_ledger(folder, tidy=True)
    budget = Budget(allowance)
    for run in runs:
        budget.watch(run, ledger.get(run.key))
        if run.key in ledger:
            ledger[run.key].reopen()

    def span(run: Run) -> tuple[int, int]:
        index, count = shard
        return len(run.problem_ids) * index // count, len(run.problem_ids) * (index + 1) // count

    for (start, end), alike in groupby(sorted(runs, key=span), key=span):
        if start == end:
            continue
        _, logs = eval_set(
            [run.task for run in alike],
            str(folder),
            model=None,
            limit=(start, end),
            log_format="eval",
            log_dir_allow_dirty=True,
            retry_attempts=2,
            display=display,
            max_connections=sweep.max_connections,
            max_retries=sweep.max_retries,
        )
        if any(log.status == "cancelled" for log in logs):
            raise KeyboardInterrupt
