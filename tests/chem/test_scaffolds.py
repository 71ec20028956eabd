import pytest

from nmrbench.chem import scaffold_of


@pytest.mark.parametrize(
    ("smiles", "scaffold"),
    [
        ("CCCCCCO", ""),
        ("Cc1ccc(Cl)cc1", "c1ccccc1"),
        ("CN1CCC(=O)CC1", "O=C1CCNCC1"),
        ("Cn1cccc1", "c1cc[nH]c1"),
        ("Clc1ccccc1/C=C\\c1ccncc1", "C(=Cc1ccncc1)c1ccccc1"),
        ("C[C@H]1CC[C@H]2CCCC[C@@H]2C1", "C1CCC2CCCCC2C1"),
        ("CCCCC[NH+]1CCCCC1.[O-]S(=O)(=O)c1ccccc1", "C1CC[NH2+]CC1"),
    ],
)
def test_scaffolds(smiles, scaffold):
    assert scaffold_of(smiles) == scaffold
