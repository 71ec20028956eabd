"""`nmrbench solve`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from nmrbench.chem import Evidence
from nmrbench.cli import _spectra
from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.errors import InputError
from nmrbench.files import check_not_an_input
from nmrbench.parallel import map_in_processes

if TYPE_CHECKING:
    from collections.abc import Callable

    from nmrbench.elucidation import Candidate, Library
    from nmrbench.elucidation.presenting import Solution

_AGENT = "With --model: "


def command(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FORMULA_OR_FILE]",
            help="The formula, if it is known; or a table with id, formula, 1H NMR and 13C NMR.",
        ),
    ] = None,
    h: _spectra.ProtonOption = None,
    c: _spectra.CarbonOption = None,
    relative_integrals: _spectra.RelativeOption = False,
    solvent: _spectra.SolventOption = None,
    top: Annotated[int, typer.Option(min=1, max=100, help="How many structures to give.")] = 5,
    effort: _spectra.EffortOption = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the search.")] = 0,
    library: Annotated[Path | None, typer.Option(help="Your own compounds, as SMILES or SDF.")] = None,
    page: _spectra.PageOption = None,
    model: Annotated[str | None, typer.Option(help="Let this LLM plan and verify, as the NMR agent.")] = None,
    context: Annotated[str, typer.Option(help=f"{_AGENT}precursors, the source organism and the like.")] = "",
    memory: Annotated[Path | None, typer.Option(help=f"{_AGENT}a folder of confirmed cases.")] = None,
    organisms: Annotated[Path | None, typer.Option(help=f"{_AGENT}a LOTUS-style table.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Work out a structure from its spectra, and show which atoms give which peaks."""
    from nmrbench import elucidation
    from nmrbench.elucidation.presenting import Solution, write_page

    if not model and (context or memory or organisms):
        raise InputError("--context, --memory and --organisms are read by the agent, so they need --model.")
    is_file = source is not None and not (h or c) and Path(source).suffix != ""
    if not is_file and not (h or c):
        raise InputError("Give the peaks with --h, --c or both, or give a file of spectra.")
    check_not_an_input(page, source, library, organisms)
    compounds = _read_library(library) if library else elucidation.Library.default()
    solver: Callable[[Evidence], list[Candidate]] = partial(_search, compounds, effort, seed, top)
    if model:
        from nmrbench.agents.standalone import elucidate

        def solver(evidence: Evidence) -> list["Candidate"]:
            result = elucidate(
                evidence,
                model,
                context=context,
                memory=memory,
                organisms=organisms,
                library=compounds,
                effort=effort,
                seed=seed,
            )
            if not result.accepted:
                typer.echo("The model accepted no structure, so these are the engine's best.", err=True)
            return result.candidates[:top]

    if source and is_file:
        from nmrbench.problems.unknowns import read_unknowns

        unknowns = read_unknowns(Path(source), relative_integrals=relative_integrals, solvent=solvent)
        solutions = _solve_each(
            [(each.id, each.evidence) for each in unknowns], solver, in_parallel=not model
        )
    else:
        evidence = _spectra.evidence_from(source, h, c, relative_integrals, solvent)
        solutions = [Solution(source or "Unknown formula", evidence, solver(evidence))]
    if page:
        write_page(solutions, page)
    if as_json:
        records = [
            {"id": each.title, "error": each.error, "candidates": list(map(asdict, each.candidates))}
            for each in solutions
        ]
        print_json(records if is_file else records[0]["candidates"])
    elif is_file:
        rows = [
            (each.title, *_cells(each.candidates[0])) if each.candidates else (each.title, each.error)
            for each in solutions
        ]
        print_table(("id", "smiles", "confidence", "cost"), rows)
    else:
        _print_one(solutions[0].candidates)


def _read_library(path: Path) -> "Library":
    from nmrbench.elucidation import Library

    with Console(stderr=True).status("Reading the library") as status:
        return Library.from_file(path, lambda done: status.update(f"Indexed {done:,} compounds"))


def _search(library: "Library", effort: float, seed: int, top: int, evidence: Evidence) -> list["Candidate"]:
    from nmrbench.elucidation import solve

    return solve(evidence.formula, **evidence.spectra, effort=effort, seed=seed, top=top, library=library)


def _solve_each(
    unknowns: list[tuple[str, Evidence]], solver: "Callable[[Evidence], list[Candidate]]", in_parallel: bool
) -> list["Solution"]:
    from nmrbench.elucidation import warm_up

    warm_up()
    solutions = (map_in_processes if in_parallel else map)(partial(_solve_row, solver), unknowns)
    return list(with_progress(solutions, "Solving", len(unknowns)))


def _solve_row(solver: "Callable[[Evidence], list[Candidate]]", row: tuple[str, Evidence]) -> "Solution":
    """One compound that the engine does not cover must not cost the others' results."""
    from nmrbench.elucidation.presenting import Solution

    try:
        candidates = solver(row[1])
    except InputError as error:
        return Solution(*row, [], error=str(error))
    return Solution(*row, candidates, error=None if candidates else "No structure was found.")


def _cells(candidate: "Candidate") -> tuple[str, str, str]:
    return candidate.smiles, f"{candidate.confidence:.2f}", f"{candidate.cost:.1f}"


def _print_one(candidates: list["Candidate"]) -> None:
    if not candidates:
        raise InputError("No structure was found. Check the formula, or raise --effort.")
    print_table(
        ("rank", "smiles", "confidence", "cost"),
        [(rank, *_cells(each)) for rank, each in enumerate(candidates, 1)],
    )
    _spectra.print_assignments(candidates[0].verification)
    if candidates[0].confidence < 0.5:
        print("\nThe engine does not know: even its best structure is more likely wrong than right.")
