"""Improving a structure that nearly fits."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nmrbench.chem.identity import constitution_key
from nmrbench.elucidation import batches
from nmrbench.elucidation.archive import Archive
from nmrbench.elucidation.candidates import Candidate, Proposal, best_candidates
from nmrbench.elucidation.graphs import formula_counts
from nmrbench.elucidation.kernels.compiled import Flags
from nmrbench.elucidation.search import rebuild
from nmrbench.elucidation.solving import best_found, budget_for, given
from nmrbench.elucidation.targets import Peaks, Spectra, make_target
from nmrbench.elucidation.verification import Verification
from nmrbench.errors import InputError

# How much better an isomer must fit before it overrules a chemist's proposal.
REVISION_MARGIN = 2.5


@dataclass(frozen=True)
class Review:
    proposal: Candidate
    revision: Candidate | None
    """An isomer that fits clearly better."""

    @property
    def verification(self) -> Verification:
        return self.proposal.verification

    @property
    def accepted(self) -> bool:
        return self.verification.accepted and self.revision is None


def edit(
    smiles: str,
    atoms: Iterable[int] = (),
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
    top: int = 10,
) -> list[Candidate]:
    """The best of a structure and the isomers one edit away. With `atoms`, only edits that touch them."""
    spectra, parent = Spectra.read(h, c, relative_integrals, solvent), given(smiles)
    archive = _archive_with(parent, spectra, 1.0, 0)
    archive.edit(archive.found[0], _region(parent, atoms))
    return best_candidates([parent, *best_found(archive)], spectra, top)


def optimise(
    smiles: str,
    atoms: Iterable[int] = (),
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
    effort: float = 1.0,
    seed: int = 0,
    top: int = 10,
) -> list[Candidate]:
    """Rebuild the region around `atoms` from fragments, starting from the parts of the structure outside it.

    With no atoms, any part may change.
    """
    spectra = Spectra.read(h, c, relative_integrals, solvent)
    return best_candidates(_rebuilt(given(smiles), atoms, spectra, effort, seed), spectra, top)


def review(
    smiles: str,
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
    effort: float = 1.0,
) -> Review:
    """Verify a proposed structure, and look for an isomer that fits clearly better."""
    spectra = Spectra.read(h, c, relative_integrals, solvent)
    checked = best_candidates([given(smiles)], spectra, 1)[0]
    if "." in smiles:
        return Review(checked, None)
    best = best_candidates(_rebuilt(given(smiles), (), spectra, effort, 0), spectra, 1)[0]
    better = best.cost < checked.cost - REVISION_MARGIN and constitution_key(best.smiles) != constitution_key(
        smiles
    )
    return Review(checked, best if better else None)


def _rebuilt(
    parent: Proposal, atoms: Iterable[int], spectra: Spectra, effort: float, seed: int
) -> list[Proposal]:
    archive = _archive_with(parent, spectra, effort * 2 / 3, seed)
    rebuild(archive, _region(parent, atoms))
    return [parent, *best_found(archive)]


def _archive_with(parent: Proposal, spectra: Spectra, effort: float, seed: int) -> Archive:
    atoms = len(parent.graph)
    archive = Archive(
        make_target(spectra, formula_counts(parent.graph), "fast"), budget_for(atoms, effort), seed, atoms
    )
    archive.add(batches.batch_of([parent.graph]), "given")
    return archive


def _region(parent: Proposal, atoms: Iterable[int]) -> Flags | None:
    named = list(atoms)
    if strangers := [atom for atom in named if not 0 <= atom < len(parent.graph)]:
        raise InputError(
            f"{parent.smiles} has atoms 0 to {len(parent.graph) - 1}, and no atom {strangers[0]}."
        )
    return np.isin(np.arange(len(parent.graph)), named) if named else None
