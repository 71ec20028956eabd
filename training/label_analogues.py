"""Have CSP5 predict the shifts of analogues. Finished parts are kept, so a stopped run goes on."""

import argparse
import pickle
from itertools import islice
from pathlib import Path

import corpus
import numpy as np
import teacher
from analogues import analogues
from rdkit import Chem, rdBase

from nmrbench.elucidation.graphs import to_graph
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.files import atomic_path
from nmrbench.parallel import process_pool

FOLDER = corpus.WORK / "taught"
_PART, _BATCH = 1000, 3


def _by_heavy_atom(mol: Chem.Mol, carbons: np.ndarray, protons: np.ndarray) -> np.ndarray:
    """By atom and solvent: the 13C shift, the mean 1H shift, and half the spread of the 1H shifts."""
    labels = np.full((mol.GetNumHeavyAtoms(), len(teacher.SOLVENTS), 3), np.nan, np.float32)
    for index in range(len(labels)):
        atom = mol.GetAtomWithIdx(index)
        if atom.GetAtomicNum() == 6:
            labels[index, :, 0] = carbons[index]
        if attached := [other.GetIdx() for other in atom.GetNeighbors() if other.GetAtomicNum() == 1]:
            labels[index, :, 1] = protons[attached].mean(0)
            labels[index, :, 2] = np.ptp(protons[attached], axis=0) / 2
    return labels


def label(structures: list[str], path: Path) -> None:
    rdBase.DisableLog("rdApp.*")
    flat = [Chem.MolFromSmiles(smiles) for smiles in structures]
    pairs = [(mol, shaped) for seed, mol in enumerate(flat) if (shaped := teacher.embedded(mol, seed))]
    labelled = []
    for start in range(0, len(pairs), _BATCH):
        mols, shaped = zip(*pairs[start : start + _BATCH], strict=True)
        ends = np.cumsum([mol.GetNumAtoms() for mol in shaped])
        carbons, protons = (np.split(teacher.shifts(shaped, nucleus), ends) for nucleus in ("13C", "1H"))
        labelled += zip(map(to_graph, mols), map(_by_heavy_atom, shaped, carbons, protons), strict=True)
    with atomic_path(path) as scratch:
        scratch.write_bytes(pickle.dumps(labelled))


def taught() -> list[tuple[Graph, np.ndarray]]:
    """Less the few whose shifts are impossible."""
    labelled = [pair for path in sorted(FOLDER.glob("*.pickle")) for pair in pickle.loads(path.read_bytes())]
    return [
        (graph, labels) for graph, labels in labelled if not (abs(labels - [120, 7, 0]) > [150, 11, 3]).any()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=84, help=f"of {_PART} molecules each")
    molecules, jobs = analogues(), []
    for part in range(parser.parse_args().parts):
        structures = [molecule.smiles for molecule in islice(molecules, _PART)]
        if not (path := FOLDER / f"{part:04}.pickle").exists():
            jobs.append(process_pool().submit(label, structures, path))
    for done, job in enumerate(jobs, 1):
        job.result()
        print(f"{done}/{len(jobs)} parts", flush=True)


if __name__ == "__main__":
    main()
