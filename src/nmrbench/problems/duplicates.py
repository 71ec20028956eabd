"""Finding the same compound under different SMILES, without an InChI for every molecule."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from rdkit import Chem

from nmrbench.chem import constitution_key, formula_of, to_mol, to_smiles
from nmrbench.chem.scaffolds import main_component
from nmrbench.parallel import map_in_processes
from nmrbench.problems.model import Problem

Result = TypeVar("Result")

_BATCH = 5000
_HYDROGEN_AND_CHARGE = re.compile(r"H(?![a-z])\d*|[+-]\d*")


def compounds(problems: Sequence[Problem]) -> list[str]:
    """A text for each problem, equal for stereoisomers, InChI's tautomers, and a salt and its parent.

    Each test is dearer than the one before, and is put only to molecules that those before could not part.
    """
    parents: dict[str, str] = {}
    atoms: dict[str, str] = {}
    for problem in problems:
        parent, formula = problem.smiles, problem.formula
        if "." in parent:
            mol = main_component(to_mol(parent))
            parent, formula = to_smiles(mol), formula_of(mol)
        parents[problem.smiles] = parent
        atoms[parent] = _HYDROGEN_AND_CHARGE.sub("", formula)
    same_atoms = _not_alone(atoms.items())
    skeletons = zip(same_atoms, _in_batches(_skeletons, same_atoms), strict=True)
    same_skeleton = _not_alone((smiles, (atoms[smiles], skeleton)) for smiles, skeleton in skeletons)
    keys = dict(zip(same_skeleton, _in_batches(_connectivities, same_skeleton), strict=True))
    return [keys.get(parent := parents[problem.smiles], parent) for problem in problems]


def _not_alone(labelled: Iterable[tuple[str, Hashable]]) -> list[str]:
    groups = defaultdict(list)
    for smiles, label in labelled:
        groups[label].append(smiles)
    return [smiles for group in groups.values() if len(group) > 1 for smiles in group]


def _in_batches(function: Callable[[list[str]], list[Result]], items: list[str]) -> list[Result]:
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    return [result for batch in map_in_processes(function, batches) for result in batch]


def _skeletons(smiles: list[str]) -> list[tuple[int, int]]:
    """Numbers that depend on elements and distances, but not on bond orders, hydrogens or charges."""
    found = []
    for text in smiles:
        # With weights, the diagonal is 6 over the atomic number.
        distances = Chem.GetDistanceMatrix(Chem.MolFromSmiles(text, sanitize=False), useAtomWts=True)
        elements = np.rint(6 / distances.diagonal()).astype(np.int64)
        weights = np.where(elements == 1, 0, elements)
        np.fill_diagonal(distances, 0)
        reach = distances.astype(np.int64) @ weights
        found.append((int(reach @ weights), int((reach * reach) @ weights)))
    return found


def _connectivities(smiles: list[str]) -> list[str]:
    # The first block of an InChIKey leaves out protonation and isotopes.
    return [constitution_key(text).partition("-")[0] for text in smiles]
