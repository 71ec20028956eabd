"""From a sweep's axes to its cells, leaving out settings that a model or solver does not take."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from inspect_ai.model import get_model_info

from nmrbench.agents.settings import SOLVER_SETTINGS
from nmrbench.errors import InputError
from nmrbench.tasks.sweeps.spec import Choice, ModelChoice, ReasoningEffort, Sweep

TASK_NAMES = ("nmr_challenge", "literature", "scaffold_split", "practice", "custom")
PLAIN_LLM = "generate"
MAX_CELLS = 10_000

_FILE_PARAMETERS = ("file", "prompt", "library", "organisms")
# Asking Inspect about a model of these would load its weights or start a server.
_LOCAL_PROVIDERS = ("hf", "vllm", "vllm-completions", "sglang", "transformer_lens", "nnterp")


@dataclass(frozen=True)
class Call:
    """A task or a solver with one value for each parameter."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        shown = {
            name: Path(value).name if name in _FILE_PARAMETERS and isinstance(value, str) else value
            for name, value in self.arguments.items()
        }
        listed = ", ".join(f"{name}={value}" for name, value in sorted(shown.items()))
        name = self.name.removeprefix("nmrbench/")
        return f"{name}[{listed}]" if listed else name


@dataclass(frozen=True)
class Cell:
    """One Inspect run."""

    task: Call
    solver: Call
    model: ModelChoice | None = None
    temperature: float | None = None
    effort: ReasoningEffort | None = None

    def __str__(self) -> str:
        parts = [
            self.task,
            None if self.solver.name == PLAIN_LLM else self.solver,
            self.model and self.model.name,
            None if self.temperature is None else f"temperature={self.temperature:g}",
            self.effort and f"effort={self.effort}",
        ]
        return " ".join(str(part) for part in parts if part)


@dataclass(frozen=True)
class Grid:
    cells: list[Cell]
    skipped: list[str]
    """Each setting that was left out, and why."""


def lay_out(sweep: Sweep, folder: Path) -> Grid:
    """The sweep's cells. Relative paths in it start from `folder`."""
    tasks = [_task(call) for choice in sweep.tasks for call in _calls(choice, folder)]
    choices = sweep.solvers or [Choice(name=PLAIN_LLM if sweep.models else "engine")]
    solvers = [_solver(call, folder) for choice in choices for call in _calls(choice, folder)]
    prompts = [_from_folder(prompt, folder) for prompt in sweep.prompts]
    skipped: list[str] = []
    sampling = [(model, *each) for model in sweep.models for each in _sampling(sweep, model, skipped)]
    _check_size(len(tasks) * len(solvers) * max(len(prompts), 1) * max(len(sampling), 1))
    cells: list[Cell] = []
    for task, solver in product(tasks, solvers):
        ours = SOLVER_SETTINGS.get(solver.name)
        if ours and ours.kind == "algorithm":
            if sweep.models:
                skipped.append(f"{solver} uses no model, so it runs once for each task.")
            cells.append(Cell(task, solver))
            continue
        if not sweep.models:
            if ours or solver.name == PLAIN_LLM:
                raise InputError(f"The solver {solver} needs `models`.")
            cells.append(Cell(task, solver))
        if ours and prompts:
            skipped.append(f"{solver} has prompts of its own, so `prompts` is skipped for it.")
        posed = [task] if ours or "prompt" in task.arguments else _with_prompts(task, prompts)
        cells += [Cell(each, solver, *choice) for each, choice in product(posed, sampling)]
    return Grid(cells, list(dict.fromkeys(skipped)))


def reasons(model: ModelChoice) -> bool:
    info = None if model.name.partition("/")[0] in _LOCAL_PROVIDERS else get_model_info(model.name)
    return bool(info and info.reasoning)


def _sampling(
    sweep: Sweep, model: ModelChoice, skipped: list[str]
) -> Iterator[tuple[float | None, ReasoningEffort | None]]:
    reasoning = reasons(model)
    provider = model.name.partition("/")[0]
    takes_effort = reasoning if model.takes_effort is None else model.takes_effort
    # OpenAI's reasoning models have a fixed temperature, and so have Anthropic's while they think.
    thinking = provider == "anthropic" and takes_effort and bool(sweep.efforts)
    fixed = thinking or (reasoning and provider == "openai")
    takes_temperature = not fixed if model.takes_temperature is None else model.takes_temperature
    for axis, values, taken, switch in (
        ("temperatures", sweep.temperatures, takes_temperature, "takes_temperature"),
        ("efforts", sweep.efforts, takes_effort, "takes_effort"),
    ):
        if values and not taken:
            advice = "" if getattr(model, switch) is False else f" If it takes them, set {switch} = true."
            skipped.append(f"`{axis}` is skipped for {model.name}.{advice}")
    temperatures: list[float | None] = list(sweep.temperatures) if takes_temperature else []
    efforts: list[ReasoningEffort | None] = list(sweep.efforts) if takes_effort else []
    return product(temperatures or [None], efforts or [None])


def _calls(choice: Choice, folder: Path) -> Iterator[Call]:
    extra = choice.model_extra or {}
    axes = {name: values if isinstance(values, list) else [values] for name, values in extra.items()}
    size = math.prod(map(len, axes.values()))
    if not size:
        raise InputError(f"{choice.name} has an empty list of values.")
    _check_size(size)
    for values in product(*axes.values()):
        arguments = dict(zip(axes, values, strict=True))
        for name in arguments.keys() & _FILE_PARAMETERS:
            arguments[name] = _from_folder(arguments[name], folder)
        yield Call(choice.name, arguments)


def _task(call: Call) -> Call:
    name = call.name.removeprefix("nmrbench/").removeprefix("tasks/").removesuffix(".py")
    if name not in TASK_NAMES:
        raise InputError(f"{call.name!r} is not a task. Use: {', '.join(TASK_NAMES)}.")
    return replace(call, name=name)


def _solver(call: Call, folder: Path) -> Call:
    if f"nmrbench/{call.name}" in SOLVER_SETTINGS:
        return replace(call, name=f"nmrbench/{call.name}")
    file, at, function = call.name.partition("@")
    return replace(call, name=f"{_from_folder(file, folder)}{at}{function}") if file.endswith(".py") else call


def _with_prompts(task: Call, prompts: list[str]) -> list[Call]:
    return [replace(task, arguments={**task.arguments, "prompt": prompt}) for prompt in prompts] or [task]


def _from_folder(value: Any, folder: Path) -> Any:
    path = folder / Path(str(value)).expanduser()
    return str(path) if path.is_file() else value


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The grid has up to {cells:,} cells, and a sweep takes {MAX_CELLS:,}.")
