"""Other systems' predictions: NMRGym's {id, candidates}, plain tables, and the paper's CSV files."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from nmrbench import problems
from nmrbench.analysis.importing.records import FULL_CONDITION, Attempt, Form, Origin, Posed, Run, SolverKind
from nmrbench.analysis.importing.writer import Writer
from nmrbench.errors import InputError
from nmrbench.human_data.numbering import Numbering, ProblemIds
from nmrbench.names import Expect
from nmrbench.problems import ProblemSet
from nmrbench.problems.nmrgym import read_candidates
from nmrbench.tables import BadRow, Table, list_bad_rows, read_table

_COLUMNS = {
    "id": ("problem_id", "problem", "uuid", "compound_id", "nmr_challenge_id"),
    "answer": (
        "candidates",
        "predictions",
        "prediction",
        "response",
        "answer",
        "predicted",
        "smiles",
        "structure",
    ),
    "formula": (),
}
# The paper's code names each file for its settings.
_PAPER_FILE = re.compile(
    r"(?:EASY|MEDIUM|HARD)-results-T(?P<temperature>\d(?:\.\d+)?)-(?P<prompt>\w+)-(?P<model>.+)"
)
_CONDITION_PARTS = {"1h": "1H", "13c": "13C", "formula": "formula", "reactants": "reactants"}


@dataclass(frozen=True)
class AddOptions:
    """What a file of predictions does not say of itself. Logs and studies need none of it."""

    problem_set: str | None = None
    """A built-in set's name, or a file of problems."""
    solver: str | None = None
    """By default the file's name."""
    kind: SolverKind | None = None
    condition: str | None = None
    prompt: str | None = None
    temperature: float | None = None
    effort: str | None = None
    library: str | None = None
    numbering: Numbering | None = None
    skip_bad_rows: bool = False


@dataclass
class Predictions:
    attempts: list[Attempt] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    keyless: int = 0
    """Rows for the NMR-Challenge problems whose keys were not published."""


def default_condition(problem_set: str) -> str:
    return "1H+13C" if problem_set == "nmrarena" else FULL_CONDITION


def tidy_condition(text: str) -> str:
    """A condition as tasks spell it, so that "formula + 1h" is ranked with "1H+formula"."""
    parts = [part.strip() for part in re.split("[+,]", text) if part.strip()]
    known = [name for key, name in _CONDITION_PARTS.items() if key in map(str.lower, parts)]
    if not {"1H", "13C"} & set(known):
        raise InputError(
            f"The condition {text!r} names no spectrum. Write it as 1H, 1H+formula or {FULL_CONDITION}."
        )
    return "+".join([*known, *(part for part in parts if part.lower() not in _CONDITION_PARTS)])


def read_predictions(path: Path, problem_set: ProblemSet) -> Predictions:
    return _convert(_read(path), ProblemIds(problem_set))


def add_predictions(writer: Writer, path: Path, options: AddOptions) -> None:
    table = _read(path)
    from_paper = "formula" in table and table.headers["answer"].strip().lower() == "prediction"
    if not options.problem_set and not from_paper:
        raise InputError(f"Say which problems {path} answers: --set {'|'.join(problems.SET_NAMES)}|FILE.")
    problem_set = problems.load(options.problem_set or "nmr_challenge")
    ids = ProblemIds(problem_set, options.numbering)
    if "formula" in table and not options.numbering:
        ids = min(ids.readings(), key=lambda reading: len(_convert(table, reading).bad_rows))
    found = _convert(table, ids)
    if found.bad_rows and not options.skip_bad_rows:
        raise InputError(f"{list_bad_rows(path, found.bad_rows)}\nMend them, or add --skip-bad-rows.")
    writer.report.left_out += [f"{path.name}, line {line}: {cause}" for line, cause in sorted(found.bad_rows)]
    if found.keyless:
        writer.report.left_out.append(
            f"{path.name}: {found.keyless} rows for problems that have no published key"
        )
    if not found.attempts:
        raise InputError(f"{path} has no predictions for {problem_set.name}.")
    run, posed = _describe(path, options, ids, from_paper=from_paper), Posed.whole(problem_set)
    if ids.numbering:
        writer.report.notes.append(ids.note)
    # The same answers again, whether moved, copied or labelled anew, take the place of the earlier import.
    replaced = writer.remove(
        "digest = $1 AND (family = $2 OR problem_set = $3 AND condition = $4 AND (entry = $5 OR $6)) "
        "OR family = $2 AND problem_set = $3 AND condition = $4 AND entry = $5",
        *(run.digest, run.family, writer.add_problems(posed), run.condition, run.entry),
        run.solver == path.stem and not options.solver,
    )
    if replaced:
        writer.report.notes.append(f"{path.name} took the place of its earlier import.")
    writer.replace(run, posed, found.attempts)


def _read(path: Path) -> Table:
    return read_table(path, _COLUMNS, required=("id", "answer"), keep_bad_rows=True)


def _convert(table: Table, ids: ProblemIds) -> Predictions:
    found = Predictions(bad_rows=list(table.bad_rows))
    tries: Counter[str] = Counter()
    for line, text, answer, formula in zip(table.lines.tolist(), *map(table.column, _COLUMNS), strict=True):
        if ids.is_keyless(text):
            found.keyless += 1
            continue
        try:
            id = ids.require(text, formula)
            form, answer, expect = _as_answer(answer or "", table.headers["answer"].strip().lower())
        except InputError as error:
            found.bad_rows.append(BadRow(line, str(error)))
        else:
            tries[id] += 1
            found.attempts.append(Attempt(id, form, answer, expect, attempt=tries[id]))
    return found


def _as_answer(cell: str, header: str) -> tuple[Form, str, Expect]:
    if header == "candidates" or cell.startswith(('["', "['", "[{", "[]")):
        return Form.RANKED, json.dumps(read_candidates(cell)), "smiles"
    if header.startswith(("prediction", "response")):
        return Form.RESPONSE, cell, "name"
    return Form.ANSWER, cell, "name" if header.startswith("answer") else "smiles"


def _describe(path: Path, options: AddOptions, ids: ProblemIds, *, from_paper: bool) -> Run:
    named = _PAPER_FILE.fullmatch(path.stem)
    solver = options.solver or (named["model"] if named else path.stem)
    prompt = options.prompt or (named["prompt"] if named else None)
    temperature = (
        float(named["temperature"]) if named and options.temperature is None else options.temperature
    )
    condition = default_condition(ids.problem_set.name)
    if ids.numbering is Numbering.HNMR:
        condition = "1H+formula"
    if "NO_FORMULA" in path.resolve().parts:
        condition = condition.removesuffix("+formula")
    condition = tidy_condition(options.condition or condition)
    kind = options.kind or (SolverKind.LLM if from_paper else SolverKind.ALGORITHM)
    if kind in (SolverKind.HUMAN, SolverKind.SIMULATED):
        raise InputError("People's answers go in with `nmrbench add-humans`, which gives them pseudonyms.")
    settings = {"prompt": prompt, "temperature": temperature, "effort": options.effort}
    place, content = (hashlib.sha256(data).hexdigest() for data in (bytes(path.resolve()), path.read_bytes()))
    return Run(
        run_key=f"file:{place}:{content}",
        condition=condition,
        solver=solver,
        solver_kind=kind,
        origin=Origin.IMPORTED,
        source=path.name,
        settings=tuple(f"{name}={value}" for name, value in settings.items() if value is not None),
        model=None if kind is SolverKind.ALGORITHM else solver,
        prompt=prompt,
        temperature=temperature,
        effort=options.effort,
        tools="unknown" if kind is SolverKind.AGENT else "none",
        library=options.library or ("none" if kind is SolverKind.LLM else "unknown"),
        numbering=ids.numbering,
        family=f"file:{place}",
        digest=content,
    )
