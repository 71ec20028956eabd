"""Answers in a notation: SMILES, InChI, InChIKey, CAS numbers and molfiles."""

import re

from rdkit import Chem
from rdkit.Chem import rdChemReactions

from nmrbench.chem.identity import Structure
from nmrbench.chem.molecules import read_smiles
from nmrbench.names import known
from nmrbench.names.resolution import Resolution, Route, Status, ambiguous, unresolved

MAX_ATOMS = 500
MAX_RINGS = 60

_SMILES = re.compile(r"(?:Br|Cl|[BCNOPSFIbcnops]|\[[^\[\] ]+\]|[-=#$:/\\().%\d])+")
_RING_CLOSURE = re.compile(r"\[[^\[\]]+\]|(%\d\d|\d)")
_TO_AMIDE = rdChemReactions.ReactionFromSmarts("[OH:1]-[C:2]=[NX2;$([NH]),$(N[#6]):3]>>[OH0:1]=[C:2]-[N:3]")
_CAS = re.compile(
    r"(?:cas[ -]?(?:rn|no\.?|nr\.?|(?:registry )?number|#)?[ :=#]*)?(\d{2,7}-\d\d-\d)", re.IGNORECASE
)
_INCHI = re.compile(r"(?:(?i:inchi) ?= ?)?(1S?/[A-Z\d]\S*)")
INCHIKEY = re.compile(r"[A-Z]{14}-[A-Z]{8}SA-[A-Z]", re.IGNORECASE)


def found(mol: Chem.Mol | None, route: Route) -> Resolution:
    """The resolution for a molecule that a reader gave, if it is one whole molecule of a sane size."""
    if mol is None or not mol.GetNumAtoms():
        return unresolved("It is not a valid structure.", route)
    if mol.GetNumAtoms() > MAX_ATOMS or mol.GetNumBonds() - mol.GetNumAtoms() >= MAX_RINGS:
        return unresolved(f"It has more than {MAX_ATOMS} atoms or {MAX_RINGS} rings.", route)
    smiles = Structure.of_mol(mol).smiles
    if "*" in smiles:
        return unresolved("It has a wildcard atom.", route)
    if re.search(r":\d+\]", smiles):
        return found(read_smiles(re.sub(r":\d+\]", "]", smiles)), route)
    return Resolution(Status.RESOLVED, smiles, route)


def from_smiles(text: str, route: Route = Route.SMILES) -> Resolution:
    # Ring perception is what stalls on a contrived cage, so rings are counted before RDKit sees them.
    if len(text) > 2 * MAX_RINGS and sum(map(bool, _RING_CLOSURE.findall(text))) > 2 * MAX_RINGS:
        return unresolved(f"It has more than {MAX_RINGS} rings.", route)
    return found(read_smiles(text), route)


def looks_like_smiles(text: str) -> bool:
    return _SMILES.fullmatch(text) is not None


def from_molfile(text: str) -> Resolution:
    """The three header lines are rebuilt, since spreadsheets and forms trim the blank ones."""
    lines = text.splitlines()
    counts = next((n for n, line in enumerate(lines) if re.search(r"V[23]000\s*$", line)), None)
    if counts is not None:
        atoms_and_bonds = re.match(r" ?\d\d? |\d ", lines[counts])
        indent = " " * (4 - atoms_and_bonds.end()) if atoms_and_bonds else ""
        lines = ["", "", "", indent + lines[counts], *lines[counts + 1 :]]
    block = "\n".join(lines)
    sketch = Chem.MolFromMolBlock(block, sanitize=False)
    too_large = sketch is not None and sketch.GetNumBonds() - sketch.GetNumAtoms() >= MAX_RINGS
    return found(sketch if too_large else Chem.MolFromMolBlock(block), Route.MOLFILE)


def from_identifier(text: str) -> Resolution | None:
    """None if the text is no InChI, InChIKey or CAS number."""
    if inchi := _INCHI.fullmatch(text):
        return found(_with_amides(Chem.MolFromInchi(f"InChI={inchi[1]}")), Route.INCHI)
    if INCHIKEY.fullmatch(text):
        return _looked_up(known.compounds_with_inchikey(text.upper()), Route.INCHIKEY)
    if cas := _CAS.fullmatch(text):
        *digits, check = map(int, cas[1].replace("-", ""))
        if sum(place * digit for place, digit in enumerate(reversed(digits), 1)) % 10 != check:
            return unresolved("The CAS number's check digit is wrong.", Route.CAS)
        return _looked_up(known.compounds_with_cas(cas[1]), Route.CAS)
    return None


def from_compound(compound: known.Compound, route: Route) -> Resolution:
    return found(_with_amides(read_smiles(compound.smiles)), route)


def _with_amides(mol: Chem.Mol | None) -> Chem.Mol | None:
    """Structures that have passed through InChI draw each amide as its imidic acid."""
    mol = mol and read_smiles(Chem.MolToSmiles(mol))
    while mol is not None and (products := _TO_AMIDE.RunReactants((mol,), 1)):
        mol = read_smiles(Chem.MolToSmiles(products[0][0]))
    return mol


def _looked_up(compounds: list[known.Compound], route: Route) -> Resolution:
    if not compounds:
        return unresolved("It is not among the compounds known offline.")
    if len({compound.skeleton for compound in compounds}) > 1:
        return ambiguous("It is listed for several compounds.", route)
    return from_compound(compounds[0], route)
