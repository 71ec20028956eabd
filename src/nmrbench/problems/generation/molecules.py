"""The molecules that problems are made from: drawn from known compounds, or read from a user's file."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem

from nmrbench.chem import parse_formula, read_smiles, to_smiles
from nmrbench.errors import InputError
from nmrbench.names import known_compounds, resolve_name
from nmrbench.problems.model import Difficulty

HEAVY_ATOMS = {
    Difficulty.EASY: range(5, 9),
    Difficulty.MODERATE: range(9, 13),
    Difficulty.HARD: range(13, 18),
}

_ORGANIC = re.compile(r"C\d+H\d+(?:(?:Br|Cl|[FINOS])[1-4]?)+")
# Unstable groups, and those whose tautomers, rotamers or zwitterions a first-order simulation would miss.
_UNSUITABLE = [
    Chem.MolFromSmarts(smarts)
    for smarts in (
        "[!#6;!#1;!$([N+](=O)[O-]);!$([SX4](=O)=O)]~[!#6;!#1;!$([N+](=O)[O-]);!$([SX4](=O)=O)]",
        "[$([N+](=O)[O-]),$([SX4](=O)=O)]-[!#6;!$([O-]);!$([NX3+0])]",
        "[+,-;!$([N+](=O)[O-]);!$([O-][N+]=O)]",
        "[$([CX2](=*)=*),$(C=[N,S]),$([SX3]),$([SH]),$([r3,r4;!#6;!#8]),$([r{9-}])]",
        "[OH,NH2,NH]-[$(C=C),$(c:n),$([CX4][O,N,S,F,Cl,Br,I;!H1;!H2])]",
        "[OH][CX4][OH,NH2]",
        "[nH]:[$(c:n),$(c=O)]",
        "O=C[NX3H0]",
        "O=[CH]N",
        "O=C[CX4;!H0]C=O",
        "[NX3;!$(NC=O);!$(Nc)]~*~C(=O)[OH]",
        "[Cl,Br,I,F]-[$(C=O),$([CX4][O,N,S])]",
    )
]


def difficulty_of(mol: Chem.Mol) -> Difficulty:
    size = mol.GetNumHeavyAtoms()
    return next((level for level, sizes in HEAVY_ATOMS.items() if size < sizes.stop), Difficulty.HARD)


def draw_molecules(difficulty: Difficulty, seed: int) -> Iterator[str]:
    """Known compounds that suit an exercise, in an order set by the seed."""
    compounds = [compound for compound in known_compounds() if _ORGANIC.fullmatch(compound.formula)]
    random.Random(f"{seed} {difficulty}").shuffle(compounds)
    for compound in compounds:
        counts = parse_formula(compound.formula)
        heavy = counts.total() - counts["H"]
        if heavy in HEAVY_ATOMS[difficulty] and counts["C"] >= 0.6 * heavy:
            mol = read_smiles(compound.smiles)
            if mol is not None and _suits(mol):
                for atom in mol.GetAtoms():
                    atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
                yield to_smiles(mol)


def read_molecules(path: Path) -> list[str]:
    """SMILES from a table with a structure column, or from a .smi or .txt file with one on each line."""
    from nmrbench.tables import BadRow, list_bad_rows, open_text, read_table

    if path.suffix.lower() in (".smi", ".txt"):
        with open_text(path) as text:
            lines = [(number, line.strip()) for number, line in enumerate(text, start=1)]
        # A SMILES may be followed by a label.
        rows = [
            (number, line.split()[0] if read_smiles(line.split()[0]) else line)
            for number, line in lines
            if line and not line.startswith("#") and line.split()[0].lower() != "smiles"
        ]
    else:
        table = read_table(path, {"smiles": ("structure", "molecule", "name")}, required=("smiles",))
        rows = [
            (int(line), cell or "") for line, cell in zip(table.lines, table.column("smiles"), strict=True)
        ]
    resolved = [(line, text, resolve_name(text, "smiles").smiles) for line, text in rows]
    if bad := [
        BadRow(line, f"{text[:60]!r} is not one structure.") for line, text, smiles in resolved if not smiles
    ]:
        raise InputError(list_bad_rows(path, bad))
    return [smiles for _, _, smiles in resolved if smiles]


def _suits(mol: Chem.Mol) -> bool:
    """With two stereocentres, or a double bond left open, there would be no one spectrum."""
    stereo = Chem.FindPotentialStereo(mol)
    centres = [each for each in stereo if each.type == Chem.StereoType.Atom_Tetrahedral]
    open_bonds = [
        each
        for each in stereo
        if each.type == Chem.StereoType.Bond_Double and each.specified != Chem.StereoSpecified.Specified
    ]
    plain = not any(atom.GetIsotope() or atom.GetNumRadicalElectrons() for atom in mol.GetAtoms())
    return (
        plain
        and len(centres) < 2
        and not open_bonds
        and len(Chem.GetMolFrags(mol)) == 1
        and not any(map(mol.HasSubstructMatch, _UNSUITABLE))
    )
