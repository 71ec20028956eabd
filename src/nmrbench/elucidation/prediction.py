"""Predicted 1H and 13C shifts."""

from dataclasses import dataclass

from rdkit import Chem

from nmrbench.chem import Nucleus, to_mol
from nmrbench.chem.peak_text import find_solvent
from nmrbench.elucidation import model
from nmrbench.elucidation.graphs import to_graph
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import ELEMENT, HYDROGENS, C
from nmrbench.elucidation.kernels.network import predict


@dataclass(frozen=True)
class AtomShift:
    nucleus: Nucleus
    atom: int
    """The index of the carbon, or of the atom that bears the protons."""
    shift: float
    sigma: float
    """The measured shift lies within this of the prediction 68% of the time."""
    protons: int
    """The hydrogens on the atom."""
    exchangeable: bool = False
    gap: float = 0.0
    """How far apart a CH2's two protons are expected to lie, around `shift`."""


def predict_shifts(structure: str | Chem.Mol, solvent: str | None = None) -> list[AtomShift]:
    """One 13C shift for each carbon, then one 1H shift for each atom that bears hydrogen."""
    graph = to_graph(to_mol(structure))
    rows = predict(model.network("accurate", find_solvent(solvent or "")), graph, features_of(graph)).tolist()
    calibration, carbons, protons = model.calibration(), [], []
    for atom, (c_shift, c_scale, h_shift, h_scale, half_gap) in enumerate(rows):
        on_carbon, hydrogens = bool(graph[atom, ELEMENT] == C), int(graph[atom, HYDROGENS])
        if on_carbon:
            sigma = round(c_scale * calibration.carbon_sigma, 2)
            carbons.append(AtomShift("13C", atom, round(c_shift, 2), sigma, hydrogens))
        if hydrogens:
            sigma, gap = (
                round(h_scale * calibration.proton_sigma, 3),
                round(2 * half_gap * (hydrogens == 2), 2),
            )
            protons.append(AtomShift("1H", atom, round(h_shift, 3), sigma, hydrogens, not on_carbon, gap))
    return carbons + protons
