"""Tables as Markdown, LaTeX, CSV and JSON. Whatever a cell holds stays text in each of them."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from nmrbench.reports.rendering import render
from nmrbench.reports.wording import one_line
from nmrbench.tables import write_csv

_DECIMALS = 8
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # At the start of a row these would be read as arguments of the line break before it.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "ρ": r"$\rho$",
    }
)


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    data: pd.DataFrame
    """Every column as numbers, for CSV and JSON."""
    printed: pd.DataFrame
    """The columns that a reader wants, as text under their headings, for Markdown and LaTeX."""
    text_columns: int
    """How many columns at the left are words. The rest are aligned right."""


def write_table(table: Table, folder: Path) -> None:
    stem = folder / table.name
    write_frame(stem.with_suffix(".csv"), table.data)
    for suffix, text in {
        ".json": table.data.to_json(orient="records", indent=1, double_precision=_DECIMALS) + "\n",
        ".md": f"{markdown_text(table.caption)}\n\n{markdown(table.printed, table.text_columns)}",
        ".tex": _latex(table),
    }.items():
        stem.with_suffix(suffix).write_text(text, encoding="utf-8", newline="\n")


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    cells = frame.round(_DECIMALS).astype(object).where(frame.notna(), None)
    write_csv(path, list(frame.columns), cells.to_numpy().tolist())


def markdown(printed: pd.DataFrame, text_columns: int) -> str:
    rule = ["---" if place < text_columns else "--:" for place in range(printed.shape[1])]
    rows = [
        map(markdown_text, printed.columns),
        rule,
        *(map(markdown_text, row) for row in printed.to_numpy()),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def markdown_text(text: object) -> str:
    return _MARKDOWN_MARK.sub(r"\\\g<0>", one_line(text, 600)).translate(_MARKDOWN_ENTITIES)


def _latex(table: Table) -> str:
    return render(
        "table.tex",
        caption=_latex_text(table.caption),
        alignment=("l" * table.text_columns).ljust(table.printed.shape[1], "r"),
        headings=map(_latex_text, table.printed.columns),
        rows=[map(_latex_text, row) for row in table.printed.to_numpy()],
    )


def _latex_text(text: object) -> str:
    escaped = one_line(text, 600).translate(_LATEX)
    return escaped.replace("¹³", r"\textsuperscript{13}").replace("¹", r"\textsuperscript{1}")
