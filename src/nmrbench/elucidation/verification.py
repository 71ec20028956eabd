"""Which atoms explain which peaks, and where a structure and its spectra disagree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nmrbench.chem import Nucleus, Peak, to_mol
from nmrbench.elucidation import model, ranking
from nmrbench.elucidation.graphs import formula_counts, to_graph
from nmrbench.elucidation.kernels.compiled import Hashes, Ints
from nmrbench.elucidation.kernels.features import atom_classes, features_of
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.elucidation.kernels.matching import Match, Spectrum, second_peak_price, signal_costs
from nmrbench.elucidation.kernels.scoring import Target, score_graph
from nmrbench.elucidation.kernels.signals import EXCHANGEABLE, proton_kind
from nmrbench.elucidation.targets import Peaks, Spectra, make_target, may_be_stray

_SHIFT_LIMIT, _PATTERN_LIMIT = 3.5, 2.3
_LEAST_MISS = {"1H": 0.3, "13C": 4.0}
_UNEXPLAINED_COST = 6.0
# Published lists and the predictor both slip now and then, so a true structure may have a few faults.
_FAULTY_SHARE = 0.3


@dataclass(frozen=True)
class PeakMatch:
    nucleus: Nucleus
    peak: Peak
    atoms: tuple[int, ...]
    """Indexes of `Chem.MolFromSmiles(smiles)`. For 1H, the atoms that bear the protons."""
    predicted: float | None
    residual: float | None
    """Observed minus predicted, in ppm. Zero where the prediction lies inside a multiplet."""
    cost: float
    problem: str | None
    """In words, where the peak speaks against the structure."""


@dataclass(frozen=True)
class MissingSignal:
    """A signal that the structure should give and that no peak is left for."""

    nucleus: Nucleus
    atoms: tuple[int, ...]
    predicted: float


@dataclass(frozen=True)
class Verification:
    smiles: str
    cost: float
    """Lower is better. A difference of 1 between two structures is about e to 1 in odds."""
    misfit: float
    """How badly the spectra fit, for each peak and whatever the structure's rarity."""
    accepted: bool
    """Whether the fit is as good as true structures give. An isomer may still fit better: see `review`."""
    matches: tuple[PeakMatch, ...]
    missing: tuple[MissingSignal, ...]

    @property
    def unexplained(self) -> tuple[PeakMatch, ...]:
        return tuple(match for match in self.matches if not match.atoms)

    @property
    def unused_atoms(self) -> tuple[int, ...]:
        return tuple(sorted({atom for signal in self.missing for atom in signal.atoms}))

    @property
    def suspect_atoms(self) -> tuple[int, ...]:
        """Where the structure is most likely wrong."""
        doubted = {atom for match in self.matches if match.problem for atom in match.atoms}
        return tuple(sorted(doubted.union(self.unused_atoms)))


def verify(
    smiles: str,
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
) -> Verification:
    """Assign the peaks to a structure's atoms and judge the fit."""
    return verification_of(smiles, Spectra.read(h, c, relative_integrals, solvent))


def verification_of(smiles: str, spectra: Spectra) -> Verification:
    assigned = assign(smiles, spectra)
    terms = ranking.terms_of([assigned.graph], assigned.target, spectra)[0]
    misfit = ranking.misfit(terms, spectra)
    faults = sum(match.problem is not None for match in assigned.matches) + len(assigned.missing)
    return Verification(
        smiles=smiles,
        cost=round(float(ranking.costs(terms)), 3),
        misfit=round(misfit, 3),
        accepted=misfit <= model.calibration().misfit_limit
        and faults <= _FAULTY_SHARE * len(assigned.matches),
        matches=assigned.matches,
        missing=assigned.missing,
    )


class Assignment(NamedTuple):
    graph: Graph
    target: Target
    matches: tuple[PeakMatch, ...]
    missing: tuple[MissingSignal, ...]


def assign(smiles: str, spectra: Spectra) -> Assignment:
    graph = to_graph(to_mol(smiles))
    target = make_target(spectra, formula_counts(graph), "accurate")
    scored, classes = score_graph(target, graph), atom_classes(graph, features_of(graph))
    readers = (
        _Reader("1H", spectra.h, target.protons, scored.protons, classes),
        _Reader("13C", spectra.c, target.carbons, scored.carbons, classes),
    )
    matches = tuple(match for reader in readers for match in reader.matches())
    return Assignment(
        graph, target, matches, tuple(signal for reader in readers for signal in reader.missing())
    )


class _Reader:
    """One nucleus' assignment, put into peaks, atoms and words."""

    def __init__(
        self, nucleus: Nucleus, peaks: tuple[Peak, ...], spectrum: Spectrum, match: Match, classes: Hashes
    ) -> None:
        self._nucleus, self._peaks, self._spectrum, self._classes = nucleus, peaks, spectrum, classes
        self._signals, self._flow = match.signals, match.flow.copy()
        self._costs = signal_costs(match.signals, spectrum)[:, :-1] / spectrum.weight[:-1]
        if nucleus == "13C" and len(self._flow) and peaks:
            self._add_shared_and_second_peaks()

    def _add_shared_and_second_peaks(self) -> None:
        """The transport gives a carbon one peak of its own. The score also allows these, at a price."""
        for row in np.flatnonzero(self._flow[:, -1]):
            nearest = int(self._costs[row].argmin())
            if self._costs[row, nearest] < _SHIFT_LIMIT:
                self._flow[row, nearest], self._flow[row, -1] = 1, 0
        for column in np.flatnonzero(self._flow[:, :-1].sum(0) == 0):
            prices = [second_peak_price(self._signals, self._spectrum, row) for row in range(len(self._flow))]
            totals = self._costs[:, column] + prices
            if totals.min() < self._spectrum.extra[column]:
                self._flow[totals.argmin(), column] = 1

    def _atoms(self, rows: Ints) -> tuple[int, ...]:
        wanted = set(self._classes[self._signals.atom[rows]].tolist())
        return tuple(atom for atom, label in enumerate(self._classes.tolist()) if label in wanted)

    def missing(self) -> Iterator[MissingSignal]:
        for row in np.flatnonzero(self._flow[:, -1]):
            if self._nucleus == "13C" or proton_kind(self._signals.environment[row]) != EXCHANGEABLE:
                yield MissingSignal(
                    self._nucleus, self._atoms(np.array([row])), round(float(self._signals.shift[row]), 2)
                )

    def matches(self) -> Iterator[PeakMatch]:
        for column, peak in enumerate(self._peaks):
            rows = np.flatnonzero(self._flow[:, column])
            if len(rows):
                yield self._explained(column, rows)
            elif may_be_stray(peak, self._nucleus):
                yield PeakMatch(self._nucleus, peak, (), None, None, 1.0, None)
            else:
                yield PeakMatch(self._nucleus, peak, (), None, None, _UNEXPLAINED_COST, "no atom explains it")

    def _explained(self, column: int, rows: Ints) -> PeakMatch:
        """Of several signals under one peak, the one that fits worst is reported."""
        spectrum, peak = self._spectrum, self._peaks[column]
        worst = rows[self._costs[rows, column].argmax()]
        cost, predicted = float(self._costs[worst, column]), float(self._signals.shift[worst])
        residual = min(max(predicted, float(spectrum.low[column])), float(spectrum.high[column])) - predicted
        pattern = float(spectrum.patterns[self._signals.environment[worst], column])
        placed, reported = int(self._flow[:, column].sum()), int(spectrum.capacity[column])
        problem = None
        if cost - pattern > _SHIFT_LIMIT and abs(residual) > _LEAST_MISS[self._nucleus]:
            problem = f"predicted at {predicted:.{2 if self._nucleus == '1H' else 1}f} ppm"
        elif placed < reported and spectrum.extra[column] > 1:
            problem, cost = f"only {placed} of its {reported} protons fit", max(cost, _SHIFT_LIMIT)
        elif pattern > _PATTERN_LIMIT:
            problem = "its splitting does not fit the atom's neighbours"
        return PeakMatch(
            self._nucleus,
            peak,
            self._atoms(rows),
            round(predicted, 2),
            round(residual, 2),
            round(cost, 2),
            problem,
        )
