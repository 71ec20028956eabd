"""Figures of mistakes: their kinds, and galleries of the most common ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from nmrbench.chem.identity import constitution_key
from nmrbench.human_data import published
from nmrbench.problems import Problem
from nmrbench.reports import palette, wording
from nmrbench.reports.disclosure import NMR_CHALLENGE
from nmrbench.reports.figures import model
from nmrbench.reports.figures.model import Absent, Figure
from nmrbench.reports.figures.tidying import as_shares, figure_of, tidy
from nmrbench.reports.results import Results, SetResults

EXPECTED = {
    "error-kinds": Absent("Kinds of error", "wrong structures", "nmrbench add-recorded"),
    "figure-8": Absent("The paper's Figure 8", "answers to its four problems", "nmrbench add-recorded"),
}

# The four keys that the paper prints, and the website's top mistakes whose printed names are unambiguous.
_FIGURE_8_KEYS = ("CC(=O)COc1ccccc1", "COC(=O)c1ccccc1C", "Oc1ccccc1Br", "CCOc1ccccc1C=O")
_WEBSITE_STRUCTURES = {"benzyl acetate": "CC(=O)OCc1ccccc1", "4-bromophenol": "Oc1ccc(Br)cc1"}
_GALLERY_ROWS = 5
_GALLERY_SOLVERS = 4
_MOST_LEGIBLE_ATOMS = 22


def error_figures(results: Results, one_set: SetResults) -> Iterator[Figure]:
    kinds = results.error_kinds[results.error_kinds["problem_set"] == one_set.name]
    if not kinds.empty:
        yield figure_of(
            one_set,
            "error-kinds",
            "errors",
            EXPECTED["error-kinds"].title,
            "How each solver's wrong structures differ from the key."
            + " A website's counts hold no wrong formulas." * any(one_set.entries["counted"]),
            "n counts wrong answers that could be read as a structure.",
            as_shares(tidy(kinds, "error_kind", "share", "n"), "error_kind", palette.ERROR_KINDS),
            model.Shares(
                "solver",
                palette.ERROR_KINDS,
                "Share of wrong structures",
                panel="condition" if len(one_set.conditions) > 1 else None,
            ),
        )
    if not one_set.shows_problems:
        return
    # A gallery compares like with like, so it keeps to the set's main condition.
    scope = {"problem_set": one_set.name, "condition": one_set.conditions[0]}
    scores = results.problem_scores.merge(pd.DataFrame([scope]))
    tops = results.disclosure.large_enough(results.view("top_mistakes", **scope), "n")
    cells = scores.merge(
        tops[["solver", "problem_id", "smiles", "error_kind", "formula_match", "n"]], how="left"
    )
    problems = {problem.id: problem for problem in results.problems(one_set.name)}
    if one_set.name == NMR_CHALLENGE:
        yield from _figure_8(cells, list(problems.values()), one_set)
    if one_set.shows_structures:
        yield from _gallery(cells, problems, one_set)


def _figure_8(cells: pd.DataFrame, problems: list[Problem], one_set: SetResults) -> Iterator[Figure]:
    by_key = {constitution_key(problem.smiles): problem for problem in problems}
    shown = [by_key[key] for key in map(constitution_key, _FIGURE_8_KEYS) if key in by_key]
    cells = cells[cells["problem_id"].isin([problem.id for problem in shown])]
    if cells["smiles"].isna().all():
        return
    cited = published.website_mistakes().query("rank == 1").set_index("problem_id")["answer"]
    website = [
        _cell(problem, row, "Website users (cited)", _WEBSITE_STRUCTURES.get(name), name)
        for row, problem in enumerate(shown)
        for name in [cited.get(problem.id, "not published")]
    ]
    yield figure_of(
        one_set,
        "figure-8",
        "errors",
        "The paper's four examples",
        "The problems of the paper's Figure 8, with each solver's most common mistake in this store. The "
        "last column is NMR-Challenge.com's most common mistake as the paper names it, drawn where the "
        "name is clear.",
        "Shading marks the difference from the key. Last column: Sharlin et al. 2025, another sample.",
        pd.DataFrame([*_cells(_with_chosen_solvers(cells), shown, numbered=False), *website]).assign(
            condition=wording.condition_title(one_set.conditions[0])
        ),
        model.Gallery(),
    )


def _gallery(cells: pd.DataFrame, problems: Mapping[str, Problem], one_set: SetResults) -> Iterator[Figure]:
    cells = _with_chosen_solvers(cells)
    wrong = cells.dropna(subset="smiles")
    if wrong.empty:
        return
    # Isomers say the most about reasoning, and small molecules stay legible.
    merit = wrong.assign(
        legible=wrong["heavy_atoms"] <= _MOST_LEGIBLE_ATOMS, share=wrong["n"] / wrong["attempts"]
    )
    merit = merit.groupby("problem_id").agg({"legible": "all", "formula_match": "sum", "share": "sum"})
    chosen = merit.sort_values(list(merit.columns), ascending=False, kind="stable").index[:_GALLERY_ROWS]
    yield figure_of(
        one_set,
        "gallery",
        "errors",
        "The key beside each solver's top mistake",
        "Small molecules on which the leading solvers most often gave a wrong isomer. Problem pages show "
        "every solver.",
        "Shading marks the difference from the key.",
        pd.DataFrame(_cells(cells, [problems[name] for name in chosen], numbered=True)).assign(
            condition=wording.condition_title(one_set.conditions[0])
        ),
        model.Gallery(),
    )


def _with_chosen_solvers(cells: pd.DataFrame) -> pd.DataFrame:
    """The first cohort, and the best models, among those that made any mistake."""
    solvers = cells.dropna(subset="smiles").drop_duplicates("solver")
    is_people = solvers["solver_kind"].isin(wording.PEOPLE)
    cohort = list(solvers.loc[is_people, "solver"][:1])
    chosen = [*solvers.loc[~is_people, "solver"][: _GALLERY_SOLVERS - len(cohort)], *cohort]
    return cells[cells["solver"].isin(chosen)]


def _cells(
    cells: pd.DataFrame, problems: Sequence[Problem], *, numbered: bool
) -> Iterator[dict[str, object]]:
    found = {(cell["label"], cell["problem_id"]): cell for cell in cells.to_dict("records")}
    for row, problem in enumerate(problems):
        title = f"problem {wording.short_id(problem.id)}" if numbered else problem.name or ""
        yield _cell(problem, row, "The key", problem.smiles, title)
        for label in cells["label"].unique():
            cell = found.get((label, problem.id))
            smiles, simulated = (cell["smiles"], cell["simulated"]) if cell else (None, False)
            yield _cell(problem, row, label, smiles, _describe(cell), simulated=simulated)


def _describe(cell: Mapping[Any, Any] | None) -> str:
    if cell is None:
        return "no answers"
    if wording.is_known(cell["smiles"]):
        times = f"; {cell['n']:,.0f} of {cell['attempts']:,}" if cell["attempts"] > 1 else ""
        return wording.phrase(cell["error_kind"]) + times
    if cell["n_correct"] == cell["attempts"]:
        return "always right" if cell["attempts"] > 1 else "right"
    return "no structure to show"


def _cell(
    problem: Problem, row: int, column: str, smiles: str | None, label: str, *, simulated: bool = False
) -> dict[str, object]:
    return {
        "row": row,
        "key": problem.smiles,
        "column": column,
        "smiles": smiles,
        "label": label,
        "simulated": simulated,
    }
