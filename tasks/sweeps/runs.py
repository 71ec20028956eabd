"""A cell as an Inspect task, and what it is expected to use."""

import hashlib
import importlib
import json
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cache

from inspect_ai import Task, task_with
from inspect_ai._eval.loader import solver_from_spec
from inspect_ai._util.error import PrerequisiteError
from inspect_ai.model import (
    GenerateConfig,
    Model,
    ModelCost,
    ModelInfo,
    get_model,
    get_model_info,
    set_model_info,
)
from inspect_ai.solver import Solver, SolverSpec

from nmrbench.agents.settings import SOLVER_SETTINGS, AgentSettings, ReactSettings, models_or_error
from nmrbench.agents.solvers import NO_MODEL
from nmrbench.errors import InputError
from nmrbench.parallel import worker_count
from nmrbench.tasks.sweeps.grid import Call, Cell, reasons
from nmrbench.tasks.sweeps.spec import ModelChoice, Sweep

CELL_KEY = "nmrbench_sweep_cell"
"""Where a log's metadata names its cell."""

# Rough figures for the estimate. Peak lists are mostly digits, which make short tokens.
_CHARACTERS_A_TOKEN = 3
_REPLY_TOKENS = 800
_REASONED_REPLY_TOKENS = 4000
_AGENT_PROMPT_TOKENS = 4000


@dataclass(frozen=True)
class Usage:
    tokens: float = 0
    cost: float = 0
    """In dollars, of the models that have prices."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.tokens + other.tokens, self.cost + other.cost)

    def __mul__(self, factor: float) -> "Usage":
        return Usage(self.tokens * factor, self.cost * factor)


@dataclass(frozen=True)
class Run:
    """A cell whose task has been built and checked, with no model loaded yet."""

    cell: Cell
    task: Task
    key: str
    """Changes with anything that can change an attempt, so that only true repeats are reused."""
    problem_ids: list[str]
    epochs: int
    calls_a_sample: int
    """The most that a sample needs when every reply is well formed."""
    usage_a_sample: Usage

    @property
    def samples(self) -> int:
        return len(self.problem_ids) * self.epochs


def prepare(sweep: Sweep, cells: Iterable[Cell]) -> list[Run]:
    """Every mistake in the grid shows here, before anything is spent. Repeated cells count once."""

    @cache
    def built(name: str, arguments: str) -> Task:
        task: Task = getattr(importlib.import_module(f"nmrbench.tasks.{name}"), name)(**json.loads(arguments))
        return task

    runs = [_run(sweep, cell, built(cell.task.name, _as_json(cell.task.arguments))) for cell in cells]
    distinct: dict[str, Run] = {}
    return [run for run in runs if distinct.setdefault(run.key, run) is run]


def attach_models(runs: Iterable[Run]) -> None:
    models: dict[str, Model] = {}
    for run in runs:
        choice = run.cell.model
        name = choice.name if choice else NO_MODEL
        if name not in models:
            with models_or_error():
                models[name] = _load(choice) if choice else get_model(NO_MODEL)
        run.task.model = models[name]


def _run(sweep: Sweep, cell: Cell, template: Task) -> Run:
    model = cell.model
    config = GenerateConfig(
        temperature=cell.temperature,
        reasoning_effort=cell.effort,
        max_tokens=sweep.max_tokens if model else None,
    )
    epochs = sweep.epochs if model else 1
    ours = SOLVER_SETTINGS.get(cell.solver.name)
    settings = ours.checked(cell.solver.arguments) if ours else None
    identity = [
        template.name,
        template.version,
        template.metadata,
        [sample.id for sample in template.dataset],
        cell.solver.name,
        settings.model_dump() if settings else cell.solver.arguments,
        model and (model.name, model.args),
        config.model_dump(exclude_none=True),
        sweep.sample_token_limit,
        _engine_version() if settings else None,
    ]
    key = hashlib.sha256(_as_json(identity).encode()).hexdigest()[:16]
    task = task_with(
        copy(template),
        solver=_solver(cell.solver),
        config=config,
        epochs=epochs,
        # The sweep itself reports failed samples, and tries them again on its next run.
        fail_on_error=False,
        # So that the eval set tells logs apart just as the key does.
        version=f"{template.version}-{key}",
        token_limit=sweep.sample_token_limit,
        max_samples=None if model else 2 * worker_count(),
        metadata={**(template.metadata or {}), CELL_KEY: key},
    )
    samples = list(template.dataset)[: sweep.limit]
    prompt_tokens = sum(len(sample.input) for sample in samples) / len(samples) / _CHARACTERS_A_TOKEN
    calls = 1 if model else 0
    if isinstance(settings, AgentSettings):
        calls = settings.rounds * (settings.planner + settings.verifier)
    elif isinstance(settings, ReactSettings):
        calls = settings.steps
    usage = _call_usage(sweep, model, prompt_tokens + (_AGENT_PROMPT_TOKENS if settings else 0)) * calls
    if sweep.sample_token_limit and usage.tokens > sweep.sample_token_limit:
        usage *= sweep.sample_token_limit / usage.tokens
    return Run(cell, task, key, [str(sample.id) for sample in samples], epochs, calls, usage)


def _call_usage(sweep: Sweep, model: ModelChoice | None, prompt_tokens: float) -> Usage:
    if model is None:
        return Usage()
    reply = model.output_tokens or (_REASONED_REPLY_TOKENS if reasons(model) else _REPLY_TOKENS)
    reply = min(reply, sweep.max_tokens or reply)
    cost = (prompt_tokens * (model.input_price or 0) + reply * (model.output_price or 0)) / 1e6
    return Usage(prompt_tokens + reply, cost)


def _solver(call: Call) -> Solver:
    try:
        return solver_from_spec(SolverSpec(call.name, dict(call.arguments), dict(call.arguments)))
    except InputError:
        raise
    except (PrerequisiteError, TypeError, ValueError) as error:
        raise InputError(f"Cannot make the solver {call}: {error}") from None


def _load(choice: ModelChoice) -> Model:
    model = get_model(choice.name, base_url=choice.base_url, **choice.args)
    if choice.input_price is not None and choice.output_price is not None:
        # Cached input is charged in full, which errs towards stopping early.
        cost = ModelCost(
            input=choice.input_price,
            output=choice.output_price,
            input_cache_read=choice.input_price,
            input_cache_write=choice.input_price,
        )
        set_model_info(str(model), (get_model_info(model) or ModelInfo()).model_copy(update={"cost": cost}))
    return model


def _engine_version() -> str:
    from nmrbench.elucidation import ENGINE_VERSION

    return ENGINE_VERSION


def _as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)
