"""The molecules that the engine may learn from, and those that it must never see."""

import os
import pickle
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from rdkit import Chem

from nmrbench import problems
from nmrbench.chem import read_smiles
from nmrbench.chem.scaffolds import scaffold_of
from nmrbench.downloads import DEFAULT_MIRROR
from nmrbench.elucidation.graphs import to_graph
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.errors import InputError
from nmrbench.files import atomic_path
from nmrbench.parallel import map_in_processes

TABLES = Path(os.environ.get("NMRBENCH_MIRROR", DEFAULT_MIRROR)) / "training"
WORK = Path(__file__).with_name("work")
WORK.mkdir(exist_ok=True)
LITERATURE_SETS = ("exp450", "molquest", "nmrarena")
MAX_HEAVY_ATOMS = 70


@dataclass(frozen=True)
class Molecule:
    smiles: str
    skeleton: str
    scaffold: str
    graph: Graph
    source: str
    held_out: str = ""
    """Why it is kept out of training: "random", "scaffold" or "small". Empty if it is not."""


def skeleton_of(mol: Chem.Mol) -> str:
    """The first block of the largest component's InChIKey, which stereoisomers, tautomers and ions share."""
    largest = max(Chem.GetMolFrags(mol, asMols=True), key=lambda part: part.GetNumAtoms())
    return Chem.MolToInchiKey(largest)[:14]


def _one_in(count: int, text: str) -> bool:
    return zlib.crc32(text.encode()) % count == 0


def read(smiles: str, source: str) -> Molecule | None:
    mol = read_smiles(smiles)
    if mol is None or "." in smiles or "*" in smiles or not 2 <= mol.GetNumAtoms() <= MAX_HEAVY_ATOMS:
        return None
    try:
        graph = to_graph(mol)
    except InputError:
        return None
    skeleton, scaffold = skeleton_of(mol), scaffold_of(mol)
    held_out = ""
    if source == "nmrshiftdb2":
        if scaffold and _one_in(40, scaffold) and len(scaffold) > 12:
            held_out = "scaffold"
        elif _one_in(25, skeleton):
            held_out = "random"
        elif len(graph) <= 14 and _one_in(25, skeleton[::-1]):
            held_out = "small"
    return Molecule(smiles, skeleton, scaffold, graph, source, held_out)


def _read_rows(rows: list[tuple[str, str]]) -> list[Molecule]:
    return [molecule for row in rows if (molecule := read(*row))]


def _read_table(name: str, source: str | None = None) -> list[Molecule]:
    saved = WORK / f"{name}.pickle"
    if not saved.exists():
        table = pd.read_parquet(TABLES / f"{name}.parquet").drop_duplicates("smiles")
        sources = [source] * len(table) if source else table["source"]
        rows = list(zip(table["smiles"], sources, strict=True))
        parts = map_in_processes(
            _read_rows, [rows[start : start + 2000] for start in range(0, len(rows), 2000)]
        )
        with atomic_path(saved) as scratch:
            scratch.write_bytes(pickle.dumps([molecule for part in parts for molecule in part]))
    return pickle.loads(saved.read_bytes())


@cache
def _reserved_skeletons() -> frozenset[str]:
    sets = ("nmr_challenge", *LITERATURE_SETS, "tuning")
    return frozenset(
        skeleton_of(read_smiles(problem.smiles)) for name in sets for problem in problems.load(name)
    )


@cache
def measured() -> list[Molecule]:
    """nmrshiftdb2 without any benchmark or tuning molecule."""
    molecules = _read_table("nmrshiftdb2_assigned", "nmrshiftdb2")
    return [molecule for molecule in molecules if molecule.skeleton not in _reserved_skeletons()]


@cache
def reserved_scaffolds() -> set[str]:
    """The literature sets' scaffolds that nmrshiftdb2 lacks, which include all of the scaffold split's."""
    scaffolds = {scaffold_of(problem.smiles) for name in LITERATURE_SETS for problem in problems.load(name)}
    return scaffolds - {molecule.scaffold for molecule in measured()}


@cache
def _unseen_skeletons() -> frozenset[str]:
    return _reserved_skeletons() | {molecule.skeleton for molecule in measured() if molecule.held_out}


def may_learn(molecule: Molecule) -> bool:
    return molecule.skeleton not in _unseen_skeletons() and molecule.scaffold not in reserved_scaffolds()


@cache
def known() -> list[Molecule]:
    """Every structure that may be learned from, once each, with or without spectra."""
    molecules = _read_table("candidates_core") + measured()
    return list({molecule.skeleton: molecule for molecule in molecules if may_learn(molecule)}.values())
