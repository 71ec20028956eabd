"""The solvers that `--solver nmrbench/...` names. Each imports the engine only when it runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from inspect_ai.solver import Generate, Solver, TaskState, solver

from nmrbench.agents.case import Case, References, current_case, set_case
from nmrbench.agents.collecting import collect_less_often
from nmrbench.agents.settings import (
    AgentSettings,
    EngineSettings,
    GuessSettings,
    ReactSettings,
    RetrievalSettings,
    SetupError,
    SolverSettings,
)

NO_MODEL = "none/none"

Chosen = TypeVar("Chosen", bound=SolverSettings)


@solver
def open_case(references: References | None = None) -> Solver:
    """The setup step of every task: show solvers and tools the evidence, and what they may look up."""
    shared = references or References()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        set_case(Case(state.metadata["evidence"], shared))
        collect_less_often()
        return state

    return solve


@solver
def engine(**settings: object) -> Solver:
    """The built-in engine, which uses no model. It takes `effort`, `seed` and a `library` file."""
    chosen = _checked(EngineSettings, settings)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from nmrbench.agents.algorithms import run_engine

        return await run_engine(state, current_case(), chosen)

    return solve


@solver
def model_or_engine() -> Solver:
    """The plain LLM if the run has a model, and the engine if not."""
    without_model = engine()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await (without_model(state, generate) if str(state.model) == NO_MODEL else generate(state))

    return solve


@solver
def nmr_agent(**settings: object) -> Solver:
    """The NMRAgent loop, with the model roles `planner` and `verifier`. See `AgentSettings`."""
    chosen = _checked(AgentSettings, settings)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from nmrbench.agents.loop import AgentRun

        return await AgentRun(current_case(), chosen).solve(state)

    return solve


@solver
def react_agent(**settings: object) -> Solver:
    """A ReAct agent. It takes `tools`, "light" or "full", and the most `steps`."""
    chosen = _checked(ReactSettings, settings)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from nmrbench.agents.react import run_react

        return await run_react(state, generate, current_case(), chosen)

    return solve


@solver
def formula_guess(**settings: object) -> Solver:
    """A control that ignores the spectra: known compounds with the formula, in an order set by `seed`."""
    chosen, everything = _checked(GuessSettings, settings), References()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from nmrbench.agents.algorithms import run_formula_guess

        return await run_formula_guess(state, current_case(), chosen, everything)

    return solve


@solver
def retrieval(**settings: object) -> Solver:
    """A control that only looks up: known compounds, or a `library` file, unmasked and ranked by fit."""
    chosen, everything = _checked(RetrievalSettings, settings), References()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from nmrbench.agents.algorithms import run_retrieval

        return await run_retrieval(state, current_case(), chosen, everything)

    return solve


def _checked(kind: type[Chosen], values: Mapping[str, object]) -> Chosen:
    settings = kind.checked(values)
    files = {name: value.expanduser().resolve() for name, value in settings if isinstance(value, Path)}
    for name, file in files.items():
        if not file.is_file():
            raise SetupError(f"{name}={values[name]!r} is not a file.")
    return settings.model_copy(update=files)
