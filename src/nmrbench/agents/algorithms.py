"""The solvers that need no model: the engine and the two controls."""

import random
from asyncio import to_thread

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState

from nmrbench.agents.case import Case, References
from nmrbench.agents.findings import candidate_table, peak_atom_table
from nmrbench.agents.settings import EngineSettings, GuessSettings, RetrievalSettings
from nmrbench.agents.submission import submit
from nmrbench.agents.workbench import Workbench
from nmrbench.elucidation import ENGINE_VERSION, Candidate, Library
from nmrbench.errors import InputError

_MOST_ISOMERS = 5000


async def run_engine(state: TaskState, case: Case, settings: EngineSettings) -> TaskState:
    library = await case.references.library(settings.library)
    candidates = await Workbench(case.evidence).search(library, effort=settings.effort, seed=settings.seed)
    return _submit_scored(state, "nmrbench/engine", candidates)


async def run_retrieval(
    state: TaskState, case: Case, settings: RetrievalSettings, everything: References
) -> TaskState:
    if settings.library:
        library = await everything.library(settings.library)
    else:
        library = await to_thread(Library.from_smiles, await _known_isomers(case, everything))
    return _submit_scored(state, "nmrbench/retrieval", await Workbench(case.evidence).retrieve(library))


async def run_formula_guess(
    state: TaskState, case: Case, settings: GuessSettings, everything: References
) -> TaskState:
    isomers = await _known_isomers(case, everything)
    # Seeded by the formula alone, so problems that share one get the same guess.
    random.Random(f"{settings.seed} {state.epoch} {case.evidence.formula}").shuffle(isomers)
    return submit(state, "nmrbench/formula_guess", isomers)


async def _known_isomers(case: Case, everything: References) -> list[str]:
    """From the graph, since the engine's default library lacks the scaffold split's compounds by design."""
    if case.evidence.formula is None:
        raise InputError("This control looks compounds up by formula, so it needs -T formula=true.")
    graph = await everything.graph()
    entries = await to_thread(graph.find, formula=case.evidence.formula, limit=_MOST_ISOMERS)
    return [entry.smiles for entry in entries]


def _submit_scored(state: TaskState, solver: str, candidates: list[Candidate]) -> TaskState:
    if candidates:
        evidence = f"{candidate_table(candidates)}\n\n{peak_atom_table(candidates[0].verification)}"
        transcript().info(evidence, source=solver)
        state.metadata["confidence"] = candidates[0].confidence
    state.metadata["engine_version"] = ENGINE_VERSION
    return submit(state, solver, [candidate.smiles for candidate in candidates])
