"""A page for each solver, with its results on every set."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from nmrbench.reports.boards import Board
from nmrbench.reports.rendering import solver_path, write_page
from nmrbench.reports.results import Results, in_difficulty_order, split
from nmrbench.reports.sheets import Sheet

_KEY = ("problem_set", "condition", "solver")


@dataclass(frozen=True)
class _Appearance:
    """A solver on one leaderboard."""

    board: Board
    entries: pd.DataFrame
    by_difficulty: pd.DataFrame | None
    error_kinds: pd.DataFrame | None
    verdicts: pd.DataFrame | None
    """Its authors' count of right answers beside ours."""
    problems: pd.DataFrame | None


def write_solver_pages(results: Results, boards: list[Board], sheets: list[Sheet], site: Path) -> None:
    paged = pd.DataFrame(
        [(sheet.problem_set, sheet.problem.id) for sheet in sheets],
        columns=["problem_set", "problem_id"],
        dtype=str,
    )
    scores = results.problem_scores.merge(paged).sort_values("accuracy", ascending=False, kind="stable")
    problems = split(in_difficulty_order(scores), *_KEY)
    difficulties = split(in_difficulty_order(results.by_difficulty), *_KEY)
    kinds = split(results.error_kinds.sort_values("share", ascending=False, kind="stable"), *_KEY)
    verdicts = split(results.view("published_verdicts", difficulty="all"), "problem_set", "solver")
    pages: dict[str, list[_Appearance]] = {}
    for board in boards:
        for solver, entries in split(board.entries, "solver").items():
            key = (board.problem_set.name, board.condition, solver)
            theirs = verdicts.get((key[0], solver)) if (entries["origin"] == "recorded").any() else None
            appearance = _Appearance(
                board, entries, difficulties.get(key), kinds.get(key), theirs, problems.get(key)
            )
            pages.setdefault(solver, []).append(appearance)
    for solver, appearances in pages.items():
        write_page(
            site,
            solver_path(solver),
            "solver.html",
            public=results.disclosure.public,
            solver=solver,
            appearances=appearances,
        )
