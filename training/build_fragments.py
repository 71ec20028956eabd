"""Count the atom environments and building blocks of known molecules. Only the counts are shipped."""

from collections import Counter
from collections.abc import Iterator

import corpus
import numba
import numpy as np

from nmrbench.chem import read_smiles
from nmrbench.chem.scaffolds import scaffold_of
from nmrbench.elucidation.graphs import graph_to_smiles
from nmrbench.elucidation.kernels.cuts import cuttable_bonds, piece_around
from nmrbench.elucidation.kernels.features import atom_classes, features_of, identity
from nmrbench.elucidation.kernels.graph import CHARGE, DEGREE, HYDROGENS, OPEN, Graph
from nmrbench.elucidation.kernels.prior import environments, short_key
from nmrbench.elucidation.kernels.sites import subgraph
from nmrbench.elucidation.library import scaffold_code
from nmrbench.elucidation.model import WEIGHTS

MAX_BLOCK_ATOMS, MAX_SUBSTITUENT_ATOMS = 32, 13
# The least weight of molecules that a block needs. No ring is shipped for one molecule's sake.
BARE, DECORATED, SUBSTITUENT = 1.05, 4.0, 6.0


def weight_of(molecule: corpus.Molecule) -> float:
    """Natural products come in large families, and would drown the synthetic compounds."""
    return 0.3 if molecule.source == "npclassifier" else 1.0


@numba.njit
def _keys(graph: Graph) -> np.ndarray:
    labels, terms = environments(graph, features_of(graph))
    return np.array([short_key(labels[index], terms[index]) for index in range(len(labels))])


def count_environments() -> None:
    each = [_keys(molecule.graph) for molecule in corpus.known()]
    weights = np.repeat([weight_of(molecule) for molecule in corpus.known()], [len(keys) for keys in each])
    keys, inverse = np.unique(np.concatenate(each), return_inverse=True)
    occurrences = np.bincount(inverse, weights)
    kept = occurrences >= 0.9
    steps = np.diff(keys[kept], prepend=0).astype(np.uint32)
    rounded = occurrences[kept].round().astype(np.uint32)
    np.savez_compressed(WEIGHTS / "environments.npz", key_steps=steps, occurrences=rounded)
    print(f"{kept.sum()} environments of {len(each)} molecules")


@numba.njit
def _blocks(graph: Graph) -> Iterator[tuple[int, Graph, float]]:
    """Bare rings and chain atoms, the same with their terminal atoms, and whole substituents."""
    bonds = cuttable_bonds(graph)
    inner = bonds[(graph[bonds[:, 0], DEGREE] > 1) & (graph[bonds[:, 1], DEGREE] > 1)]
    pieces = [(np.zeros(len(graph), np.bool_), 0.0)][:0]
    for cuts, least in ((bonds, BARE), (inner, DECORATED)):
        covered = np.zeros(len(graph), np.bool_)
        for atom in range(len(graph)):
            if not covered[atom]:
                pieces.append((piece_around(graph, atom, cuts), least))
                covered |= pieces[-1][0]
    for cut in range(len(bonds)):
        for end in bonds[cut]:
            side = piece_around(graph, end, bonds[cut : cut + 1])
            if side.sum() <= MAX_SUBSTITUENT_ATOMS:
                pieces.append((side, SUBSTITUENT))
    for atoms, least in pieces:
        block = subgraph(graph, atoms)
        if len(block) <= MAX_BLOCK_ATOMS and 0 < block[:, OPEN].sum() <= 8 and block[:, CHARGE].sum() == 0:
            yield identity(atom_classes(block, features_of(block))), block, least


def _scaffold(block: Graph) -> str:
    mol = read_smiles(graph_to_smiles(block) or "")
    return scaffold_of(mol) if mol else ""


def _favour_each_ring_system(weights: Counter[int], graphs: dict[int, Graph], bare: list[int]) -> None:
    """Its commonest patterns stand for all, since the search breeds the others from one that fits."""
    systems: dict[int, list[int]] = {}
    for key in bare:
        closed = graphs[key].copy()
        closed[:, HYDROGENS] += closed[:, OPEN]
        closed[:, OPEN:DEGREE] = 0
        systems.setdefault(identity(atom_classes(closed, features_of(closed))), []).append(key)
    for patterns in systems.values():
        if (total := sum(weights[key] for key in patterns)) >= BARE:
            for key, share in zip(patterns, (2, 0.5, 0.25), strict=False):
                weights[key] = max(weights[key], share * total)


def count_blocks() -> None:
    weights, graphs, needed = Counter(), {}, {}
    for molecule in corpus.known():
        found = set()
        for key, block, least in _blocks(molecule.graph):
            found.add(key)
            graphs.setdefault(key, block)
            needed[key] = min(needed.get(key, least), least)
        for key in found:
            weights[key] += weight_of(molecule)
    _favour_each_ring_system(
        weights, graphs, [key for key, _ in weights.most_common() if needed[key] == BARE]
    )
    reserved = corpus.reserved_scaffolds()
    kept = [key for key, weight in weights.most_common() if weight >= needed[key]]
    kept = [key for key in kept if _scaffold(graphs[key]) not in reserved]
    np.savez_compressed(
        WEIGHTS / "blocks.npz",
        atoms=np.concatenate([graphs[key] for key in kept]).astype(np.int8).T.copy(),
        sizes=np.array([len(graphs[key]) for key in kept], np.uint8),
    )
    print(f"{len(kept)} blocks", Counter(needed[key] for key in kept))


if __name__ == "__main__":
    np.save(
        WEIGHTS / "reserved_scaffolds.npy",
        np.array(sorted(map(scaffold_code, corpus.reserved_scaffolds())), np.uint32),
    )
    count_environments()
    count_blocks()
