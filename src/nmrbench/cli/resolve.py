"""`nmrbench resolve`."""

import os.path
import sys
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nmrbench import scorers
from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.files import check_not_an_input
from nmrbench.names import Expect, Resolution, Resolver

if TYPE_CHECKING:
    from nmrbench.scorers.answer_files import Answer

_FILE_SUFFIXES = (
    ".txt",
    ".smi",
    ".mol",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xls",
    ".json",
    ".jsonl",
    ".parquet",
    ".eval",
)
_GRADE_COLUMNS = ("outcome", "error_kind", "similarity")


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="ANSWER_OR_FILE",
            help="One answer; or a text file with one on each line (- for standard input), "
            "a table with an `answer` and perhaps a `key` column, or an Inspect log.",
        ),
    ],
    key: Annotated[
        str | None, typer.Option(metavar="SMILES", help="Also grade against this structure.")
    ] = None,
    expect: Annotated[Expect, typer.Option(help="What was asked for. It settles texts such as CO.")] = "name",
    extract: Annotated[bool, typer.Option("--extract", help="The texts are whole responses.")] = False,
    column: Annotated[str | None, typer.Option(help="The header of the table's answers.")] = None,
    overrides: Annotated[Path | None, typer.Option(help="A table of a reviewer's rulings.")] = None,
    review: Annotated[
        Path | None, typer.Option(help="Write the unsettled answers to this new CSV file.")
    ] = None,
    web: Annotated[
        bool, typer.Option("--web", help="Send names unknown offline to PubChem and CIR.")
    ] = False,
    web_cache: Annotated[Path | None, typer.Option(help="Their answers. Replayed if --web is off.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the results to this CSV file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn a name, or a file of answers, into structures."""
    is_file = source == "-" or source.lower().endswith(_FILE_SUFFIXES) or os.path.isfile(source)  # noqa: PTH113
    check_not_an_input(out, source, overrides, web_cache)
    resolver = Resolver(overrides, web, web_cache)
    given = (
        [(answer.text, answer.key or key) for answer in _read(source, column)] if is_file else [(source, key)]
    )
    texts = [(scorers.extract_answer(text) or "") if extract else text for text, _ in given]
    readings = list(with_progress(resolver.resolve_many(texts, expect), "Resolving", len(texts)))
    grade = partial(scorers.grade if extract else scorers.grade_answer, expect=expect, resolver=resolver)
    grades = (
        [grade(text, key) if key else None for text, key in given] if any(key for _, key in given) else []
    )
    rows = [dict(_cells(*row)) for row in zip_longest(texts, readings, grades)]
    columns = ["answer", "status", "smiles", "route", *(_GRADE_COLUMNS if grades else ()), "reason"]
    cells = [[row.get(name) for name in columns] for row in rows]

    if review:
        from nmrbench.scorers.answer_files import write_review

        count = write_review(review, zip(texts, readings, strict=True))
        print(
            f"{review} lists {count} unsettled answers. Fill in `ruling`, and pass it as --overrides.",
            file=sys.stderr,
        )
    if out:
        from nmrbench.tables import write_csv

        write_csv(out, columns, cells)
    if as_json:
        print_json(rows if is_file else rows[0])
    elif not (out or review):
        print_table(columns, cells)


def _read(source: str, column: str | None) -> "list[Answer]":
    from nmrbench.scorers import answer_files

    return (
        answer_files.from_lines(sys.stdin)
        if source == "-"
        else answer_files.read_answers(Path(source), column)
    )


def _cells(text: str, reading: Resolution, grade: "scorers.Grade | None") -> Iterator[tuple[str, object]]:
    yield "answer", text
    yield from ((name, getattr(reading, name)) for name in ("status", "smiles", "route", "reason"))
    if grade:
        yield from (("outcome", grade.outcome), ("error_kind", grade.error_kind))
        yield "similarity", None if grade.similarity is None else round(grade.similarity, 3)
