"""Searching where no formula is given: the spectra only bound the size, and each element has a price."""

from collections import Counter
from collections.abc import Sequence

from nmrbench.elucidation import patterns
from nmrbench.elucidation.integrals import readings_without_formula
from nmrbench.elucidation.kernels.matching import MATCH_TERMS, UNEXPLAINED
from nmrbench.elucidation.kernels.scoring import HETEROATOMS, Target
from nmrbench.elucidation.targets import Spectra, make_target

_MOST_ATOMS = 60
_LIMITS = {"N": 7, "O": 12, "S": 3, "Se": 1, "P": 1, "B": 1, "Si": 2, "F": 9, "Cl": 4, "Br": 3, "I": 2}
# Protons alone say so little of atoms that bear none that a wide choice only fills the beam with them.
_LIMITS_FROM_PROTONS = {"N": 3, "O": 5, "S": 1, "Si": 1, "F": 3, "Cl": 4, "Br": 3, "I": 2}
_UNSEEN_PROTONS, _UNSEEN_FROM_PROTONS = 3, 1
_HETEROATOM_CREDIT = 2.5
# With no formula to fill, only the reward for explaining peaks makes pieces grow.
_EAGERNESS, _EAGERNESS_FROM_PROTONS = 1.8, 3.0


def open_targets(spectra: Spectra) -> list[tuple[Target, int]]:
    """For each likely reading of the integrals, a target with upper limits and the most atoms to try."""
    return [
        _open_target(spectra, protons)
        for protons in readings_without_formula(spectra.h, spectra.relative_integrals)
    ]


def likely_size(spectra: Spectra) -> int:
    """In heavy atoms, to set the budget by."""
    return 3 * len(spectra.c) // 2 + 2 if spectra.c else len(spectra.h) + 5


def _open_target(spectra: Spectra, protons: Sequence[int | None]) -> tuple[Target, int]:
    seen = sum(count or 2 for count in protons)
    if not spectra.c:
        atoms = min(seen + 6, seen // 2 + 10, _MOST_ATOMS)
        limits = Counter(_LIMITS_FROM_PROTONS | {"C": atoms, "H": seen + _UNSEEN_FROM_PROTONS})
        return _priced(make_target(spectra, limits, "fast", protons), 0, _EAGERNESS_FROM_PROTONS), atoms
    carbons = len(spectra.c) + max(len(spectra.c) // 2, min(seen // 2, len(spectra.c)), 5)
    limits = Counter(_LIMITS | {"C": carbons, "H": seen + _UNSEEN_PROTONS if spectra.h else 2 * carbons + 4})
    if not patterns.reports_carbon_splitting(spectra.c):
        # Chemists report the splitting, and without it every stray peak could be blamed on fluorine.
        limits["F"] = limits["P"] = 0
    target = _priced(make_target(spectra, limits, "fast", protons), _HETEROATOM_CREDIT, _EAGERNESS)
    return target, int(min(1.3 * carbons + 3, _MOST_ATOMS))


def _priced(target: Target, heteroatom_credit: float, eagerness: float) -> Target:
    weights = target.weights.copy()
    weights[HETEROATOMS] = -heteroatom_credit
    weights[[UNEXPLAINED, MATCH_TERMS + UNEXPLAINED]] = 1
    return target._replace(
        exact=False,
        weights=weights,
        carbons=target.carbons._replace(gain=target.carbons.gain * eagerness),
        protons=target.protons._replace(gain=target.protons.gain * eagerness),
    )
