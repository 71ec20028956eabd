"""Simulated 1H and 13C peak lists: predicted shifts with noise, equivalence, multiplets and overlap."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from rdkit import Chem

from nmrbench.chem import Peak, to_mol
from nmrbench.chem.symmetry import symmetry_classes
from nmrbench.elucidation import AtomShift, predict_shifts
from nmrbench.errors import InputError
from nmrbench.problems.generation.couplings import (
    fluorine_carbon_coupling,
    fluorine_proton_coupling,
    proton_coupling,
)
from nmrbench.problems.generation.multiplets import FIELD_MHZ, first_order, merge_overlaps, proton_peak

# As a share of the predictor's own expected error.
_NOISE = 0.7
# Coupled signals closer than this many times J are no longer first order.
_FIRST_ORDER_RATIO = 5
_TERMINAL_ALKENE = Chem.MolFromSmarts("[CH2]=[CX3]")


@dataclass(frozen=True)
class _Site:
    """The like protons on one atom."""

    atom: int
    side: int
    """0, or 1 or 2 where the two protons of a CH2 differ."""
    kind: tuple[int, int]
    """Equal for equivalent sites."""
    protons: int
    shift: float
    exchangeable: bool


def simulate_spectra(smiles: str, seed: int = 0) -> tuple[tuple[Peak, ...], tuple[Peak, ...]]:
    """The 1H and 13C lists of a molecule, as at 400 MHz. They depend only on the SMILES and the seed."""
    simulator = _Simulator(smiles, seed)
    return simulator.protons(), simulator.carbons()


class _Simulator:
    def __init__(self, smiles: str, seed: int) -> None:
        self._mol = to_mol(smiles)
        if any(atom.GetSymbol() == "P" or atom.GetIsotope() for atom in self._mol.GetAtoms()):
            raise InputError("Couplings to phosphorus and isotopic labels are not simulated.")
        self._predicted = predict_shifts(smiles)
        self._classes = symmetry_classes(self._mol)
        self._seed = f"{seed} {smiles}"
        self._stereocentres = [
            found.centeredOn
            for found in Chem.FindPotentialStereo(self._mol)
            if found.type == Chem.StereoType.Atom_Tetrahedral
        ]

    def protons(self) -> tuple[Peak, ...]:
        sites = [site for shift in self._predicted if shift.nucleus == "1H" for site in self._sites(shift)]
        totals: Counter[tuple[int, int]] = Counter()
        for site in sites:
            totals[site.kind] += site.protons
        distinct = {site.kind: site for site in sites}.values()
        return merge_overlaps(self._proton_peak(site, sites, totals[site.kind]) for site in distinct)

    def carbons(self) -> tuple[Peak, ...]:
        peaks = {}
        distinct = {self._classes[each.atom]: each for each in self._predicted if each.nucleus == "13C"}
        for predicted in distinct.values():
            shift = round(self._noisy(predicted), 1)
            multiplicity, couplings = first_order(self._fluorine(predicted.atom, fluorine_carbon_coupling))
            # Lines that round alike overlap.
            peaks[shift] = Peak(shift, None, None if multiplicity == "s" else multiplicity, couplings)
        return tuple(peaks[shift] for shift in sorted(peaks, reverse=True))

    def _sites(self, predicted: AtomShift) -> list[_Site]:
        atom, shift, kind = predicted.atom, self._noisy(predicted), self._classes[predicted.atom]
        protons = self._mol.GetAtomWithIdx(atom).GetTotalNumHs()
        gap = self._inequivalence(atom) if protons == 2 and not predicted.exchangeable else 0.0
        if not gap:
            return [_Site(atom, 0, (kind, 0), protons, shift, predicted.exchangeable)]
        gap = max(gap, predicted.gap) * self._random("gap", kind).uniform(0.5, 1.5)
        return [_Site(atom, side, (kind, side), 1, shift + gap * (side - 1.5), False) for side in (1, 2)]

    def _inequivalence(self, index: int) -> float:
        """The typical gap in ppm between the two protons of a CH2."""
        atom = self._mol.GetAtomWithIdx(index)
        for end, inner in self._mol.GetSubstructMatches(_TERMINAL_ALKENE):
            if end == index:
                others = [each.GetIdx() for each in self._mol.GetAtomWithIdx(inner).GetNeighbors()]
                alike = len(others) == 3 and len({self._classes[each] for each in others if each != end}) == 1
                return 0.0 if alike else 0.2
        if atom.IsInRing():
            rings = [ring for ring in self._mol.GetRingInfo().AtomRings() if index in ring]
            if any(self._has_two_faces(member) for ring in rings for member in ring):
                return 0.35
        bonds = min((len(self._path(index, centre)) - 1 for centre in self._stereocentres), default=0)
        return {1: 0.2, 2: 0.08}.get(bonds, 0.0)

    def _has_two_faces(self, index: int) -> bool:
        atom = self._mol.GetAtomWithIdx(index)
        return index in self._stereocentres or (atom.GetTotalDegree() == 4 and atom.GetTotalNumHs() == 1)

    def _proton_peak(self, site: _Site, sites: list[_Site], protons: int) -> Peak:
        couplings = [] if site.exchangeable else self._fluorine(site.atom, fluorine_proton_coupling)
        tangled = False
        for other in sites:
            if other.kind == site.kind or site.exchangeable or other.exchangeable:
                continue
            hertz = proton_coupling(self._path(site.atom, other.atom), (site.side, other.side))
            if hertz:
                # Seeded by the pair, so that both partners show the same constant.
                hertz *= self._random("J", sorted([site.kind, other.kind])).uniform(0.96, 1.04)
                couplings += [hertz] * other.protons
                tangled |= abs(site.shift - other.shift) * FIELD_MHZ < _FIRST_ORDER_RATIO * hertz
        atom = self._mol.GetAtomWithIdx(site.atom)
        # Fixed angles in a saturated ring give unequal couplings.
        tangled |= atom.IsInRing() and not atom.GetIsAromatic() and len(couplings) > 3
        return proton_peak(site.shift, protons, couplings, tangled=tangled, broad=site.exchangeable)

    def _fluorine(self, atom: int, coupling: Callable[[list[Chem.Atom]], float]) -> list[float]:
        fluorines = [each.GetIdx() for each in self._mol.GetAtoms() if each.GetAtomicNum() == 9]
        jitter = self._random("F", self._classes[atom]).uniform(0.98, 1.02)
        constants = [coupling(self._path(atom, fluorine)[:-1]) * jitter for fluorine in fluorines]
        return [hertz for hertz in constants if hertz]

    def _noisy(self, predicted: AtomShift) -> float:
        draw = self._random(predicted.nucleus, self._classes[predicted.atom]).gauss()
        return predicted.shift + _NOISE * predicted.sigma * max(-2.0, min(2.0, draw))

    def _path(self, start: int, end: int) -> list[Chem.Atom]:
        indexes = (start,) if start == end else Chem.GetShortestPath(self._mol, start, end)
        return [self._mol.GetAtomWithIdx(index) for index in indexes]

    def _random(self, *purpose: object) -> random.Random:
        return random.Random(f"{self._seed} {purpose}")
