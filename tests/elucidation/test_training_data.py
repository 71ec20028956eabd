"""No benchmark molecule, and no scaffold of the scaffold split, is in what the engine learns from."""

import importlib
from itertools import islice
from pathlib import Path

import pytest
from conftest import skip_or_fail

from nmrbench import problems
from nmrbench.chem import read_smiles, to_mol
from nmrbench.chem.scaffolds import scaffold_of
from nmrbench.elucidation import Library, batches, blocks
from nmrbench.elucidation.graphs import graph_to_smiles
from nmrbench.names import known_compounds
from nmrbench.parallel import process_pool

BENCHMARKS = ("nmr_challenge", "exp450", "molquest", "nmrarena")


@pytest.fixture(scope="module")
def reserved(published_data):
    return {scaffold_of(problem.smiles) for problem in problems.load("scaffold_split")}


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    # Workers started earlier would not find the training scripts.
    process_pool().shutdown()
    corpus = importlib.import_module("corpus")
    if not corpus.TABLES.is_dir():
        skip_or_fail("needs the training tables in the mirror")
    return corpus


def test_the_training_corpus(reserved, corpus):
    analogues = list(islice(importlib.import_module("analogues").analogues(), 2000))
    molecules = corpus.known() + corpus.measured() + analogues
    keys = {
        corpus.skeleton_of(to_mol(problem.smiles)) for name in BENCHMARKS for problem in problems.load(name)
    }
    assert len(molecules) > 200_000
    assert not keys & {molecule.skeleton for molecule in molecules}
    assert not reserved & {molecule.scaffold for molecule in molecules}


def test_the_default_library(reserved):
    """A ring count comes first only to save time."""
    present = [each for each in known_compounds() if "2" in each.smiles or each.smiles.count("1") > 1]
    present = [each for each in present if read_smiles(each.smiles) and scaffold_of(each.smiles) in reserved]
    assert present, "the test would prove nothing"
    library = Library.default()
    for compound in present:
        assert not reserved & set(map(scaffold_of, library.with_formula(compound.formula)))


def test_the_shipped_blocks(reserved):
    """Even as part of a molecule with a larger scaffold, a block must not bring in a reserved one."""
    smiles = (graph_to_smiles(block) for block in batches.graphs_in(blocks.vocabulary()[0]) if len(block) > 4)
    scaffolds = {scaffold_of(each) for each in smiles if each and read_smiles(each)}
    assert len(scaffolds) > 1000
    assert not reserved & scaffolds
