"""`nmrbench compare`"""

from dataclasses import asdict
from typing import Annotated

import pandas as pd
import typer

from nmrbench import analysis
from nmrbench.analysis.statistics.contenders import one_pairing
from nmrbench.cli._console import JsonOption, print_json, print_table
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.errors import InputError


def command(
    solvers: Annotated[
        list[str], typer.Argument(help="Two or more. NAME@CONDITION compares across conditions.")
    ],
    problem_set: Annotated[
        str | None, typer.Option("--set", help="By default, each that they share.")
    ] = None,
    condition: Annotated[str | None, typer.Option(help="By default, each that they share.")] = None,
    by_difficulty: Annotated[bool, typer.Option("--by-difficulty", help="One row for each level.")] = False,
    against_first: Annotated[bool, typer.Option("--against-first", help="Only the first's pairs.")] = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="Compare what two find hard and get wrong.")
    ] = False,
    odds: Annotated[
        bool, typer.Option("--odds", help="Fit the mixed model against the first, a cohort.")
    ] = False,
    top_quartile: Annotated[bool, typer.Option("--top-quartile", help="With --odds: only its best.")] = False,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Compare solvers on the problems that they share: paired differences, with Holm's correction."""
    if len(solvers) < 2 or (errors and len(solvers) > 2):
        raise InputError("Name two solvers." if errors else "Name at least two solvers.")
    if errors + odds + by_difficulty > 1 or top_quartile > odds:
        raise InputError(
            "Choose one of --by-difficulty, --errors and --odds. --top-quartile goes with --odds."
        )
    with analysis.Store.open(db) as store:
        if errors:
            return _print_errors(store, solvers[0], solvers[1], problem_set, condition, as_json)
        if odds:
            pairs = [one_pairing(store, solvers[0], other, problem_set, condition) for other in solvers[1:]]
            cohort, others = pairs[0][0], [other for _, other in pairs]
            track = (cohort.problem_set, cohort.condition)
            if any((each.problem_set, each.condition, each.column) != (*track, "solver") for each in others):
                raise InputError("--odds takes whole solvers, on one set and under one condition.")
            fit = analysis.odds_ratios(
                store, *track, cohort.name, top_quartile, others=[each.name for each in others]
            )
            return _print_odds(fit, any(each.kind == "simulated" for each in (cohort, *others)), as_json)
        table = analysis.compare(
            store,
            solvers,
            problem_set=problem_set,
            condition=condition,
            by_difficulty=by_difficulty,
            against_first=against_first,
        )
    if as_json:
        return print_json(_records(table))
    rows = [
        (
            *(row["problem_set"], row["condition"], row["difficulty"], row["problems"]),
            *(f"{row['a']} {row['accuracy_a']:.1%}", f"{row['b']} {row['accuracy_b']:.1%}"),
            f"{100 * row['difference']:+.1f} ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})",
            *(f"{row['p_value']:.2g}", f"{row['p_adjusted']:.2g}", row["note"]),
        )
        for row in table.to_dict("records")
    ]
    header = ("set", "condition", "level", "problems", "A", "B", "A - B, points (95%)", "p", "p (Holm)", "")
    return print_table(header, rows)


def _print_errors(
    store: analysis.Store, a: str, b: str, problem_set: str | None, condition: str | None, as_json: bool
) -> None:
    hard = analysis.difficulty_correlation(store, a, b, problem_set=problem_set, condition=condition)
    wrong = analysis.error_overlap(store, a, b, problem_set=problem_set, condition=condition)
    simulated = any(side.kind == "simulated" for side in one_pairing(store, a, b, problem_set, condition))
    if as_json:
        difficulty, overlap = (_records(pd.DataFrame([asdict(each)]))[0] for each in (hard, wrong))
        return print_json({"difficulty": difficulty, "overlap": overlap, "simulated": simulated})
    rows = [
        (
            "Correlation of difficulty",
            f"{hard.spearman:.2f}",
            f"{hard.low:.2f} to {hard.high:.2f}",
            hard.problems,
        ),
        ("Overlap of wrong structures", f"{wrong.overlap:.2f}", "", wrong.problems),
        ("  if they chose blindly", f"{wrong.chance:.2f}", f"p = {wrong.p_above_chance:.2g}", ""),
        ("  if they were one solver", f"{wrong.same_source:.2f}", f"p = {wrong.p_differ:.2g}", ""),
    ]
    return print_table(("simulated" * simulated, "value", "95% interval or test", "problems"), rows)


def _print_odds(fit: "analysis.GlmmResult", simulated: bool, as_json: bool) -> None:
    terms = fit.odds_ratios.assign(estimate=fit.params, se=fit.bse).reset_index()
    if as_json:
        facts = {"llf": fit.llf, "nobs": fit.nobs, "converged": fit.converged, "separated": fit.separated}
        rest = {"variances": fit.variances.to_dict(), "warnings": fit.warnings, "simulated": simulated}
        return print_json({"terms": _records(terms), **facts, **rest})
    print_table(
        list(terms.columns), ((term, *(f"{each:.3g}" for each in rest)) for term, *rest in terms.to_numpy())
    )
    variances = ", ".join(f"{name} {variance:.3g}" for name, variance in fit.variances.items())
    return print(
        f"{fit.nobs:,} attempts{', some simulated' * simulated}. Variances: {variances}.",
        *fit.warnings,
        sep="\n",
    )


def _records(table: pd.DataFrame) -> list[object]:
    """With null for NaN, which JSON lacks."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
