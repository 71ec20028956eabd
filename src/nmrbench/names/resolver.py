"""From the text of an answer to a structure."""

from nmrbench.chem.molecules import read_smiles, to_smiles
from nmrbench.names import opsin
from nmrbench.names.resolution import Expect, Resolution, Route, Status, ambiguous, unresolved


def resolve_name(text: str, expect: Expect = "name") -> Resolution:
    """Read a name, SMILES or other identifier."""
    from rdkit import Chem

    if "M  END" in text and (mol := Chem.MolFromMolBlock(text)):
        return Resolution(Status.RESOLVED, to_smiles(mol), Route.MOLFILE)
    text = text.strip()
    if not text:
        return Resolution(Status.NO_ANSWER)
    if mol := read_smiles(text):
        return Resolution(Status.RESOLVED, to_smiles(mol), Route.SMILES)
    parse = opsin.parse(text)
    if parse.ambiguous:
        return ambiguous(parse.message)
    if mol := read_smiles(parse.smiles):
        return Resolution(Status.RESOLVED, to_smiles(mol), Route.OPSIN)
    return unresolved(parse.message)
