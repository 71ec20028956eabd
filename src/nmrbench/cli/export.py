"""`nmrbench export`"""

from pathlib import Path
from typing import Annotated
from zipfile import BadZipFile

import typer

from nmrbench import problems
from nmrbench.cli._console import JsonOption, print_written
from nmrbench.cli._problem_sets import load_with_progress, warn_of_keys
from nmrbench.errors import InputError
from nmrbench.files import check_not_an_input
from nmrbench.problems import nmrgym


def command(
    source: Annotated[str, typer.Argument(help="A problem set or file for targets, or an .eval log.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    spectra: Annotated[
        bool, typer.Option("--spectra", help="Write whole problems, as .jsonl, .csv, .xlsx or .parquet.")
    ] = False,
    epoch: Annotated[int, typer.Option(min=1, help="Which of a log's epochs to write.")] = 1,
    as_json: JsonOption = False,
) -> None:
    """Write a set's targets as {id, smiles}, or a log's predictions as {id, candidates}, in JSON Lines."""
    check_not_an_input(out, source)
    is_log = source.lower().endswith(".eval")
    if spectra and is_log:
        raise InputError("--spectra is for problem sets, not logs.")
    if not spectra and out.suffix.lower() not in (".jsonl", ".ndjson", ".json", ""):
        raise InputError(f"NMRGym's format is JSON Lines, so name the file .jsonl, not {out.suffix}.")
    if is_log:
        predictions = _predictions(Path(source), epoch)
        nmrgym.write_predictions(predictions, out)
        return print_written(len(predictions), "predictions", out, as_json)
    problem_set = load_with_progress(source, need_spectra=spectra)
    (problems.write if spectra else nmrgym.write_targets)(problem_set, out)
    warn_of_keys(problem_set)
    kind = ("simulated " if problem_set.simulated else "") + ("problems" if spectra else "targets")
    return print_written(len(problem_set), kind, out, as_json)


def _predictions(path: Path, epoch: int) -> dict[str, list[str]]:
    """The graded candidates as SMILES. One that is no structure is "", and keeps its rank."""
    from inspect_ai.log import read_eval_log

    from nmrbench.scorers import resolve
    from nmrbench.tasks.logs import run_info, solver_identity

    try:
        log = read_eval_log(path, exclude_fields={"events", "messages", "store", "attachments"})
    except (BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is not an Inspect log ({error}).") from None
    if run_info(log) is None:
        raise InputError(f"{path} is not the log of an nmrbench task.")
    expect = solver_identity(log).answer
    predictions: dict[str, list[str]] = {}
    for sample in (sample for sample in log.samples or () if sample.epoch == epoch):
        grades = (score.metadata or {} for score in (sample.scores or {}).values())
        grade = next((grade for grade in grades if grade.get("candidates")), None)
        # The first answer's structure may have come from an override or the web.
        ranked = (
            [grade["smiles"], *(resolve(text, expect).smiles for text in grade["candidates"][1:])]
            if grade
            else []
        )
        predictions[str(sample.id)] = [smiles or "" for smiles in ranked]
    if not predictions:
        raise InputError(f"{path} has no samples in epoch {epoch}.")
    return predictions
