"""What a log's header says about a run: its problems, its condition and who answered."""

from dataclasses import dataclass
from typing import Literal

from inspect_ai.log import EvalLog, EvalPlanStep
from pydantic import BaseModel, ConfigDict, ValidationError

from nmrbench.agents.settings import SOLVER_SETTINGS, LibraryAccess, SolverSettings
from nmrbench.agents.solvers import NO_MODEL
from nmrbench.errors import InputError
from nmrbench.tasks.conditions import Condition

LOG_FORMAT = 1
METADATA_KEY = "nmrbench"

_SETUP_STEP = "nmrbench/open_case"
_DEFAULT_STEP = "nmrbench/model_or_engine"
_ENGINE = "nmrbench/engine"


class RunInfo(BaseModel):
    """The record that every task leaves in `log.eval.metadata["nmrbench"]`."""

    model_config = ConfigDict(frozen=True)

    format: int = LOG_FORMAT
    problem_set: str
    problem_file: str | None = None
    """The absolute path of a user's own problems."""
    problem_count: int
    """The problems in the whole set, however many of them were run."""
    condition: Condition
    prompt: str
    """A style's name, or a template's file name and hash."""
    answer: Literal["name", "smiles"]
    simulated: bool
    private: bool = False
    data_version: str
    grader_version: str
    package_version: str


@dataclass(frozen=True)
class SolverIdentity:
    """Who answered in a run, as a leaderboard tells solvers apart."""

    name: str
    kind: Literal["llm", "agent", "algorithm"]
    model: str | None = None
    tools: tuple[str, ...] = ()
    library: LibraryAccess | Literal["unknown"] = "none"
    circular: bool = False
    """Whether it relies on the predictor that simulated the spectra."""
    scripted: bool = False
    """Whether the model is Inspect's mock, which proves plumbing and not accuracy."""
    answer: Literal["name", "smiles"] = "smiles"
    """How its completions are to be read."""
    prompt: str | None = None
    temperature: float | None = None
    effort: str | None = None
    has_trace: bool = False
    """Whether its samples hold an agent's rounds."""


def run_info(header: EvalLog) -> RunInfo | None:
    """None for a log that another package's task wrote."""
    record = (header.eval.metadata or {}).get(METADATA_KEY)
    if not isinstance(record, dict):
        return None
    if isinstance(record.get("format"), int) and record["format"] > LOG_FORMAT:
        raise InputError(f"{header.location} was written by a newer nmrbench. Upgrade to read it.")
    try:
        return RunInfo.model_validate(record)
    except ValidationError as error:
        raise InputError(f"{header.location} has a damaged nmrbench record.") from error


def solver_identity(header: EvalLog) -> SolverIdentity:
    """Tell the solver from the steps that ran, so that an algorithm never takes a model's name."""
    info = run_info(header)
    if info is None:
        raise InputError(f"{header.location} is not the log of an nmrbench task.")
    model = _models(header)
    steps = [step for step in header.plan.steps if step.solver != _SETUP_STEP]
    if [step.solver for step in steps] == [_DEFAULT_STEP]:
        steps = [EvalPlanStep(solver="generate" if header.eval.model != NO_MODEL else _ENGINE)]
    name = " + ".join(map(_step_name, steps))
    ours = _settings(steps[0]) if len(steps) == 1 else None
    circular = info.simulated and any(
        settings.uses_predictor for step in steps if (settings := _settings(step)) is not None
    )
    if ours is not None and ours.kind == "algorithm":
        return SolverIdentity(name, "algorithm", None, ours.tool_names, ours.library_access, circular)
    plain = name == "generate" and model is not None
    config = header.eval.model_generate_config.merge(header.plan.config)
    return SolverIdentity(
        name=header.eval.model if plain else f"{name} ({model})" if model else name,
        kind="llm" if plain else "agent" if model else "algorithm",
        model=model,
        tools=ours.tool_names if ours else (),
        library=ours.library_access if ours else "none" if plain else "unknown",
        circular=circular,
        scripted="mockllm/" in (model or ""),
        answer="smiles" if ours else info.answer,
        prompt=info.prompt if model and not ours else None,
        temperature=config.temperature if model else None,
        effort=config.reasoning_effort if model else None,
        has_trace=any(step.solver == "nmrbench/nmr_agent" for step in steps),
    )


def _settings(step: EvalPlanStep) -> SolverSettings | None:
    settings = SOLVER_SETTINGS.get(step.solver)
    if settings is None:
        return None
    known = {name: value for name, value in step.params_passed.items() if name in settings.model_fields}
    return settings.model_validate(known)


def _step_name(step: EvalPlanStep) -> str:
    """A solver's name with the settings that differ from its defaults, so that ablations stand apart."""
    ours = _settings(step)
    changed = ours.changed() if ours else step.params_passed
    listed = ", ".join(f"{name}={value}"[:60] for name, value in sorted(changed.items()))
    return f"{step.solver}[{listed}]" if listed else step.solver


def _models(header: EvalLog) -> str | None:
    names = [header.eval.model] if header.eval.model != NO_MODEL else []
    for role, bound in sorted((header.eval.model_roles or {}).items()):
        models = bound if isinstance(bound, list) else [bound]
        names += [f"{role}={each.model}" for each in models if each.model != header.eval.model]
    return ", ".join(names) or None
