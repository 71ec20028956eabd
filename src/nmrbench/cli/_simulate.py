"""`nmrbench study simulate`. It imports on use, since the other `study` commands load this module."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.cli._store import DEFAULT_DB, SET_OPTION, DbOption, print_report


def command(
    problem_set: Annotated[str, SET_OPTION] = "nmr_challenge",
    cohort: Annotated[str, typer.Option(help="Its name in the store.")] = "simulated",
    participants: Annotated[
        list[int] | None, typer.Option(help="140 by default. Repeat it with --power.")
    ] = None,
    easy: Annotated[int, typer.Option(min=0, max=100, help="Easy problems for each participant.")] = 6,
    moderate: Annotated[int, typer.Option(min=0, max=100, help="Moderate ones.")] = 3,
    hard: Annotated[int, typer.Option(min=0, max=100, help="Hard ones.")] = 2,
    effect: Annotated[
        float, typer.Option(min=-20, max=20, help="Log-odds added to everyone's ability.")
    ] = 0.0,
    participant_sd: Annotated[float, typer.Option(min=0, max=20, help="Of ability, in log-odds.")] = 1.0,
    problem_sd: Annotated[float, typer.Option(min=0, max=20, help="Of hardness, in log-odds.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the made-up answers.")] = 0,
    power: Annotated[
        bool, typer.Option("--power", help="Only estimate the power to detect --effect.")
    ] = False,
    studies: Annotated[int, typer.Option(min=1, max=100_000, help="How many --power simulates.")] = 200,
    out: Annotated[Path | None, typer.Option(help="Write a CSV file, and leave the store alone.")] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Add a made-up cohort to the store, marked as simulated, or plan a study's size."""
    from nmrbench import analysis, problems
    from nmrbench.errors import InputError
    from nmrbench.files import check_not_an_input
    from nmrbench.human_data.simulation import CohortModel, simulate_cohort
    from nmrbench.human_data.study.model import Protocol
    from nmrbench.tables import write_csv

    posed, protocol = (
        problems.load(problem_set),
        Protocol(easy=easy, moderate=moderate, hard=hard, optional=0),
    )
    models = [
        CohortModel(size, participant_sd=participant_sd, problem_sd=problem_sd)
        for size in participants or [140]
    ]
    if power:
        plans = [
            asdict(
                analysis.plan_study(
                    posed, model, effect, protocol, studies=studies, seed=seed, progress=with_progress
                )
            )
            for model in models
        ]
        if as_json:
            return print_json([{**plan, "simulated": True} for plan in plans])
        print_table(list(plans[0]), ([round(value, 3) for value in plan.values()] for plan in plans))
        return print("Simulated: two cohorts of that size, compared by the mixed model.")
    if len(models) > 1:
        raise InputError("Give --participants once, or add --power to compare sizes.")
    rows = simulate_cohort(posed, replace(models[0], ability=models[0].ability + effect), protocol, seed=seed)
    if out is None:
        return print_report(analysis.add_simulated(db, rows, posed, cohort, progress=with_progress), as_json)
    check_not_an_input(out, problem_set)
    write_csv(out, list(rows.columns), rows.itertuples(index=False))
    if as_json:
        return print_json({"file": out, "rows": len(rows), "simulated": True})
    return print(f"Wrote {len(rows):,} simulated submissions to {out}.")
