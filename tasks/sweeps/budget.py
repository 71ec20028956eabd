"""One limit on tokens and cost for all the samples of a sweep."""

import math
from dataclasses import dataclass, field

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.scorer import SampleScore
from inspect_ai.solver import TaskState
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from nmrbench.tasks.sweeps.ledger import Record
from nmrbench.tasks.sweeps.runs import Run, Usage
from nmrbench.tasks.sweeps.spec import Sweep

_POLL_SECONDS = 0.05


def allowance(sweep: Sweep, spent: Usage) -> Usage:
    return Usage((sweep.token_limit or math.inf) - spent.tokens, (sweep.cost_limit or math.inf) - spent.cost)


@dataclass
class Budget:
    """Each running sample holds back what it is expected to use, so that many at once cannot overshoot."""

    left: Usage
    held: dict[tuple[str, str, int], Usage] = field(default_factory=dict)

    def watch(self, run: Run, earlier: Record | None) -> None:
        if run.cell.model and (math.isfinite(self.left.tokens) or math.isfinite(self.left.cost)):
            gate = _Gate(self, run.key, run.usage_a_sample)
            if earlier and earlier.answered:
                gate.learn(earlier.usage * (1 / len(earlier.answered)))
            run.task.early_stopping, run.task.cleanup = gate, gate.settle

    def covers(self, usage: Usage) -> bool:
        needed = sum(self.held.values(), usage)
        left = self.left
        return min(left.tokens, left.cost) > 0 and needed.tokens <= left.tokens and needed.cost <= left.cost


@dataclass
class _Gate:
    """Inspect's early stopping, for one cell."""

    budget: Budget
    key: str
    expected: Usage
    measured: bool = False
    started: bool = False

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        budget = self.budget
        # A cell's first sample runs alone, since the estimate may be far too low.
        while budget.held and not (budget.covers(self.expected) and (self.measured or not self.started)):
            await anyio.sleep(_POLL_SECONDS)
        if not budget.covers(self.expected if self.measured else Usage()):
            return EarlyStop(id=id, epoch=epoch, reason="The sweep's limit is reached.")
        self.started = True
        budget.held[self.key, str(id), epoch] = self.expected
        return None

    async def settle(self, state: TaskState) -> None:
        used = Usage(state.token_usage, state.cost_usage)
        self.budget.held.pop((self.key, str(state.sample_id), state.epoch), None)
        self.budget.left += used * -1
        self.learn(used)

    def learn(self, used: Usage) -> None:
        """Expect as much as the cell's costliest sample so far."""
        if used.tokens:
            before = self.expected if self.measured else Usage()
            self.expected = Usage(max(before.tokens, used.tokens), max(before.cost, used.cost))
            self.measured = True

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        return "nmrbench sweep budget"

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        self.budget.held.pop((self.key, str(id), epoch), None)

    async def complete_task(self) -> dict[str, JsonValue]:
        return {}
