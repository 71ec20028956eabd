"""From a problem set and parameters to an Inspect task."""

import hashlib
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.solver import Solver, generate

from nmrbench import problems
from nmrbench.agents.collecting import fewer_collections
from nmrbench.agents.settings import without_traceback
from nmrbench.agents.solvers import NO_MODEL, engine, model_or_engine, open_case
from nmrbench.errors import InputError
from nmrbench.parallel import worker_count
from nmrbench.scorers import GRADER_VERSION
from nmrbench.scorers.inspect_scorer import structure_match
from nmrbench.tasks.conditions import Condition
from nmrbench.tasks.launch import evaluated_model, launch_folder
from nmrbench.tasks.logs import METADATA_KEY, RunInfo
from nmrbench.tasks.masking import MaskedReferences
from nmrbench.tasks.parameters import Parameters
from nmrbench.tasks.prompting import Prompt, load_prompt

_NEARLY_ALL = 0.999


@fewer_collections()
def build_task(name: str, source: str | Path, parameters: Parameters) -> Task:
    """The task `nmrbench/<name>` over a built-in set or a user's file."""
    with without_traceback(), chdir(launch_folder()):
        prompt = load_prompt(parameters.prompt, answer=parameters.answer, ranked=parameters.ranked)
        source = source.expanduser().resolve() if isinstance(source, Path) else source
        problem_set = problems.load(source)
        chosen = _chosen(problem_set, parameters)
        workers = worker_count()
    condition = parameters.condition
    info = RunInfo(
        problem_set=problem_set.name,
        problem_file=str(source) if isinstance(source, Path) else None,
        problem_count=len(problem_set),
        condition=condition,
        prompt=prompt.label,
        answer=parameters.answer,
        simulated=problem_set.simulated,
        private=problem_set.private,
        data_version=problem_set.version,
        grader_version=str(GRADER_VERSION),
        package_version=version("nmrbench"),
    )
    model = evaluated_model()
    return Task(
        name=f"nmrbench/{name}",
        display_name=f"{problem_set.name}{' (simulated spectra)' if problem_set.simulated else ''}",
        dataset=MemoryDataset([_sample(each, condition, prompt) for each in chosen], name=problem_set.name),
        setup=open_case(MaskedReferences(problem_set)),
        solver=_default_solver(model),
        scorer=structure_match(expect=parameters.answer),
        # A sample that failed stays in the denominator. If all fail, as with a wrong key, so does the run.
        fail_on_error=_NEARLY_ALL,
        score_on_error=True,
        # With no model, the cores set the pace and not a provider's connections.
        max_samples=2 * workers if model == NO_MODEL else None,
        version=_task_version(info, prompt),
        metadata={METADATA_KEY: info.model_dump(mode="json")},
        tags=["simulated"] if problem_set.simulated else None,
    )


def _chosen(problem_set: problems.ProblemSet, parameters: Parameters) -> list[problems.Problem]:
    chosen = [problem for problem in problem_set if problem.difficulty in parameters.difficulty]
    if not chosen:
        raise InputError(f"{problem_set.name} has no {' or '.join(parameters.difficulty)} problems.")
    if parameters.condition.hints and not any(problem.reactants for problem in chosen):
        raise InputError(f"{problem_set.name} has no reactants to give as a hint.")
    spectra = parameters.spectra
    if not any(("1H" in spectra and each.h) or ("13C" in spectra and each.c) for each in chosen):
        raise InputError(f"{problem_set.name} has no {spectra} peaks.")
    return chosen


def _sample(problem: problems.Problem, condition: Condition, prompt: Prompt) -> Sample:
    evidence = condition.evidence(problem)
    return Sample(
        id=problem.id,
        input=prompt.render(evidence),
        target=problem.smiles,
        metadata={
            "evidence": evidence.model_dump(mode="json", exclude_defaults=True),
            "difficulty": problem.difficulty.value,
            "cluster": problem.cluster or problem.id,
            "flags": list(problem.flags),
        },
    )


def _default_solver(model: str | None) -> Solver:
    if model is None:
        return model_or_engine()
    return engine() if model == NO_MODEL else generate()


def _task_version(info: RunInfo, prompt: Prompt) -> str:
    """An eval set reuses results of the same version, so it covers all that can change them."""
    wording = hashlib.sha256((prompt.template + prompt.answer_format).encode()).hexdigest()[:8]
    return f"{info.package_version}-{info.data_version}-{info.grader_version}-{wording}"
