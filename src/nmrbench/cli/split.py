"""`nmrbench split`"""

import json
from contextlib import ExitStack
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from nmrbench import problems
from nmrbench.cli._console import JsonOption, print_json, print_table
from nmrbench.cli._problem_sets import SetArgument, load_with_progress, warn_of_keys
from nmrbench.errors import InputError
from nmrbench.files import atomic_path, check_not_an_input
from nmrbench.problems.leakage import CLOSE_SIMILARITY, PartReport
from nmrbench.problems.splitting import PARTS, check_shares
from nmrbench.tables import write_csv

REPORT_FORMAT = 1


class FileFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"


def command(
    name_or_path: SetArgument,
    out: Annotated[Path | None, typer.Option(help="The folder to write. NAME-split by default.")] = None,
    validation: Annotated[float, typer.Option(help="The share for validation.")] = 0.1,
    test: Annotated[float, typer.Option(help="The share for testing.")] = 0.1,
    seed: Annotated[int, typer.Option(help="Fixes which scaffolds go where.")] = 0,
    file_format: Annotated[
        FileFormat, typer.Option("--format", case_sensitive=False, help="Of the parts.")
    ] = FileFormat.JSONL,
    exhaustive: Annotated[
        bool, typer.Option(help="Compare every pair for similarity, however many.")
    ] = False,
    overwrite: Annotated[bool, typer.Option(help="Replace a different split in that folder.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Split a set into train, validation and test by scaffold, and report what leaks between them."""
    check_shares(validation, test)
    problem_set = load_with_progress(name_or_path, need_spectra=False)
    out = out or Path(f"{problem_set.name}-split")
    settings = {
        "format": REPORT_FORMAT,
        "problem_set": problem_set.name,
        "version": problem_set.version,
        "simulated": problem_set.simulated,
        "seed": seed,
        "validation": validation,
        "test": test,
        "file_format": file_format,
    }
    files = [out / f"{part}.{ending}" for part in PARTS for ending in FileFormat]
    for file in (*files, out / "assignment.csv"):
        check_not_an_input(file, name_or_path)
    if not overwrite:
        _refuse_to_replace(out, files, settings)
    with Console(stderr=True).status("Splitting"):
        split = problems.split_by_scaffold(problem_set, validation=validation, test=test, seed=seed)
        parts = problems.report_leakage(split, exhaustive=exhaustive)
        report = {**settings, "parts": [asdict(part) for part in parts]}
        written = _write(split, report, out, file_format)
    # A part left from an earlier split would overlap the new ones.
    for stale in set(files) - written:
        stale.unlink(missing_ok=True)
    warn_of_keys(problem_set)
    if as_json:
        print_json(report)
    else:
        _print(parts, out)


def _refuse_to_replace(out: Path, files: list[Path], settings: dict[str, object]) -> None:
    """Running the same split again is harmless. Anything else in its place may be someone's test set."""
    report = out / "report.json"
    if not any(file.exists() for file in (*files, report, out / "assignment.csv")):
        return
    if not (
        report.exists()
        and report.read_bytes().startswith(json.dumps(settings, indent=2)[:-2].encode() + b",")
    ):
        raise InputError(
            f"{out} already holds other files of a split. Choose another --out, or add --overwrite."
        )


def _write(split: problems.Split, report: dict[str, object], out: Path, ending: FileFormat) -> set[Path]:
    """No file is replaced until all of them are complete."""
    parts = {out / f"{name}.{ending}": part for name, part in split.parts.items() if part}
    with ExitStack() as scratch:
        for path, part in parts.items():
            problems.write(part, scratch.enter_context(atomic_path(path)))
        rows = (
            (problem.id, name, problem.scaffold) for name, part in split.parts.items() for problem in part
        )
        write_csv(
            scratch.enter_context(atomic_path(out / "assignment.csv")), ("id", "part", "scaffold"), rows
        )
        scratch.enter_context(atomic_path(out / "report.json")).write_bytes(
            json.dumps(report, indent=2).encode()
        )
    return set(parts)


def _print(parts: list[PartReport], out: Path) -> None:
    counts = ("problems", "scaffolds", "acyclic", "duplicates", "shared_scaffolds", "shared_compounds")
    print_table(
        ("part", "share", *(count.replace("_", " ") for count in counts)),
        (
            (part.part, f"{part.share:.1%}", *(f"{getattr(part, count):,}" for count in counts))
            for part in parts
        ),
    )
    print("\nTanimoto similarity to the nearest training molecule:")
    similarities = {part.part: part.similarity for part in parts if part.similarity}
    print_table(
        ("part", "compared", "median", "highest", f"{CLOSE_SIMILARITY} or more"),
        (
            (name, one.held_out_compared, f"{one.median:.2f}", f"{one.highest:.2f}", f"{one.close_share:.1%}")
            for name, one in similarities.items()
        ),
    )
    if (first := next(iter(similarities.values()))).lower_bound:
        print(
            f"These are lower bounds, from {first.training_compared:,} training molecules. See --exhaustive."
        )
    print(f"\nWrote {out}.")
