"""`nmrbench sweep`: run a grid of tasks, models and solvers."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.tasks.sweeps.spec import find_sweep
from nmrbench.tasks.sweeps.sweeping import CellState, Progress, Sweeper


def command(
    file: Annotated[Path, typer.Argument(help="A TOML grid, or an example: paper or agent_ablation.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the calls and estimate the cost.")
    ] = False,
    slurm: Annotated[bool, typer.Option("--slurm", help="Shard the sweep across a cluster.")] = False,
    log_dir: Annotated[Path | None, typer.Option(help="By default logs/<the file's name>.")] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Run a grid of tasks, models, solvers, prompts, temperatures and efforts. Run it again to resume."""
    file = find_sweep(file)
    sweeper = Sweeper(file, (log_dir or Path("logs", file.stem)).expanduser().resolve())
    for reason in sweeper.skipped:
        print(reason, file=sys.stderr)
    failures = []
    if not dry_run:
        failures = sweeper.run(cluster=slurm, display="none" if as_json else None, waiting=with_progress)
    states = sweeper.states()
    # A cell in which every sample failed has measured a wrong key or address, not a solver.
    finished = [
        each.log for each in states if each.log and each.progress is Progress.FINISHED and each.answered
    ]
    if finished and not dry_run:
        from nmrbench.analysis import add

        add(db, finished, progress=with_progress)
    if as_json:
        used = asdict(sweeper.used())
        print_json({"cells": list(map(asdict, states)), "skipped": sweeper.skipped, "used": used})
    elif dry_run:
        _print_estimate(states, sweeper)
    else:
        _print_results(states, sweeper)
        print(f"{len(finished)} of {len(states)} cells are finished and in {db}. Logs: {sweeper.folder}")
    faults = [
        *failures,
        *(f"{state.cell}: {state.first_error[:300]}" for state in states if state.first_error),
    ]
    if faults and not dry_run:
        print(*faults[:20], "Run the sweep again to retry what failed.", sep="\n", file=sys.stderr)
        raise typer.Exit(1)


def _print_estimate(states: list[CellState], sweeper: Sweeper) -> None:
    print_table(
        ("cell", "samples", "answered", "calls", "tokens", "cost"),
        (
            (each.cell, each.samples, each.answered, each.calls_left, each.estimated_tokens, _dollars(each))
            for each in states
        ),
    )
    calls, tokens = sum(each.calls_left for each in states), sum(each.estimated_tokens for each in states)
    cost = sum(each.estimated_cost or 0 for each in states)
    unpriced = sum(each.estimated_cost is None for each in states)
    price = "with no prices given" if unpriced == len(states) else f"and ${cost:,.2f}"
    but = f", not counting {unpriced} cells with no prices" if 0 < unpriced < len(states) else ""
    print(f"{len(states)} cells: up to {calls:,} calls, roughly {tokens:,} tokens {price}{but}.")
    sweep = sweeper.sweep
    if tokens > (sweep.token_limit or tokens) or cost > (sweep.cost_limit or cost):
        print("The sweep's limit would stop it before the end.")


def _print_results(states: list[CellState], sweeper: Sweeper) -> None:
    print_table(
        ("cell", "state", "samples", "answered", "correct", "errors"),
        (
            (each.cell, each.progress, each.samples, each.answered, each.correct, each.errors)
            for each in states
        ),
    )
    used = sweeper.used()
    print(f"Used so far: {used.tokens:,.0f} tokens" + (f", ${used.cost:,.2f}." if used.cost else "."))
    limited = sweeper.sweep.token_limit or sweeper.sweep.cost_limit
    if limited and any(each.progress is Progress.UNFINISHED and not each.first_error for each in states):
        print("The sweep stopped at its limit. Raise the limit and run it again to go on.")


def _dollars(state: CellState) -> str:
    return "no prices" if state.estimated_cost is None else f"${state.estimated_cost:,.2f}"
