"""The NMRAgent loop on a chemist's own spectrum, outside any benchmark."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from nmrbench.agents.case import Case, References
from nmrbench.agents.loop import AgentRun
from nmrbench.agents.settings import AgentSettings, models_or_error
from nmrbench.agents.trace import Trace
from nmrbench.agents.wording import describe
from nmrbench.chem import Evidence
from nmrbench.elucidation import Candidate, Library, rank
from nmrbench.elucidation.knowledge import CaseMemory, KnowledgeGraph
from nmrbench.errors import InputError, NmrbenchError

# A chemist at a terminal should hear of a dead server, where a benchmark would wait for it.
_RETRIES = 3


@dataclass(frozen=True)
class Elucidation:
    candidates: list[Candidate]
    """Best first."""
    trace: Trace

    @property
    def accepted(self) -> bool:
        return self.trace.accepted


class _OwnLibrary(References):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library

    def _load_library(self, file: Path | None) -> Library:
        return self._library


def elucidate(
    evidence: Evidence,
    model: str | Model,
    *,
    context: str = "",
    memory: Path | None = None,
    organisms: Path | None = None,
    library: Library | None = None,
    effort: float = 1.0,
    seed: int = 0,
    log_dir: Path | None = None,
) -> Elucidation:
    """Nothing is masked here. The transcript is kept only if `log_dir` is given."""
    settings = AgentSettings.checked({"effort": effort, "seed": seed, "organisms": organisms})
    if memory and not memory.expanduser().is_dir():
        raise InputError(f"There is no folder {memory}. `nmrbench verify --remember` makes one.")
    if organisms:
        # A table that cannot be read is the user's to mend, not a failure for the agent to work around.
        KnowledgeGraph.open([organisms], published=False)
    references = References() if library is None else _OwnLibrary(library)
    run = AgentRun(Case(evidence.model_dump(), references), settings, CaseMemory(memory), context)

    @solver
    def solve_spectrum() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            return await run.solve(state)

        return solve

    task = Task([Sample(describe(evidence))], solver=solve_spectrum(), name="nmrbench/solve")
    with tempfile.TemporaryDirectory() as scratch:
        with models_or_error():
            chosen = get_model(model)
        log = eval(
            task,
            model=chosen,
            log_dir=str(log_dir or scratch),
            display="none",
            ctl_server=False,
            max_retries=_RETRIES,
        )[0]
    if log.status == "cancelled":
        raise KeyboardInterrupt
    if log.error:
        raise NmrbenchError(f"The agent stopped: {log.error.message[:500]}")
    if not run.candidates:
        failures = {step.failure for past in run.trace.rounds for step in past.steps if step.failure}
        raise NmrbenchError(" ".join(["The agent found no structure.", *sorted(failures)]))
    return Elucidation(_weighed_together(run.candidates, evidence), run.trace)


def _weighed_together(candidates: list[Candidate], evidence: Evidence) -> list[Candidate]:
    """Each came with a confidence among the finds of its own tool call."""
    structures = [candidate.smiles for candidate in candidates]
    ranked = rank(structures, **evidence.spectra)
    confidence = {candidate.smiles: candidate.confidence for candidate in ranked}
    return [replace(candidate, confidence=confidence[candidate.smiles]) for candidate in candidates]
