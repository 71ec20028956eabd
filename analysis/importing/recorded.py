"""The answers that other groups have published, and the engine's own that ship with the package."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, TypeAdapter

from nmrbench import downloads, problems
from nmrbench.analysis.importing.predictions import default_condition, read_predictions
from nmrbench.analysis.importing.records import (
    FULL_CONDITION,
    Attempt,
    Form,
    ImportReport,
    Origin,
    Posed,
    Progress,
    Run,
    SolverKind,
    no_progress,
)
from nmrbench.analysis.importing.writer import writing
from nmrbench.errors import InputError

RECORDED_SETS = ("nmr_challenge", "molquest", "nmrarena", "exp450", "scaffold_split")

ENGINE_ANSWERS = Path(str(files("nmrbench"))) / "elucidation" / "answers"

_Recording = tuple[Run, list[Attempt]]


def add_recorded(
    db: str | Path, sets: Sequence[str] | None = None, *, progress: Progress = no_progress
) -> ImportReport:
    """Add the recorded answers on the named problem sets, or on all, and grade them again."""
    if unknown := [name for name in sets or () if name not in RECORDED_SETS]:
        raise InputError(f"There are recorded answers on {', '.join(RECORDED_SETS)}, not on {unknown[0]!r}.")
    with writing(db, progress) as writer:
        strays: dict[str, list[str]] = {}
        for name in progress(list(dict.fromkeys(sets or RECORDED_SETS)), "Reading"):
            recordings = [*_PUBLISHED.get(name, tuple)(), *_engine(name)]
            if not recordings:
                continue
            problem_set = problems.load(name)
            for run, attempts in recordings:
                known = [attempt for attempt in attempts if attempt.problem_id in problem_set.by_id]
                if ids := sorted({attempt.problem_id for attempt in attempts} - problem_set.by_id.keys()):
                    strays.setdefault(f"{name} has no key for {', '.join(ids)}", []).append(run.solver)
                writer.replace(
                    replace(run, run_key=f"recorded:{name}:{run.solver}"), Posed.whole(problem_set), known
                )
    writer.report.left_out += [f"{cause}, answered by {', '.join(names)}" for cause, names in strays.items()]
    return writer.report


def _recorded(solver: str, kind: SolverKind, condition: str, source: str) -> Run:
    model = None if kind is SolverKind.ALGORITHM else solver
    return Run("", condition, solver, kind, Origin.RECORDED, source, model=model)


def _files(folder: str, suffix: str) -> list[str]:
    return sorted(path for path in downloads.sources() if path.startswith(folder) and path.endswith(suffix))


class _WrongResponse(BaseModel):
    prediction: str
    repetitions: int


class _Tally(BaseModel):
    id: int
    correct: int
    incorrect_attempts: list[_WrongResponse]


def _nmr_challenge() -> Iterator[_Recording]:
    for path in _files("nmr_challenge/analysis results/", ".json"):
        attempts = []
        for tally in TypeAdapter(list[_Tally]).validate_json(downloads.fetch(path).read_bytes()):
            id = str(tally.id)
            if tally.correct:
                attempts.append(Attempt(id, Form.RIGHT, weight=tally.correct, published_correct=True))
            attempts += [
                Attempt(
                    id, Form.RESPONSE, wrong.prediction, weight=wrong.repetitions, published_correct=False
                )
                for wrong in tally.incorrect_attempts
            ]
        solver = "GPT-4o" if "gpt_4o" in path else "o1"
        run = _recorded(solver, SolverKind.LLM, FULL_CONDITION, "ATOMSLab/LLM-NMR")
        yield replace(run, numbering="human_comparison"), attempts


class _Evaluated(BaseModel):
    uuid: str
    match: bool
    predicted: str | None


def _molquest() -> Iterator[_Recording]:
    for path in _files("molquest/results/", "_evaluated.json"):
        mode, model = PurePosixPath(path).parts[2:4]
        attempts = []
        for row in TypeAdapter(list[_Evaluated]).validate_json(downloads.fetch(path).read_bytes()):
            text = row.predicted or ""
            text = "" if text.strip('"') == "UNKNOWN" else text
            attempts.append(Attempt(row.uuid, Form.ANSWER, text, "smiles", published_correct=row.match))
        run = _recorded(model, SolverKind.LLM, "1H+13C+MS+other data", "jiaodu1307/molquest")
        if mode == "agent":
            run = replace(
                run, solver=f"{model} agent", solver_kind=SolverKind.AGENT, tools="asks for spectra"
            )
        yield run, attempts


class _Usage(BaseModel):
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: float | None


class _Candidate(BaseModel):
    smiles: str


class _Call(BaseModel):
    model_id: str
    compound_id: str
    finish_reason: str | None
    usage: _Usage
    latency_s: float | None
    candidates: list[_Candidate]

    def as_attempt(self) -> Attempt:
        form, text = Form.RANKED, json.dumps([candidate.smiles for candidate in self.candidates])
        if not self.candidates and self.finish_reason in ("length", "error"):
            form, text = Form.CUT_OFF if self.finish_reason == "length" else Form.FAILED, ""
        return Attempt(
            self.compound_id,
            form,
            text,
            "smiles",
            seconds=self.latency_s,
            input_tokens=self.usage.prompt_tokens,
            output_tokens=self.usage.completion_tokens,
            cost=self.usage.cost,
        )


# NMR-Solver starts from a search of PubChem. The others' sources are not described with the answers.
_ARENA_LIBRARIES = {"nmrmind": "unknown", "nmrpeak": "unknown", "nmr_solver": "open", "odan_ai": "unknown"}


def _nmrarena() -> Iterator[_Recording]:
    condition, source = default_condition("nmrarena"), "odanchem/NMRArena"
    lines = downloads.fetch("nmrarena/results/LLM_results/llm_final_clean.jsonl").read_bytes().splitlines()
    calls = [_Call.model_validate_json(line) for line in lines]
    for model in sorted({call.model_id for call in calls}):
        attempts = [call.as_attempt() for call in calls if call.model_id == model]
        yield _recorded(model, SolverKind.LLM, condition, source), attempts
    classes = json.loads(downloads.fetch("nmrarena/results/combined_predictions_105_final.json").read_bytes())
    compounds = [compound for members in classes.values() for compound in members.values()]
    for system, library in _ARENA_LIBRARIES.items():
        attempts = [
            Attempt(each["compound_id"], Form.RANKED, json.dumps(each[system]), "smiles")
            for each in compounds
        ]
        yield replace(_recorded(system, SolverKind.ALGORITHM, condition, source), library=library), attempts


def _engine(name: str) -> Iterator[_Recording]:
    path = ENGINE_ANSWERS / f"{name}.jsonl"
    if path.is_file():
        run = _recorded("nmrbench/engine", SolverKind.ALGORITHM, default_condition(name), "nmrbench")
        yield replace(run, library="masked"), read_predictions(path, problems.load(name)).attempts


_PUBLISHED: dict[str, Callable[[], Iterable[_Recording]]] = {
    "nmr_challenge": _nmr_challenge,
    "molquest": _molquest,
    "nmrarena": _nmrarena,
}
