"""`nmrbench verify`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from nmrbench.chem import formula_of, read_smiles
from nmrbench.cli import _spectra
from nmrbench.cli._console import JsonOption, print_json
from nmrbench.errors import InputError


def command(
    structure: Annotated[str, typer.Argument(help="The proposed structure, as SMILES or a name.")],
    h: _spectra.ProtonOption = None,
    c: _spectra.CarbonOption = None,
    relative_integrals: _spectra.RelativeOption = False,
    solvent: _spectra.SolventOption = None,
    effort: _spectra.EffortOption = 1.0,
    page: _spectra.PageOption = None,
    remember: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Keep it as a confirmed case for `solve --memory`, if it is accepted."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a structure against its spectra, show any mismatch, and offer an isomer that fits better."""
    from nmrbench import elucidation
    from nmrbench.elucidation.presenting import Solution, write_page

    smiles = structure.strip() if read_smiles(structure) else _resolve(structure)
    evidence = _spectra.evidence_from(formula_of(smiles), h, c, relative_integrals, solvent)
    review = elucidation.review(smiles, **evidence.spectra, effort=effort)
    verdict = _verdict(review.verification.accepted, review.revision.smiles if review.revision else None)
    if page:
        shown = [review.proposal, *filter(None, [review.revision])]
        write_page([Solution(structure, evidence, shown, verdict=verdict)], page)
    if remember and review.accepted:
        from nmrbench.elucidation.knowledge import CaseMemory

        CaseMemory(remember).remember(
            smiles, evidence.h, evidence.c, None if structure == smiles else structure
        )
    if as_json:
        revision = review.revision and asdict(review.revision)
        print_json(
            {"accepted": review.accepted, "verification": asdict(review.verification), "revision": revision}
        )
        return
    print(verdict)
    _spectra.print_assignments(review.verification)
    if review.revision:
        print(f"\nThe revision's cost is {review.revision.cost:.1f}, against {review.verification.cost:.1f}.")
        _spectra.print_assignments(review.revision.verification)


def _resolve(name: str) -> str:
    from nmrbench.names import resolve_name

    resolution = resolve_name(name)
    if not resolution.smiles:
        raise InputError(f"The structure {name[:80]!r} is {resolution.status}: {resolution.reason}")
    return resolution.smiles


def _verdict(fits: bool, revision: str | None) -> str:
    if revision:
        return f"Rejected: {revision} fits the spectra better."
    return (
        "Accepted: it fits the spectra, and no close isomer fits clearly better."
        if fits
        else "Rejected: it does not fit the spectra."
    )
