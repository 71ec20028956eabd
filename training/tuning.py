"""What the engine is tuned on: the literature tuning set, and small molecules left out of training."""

from collections import Counter

import corpus
import numpy as np
import pandas as pd

from nmrbench import problems
from nmrbench.chem import Peak, formula_of
from nmrbench.elucidation.kernels.features import atom_classes, features_of
from nmrbench.elucidation.kernels.graph import ELEMENT, HYDROGENS, C
from nmrbench.problems import Difficulty, Problem


def literature() -> list[Problem]:
    """Flagged problems stay in, as they do in the benchmarks. The order mixes the papers."""
    chosen = [problem for problem in problems.load("tuning") if "." not in problem.smiles]
    return [chosen[index] for index in np.random.default_rng(0).permutation(len(chosen))]


def small() -> list[Problem]:
    """nmrshiftdb2 molecules with both spectra in full. Integrals follow from the assignments."""
    held_out = {each.smiles: each for each in corpus.measured() if each.held_out and len(each.graph) <= 15}
    rows = pd.read_parquet(corpus.TABLES / "nmrshiftdb2_assigned.parquet")
    made = []
    for smiles, shifts in rows[rows["smiles"].isin(held_out)].groupby("smiles"):
        graph = held_out[smiles].graph
        carbons, protons = (_first_spectrum(shifts, nucleus) for nucleus in ("13C", "1H"))
        is_carbon = graph[:, ELEMENT] == C
        complete = set(np.flatnonzero(is_carbon & (graph[:, HYDROGENS] > 0))) <= set(protons["atom_index"])
        distinct_carbons = len(set(atom_classes(graph, features_of(graph))[is_carbon]))
        if (
            shifts["suspect"].any()
            or not len(protons)
            or not complete
            or carbons["shift"].nunique() < distinct_carbons
        ):
            continue
        integrals = Counter()
        for atom, values in protons.groupby("atom_index")["shift"]:
            for value in values:
                integrals[value] += int(graph[atom, HYDROGENS]) / len(values)
        h = tuple(Peak(shift, count) for shift, count in integrals.items())
        c = tuple(Peak(shift) for shift in carbons["shift"].unique().tolist())
        made.append(Problem(smiles, smiles, formula_of(smiles), Difficulty.EASY, h, c))
    return made


def _first_spectrum(shifts: pd.DataFrame, nucleus: str) -> pd.DataFrame:
    spectra = shifts[shifts["nucleus"] == nucleus].groupby(["source_id", "spectrum_no"])
    return next((spectrum for _, spectrum in spectra), shifts[:0])
