"""Reading and writing molecules."""

from rdkit import Chem, RDLogger

from nmrbench.errors import InputError

MAX_SMILES_LENGTH = 2000
_RINGS_OF_A_BELT, _MOST_ALTERNATIVE_RINGS = 5, 12

# Bad structures are ordinary input here, and are reported by return value.
RDLogger.DisableLog("rdApp.*")

_WHOLE_TEXT = Chem.SmilesParserParams()
_WHOLE_TEXT.parseName = False
_WHOLE_TEXT.allowCXSMILES = False


def read_smiles(text: str) -> Chem.Mol | None:
    """The molecule that the whole text spells, or None. RDKit alone would accept "" and "CC junk"."""
    text = text.strip()
    if not 0 < len(text) <= MAX_SMILES_LENGTH or not text.isascii() or len(text.split()) > 1:
        return None
    if sum(map(text.count, "123456789")) >= 2 * _RINGS_OF_A_BELT:
        bare = Chem.MolFromSmiles(text, sanitize=False)
        if bare and is_belt(bare):
            return _with_smallest_rings(bare)
    return Chem.MolFromSmiles(text, _WHOLE_TEXT)


def is_belt(mol: Chem.Mol) -> bool:
    """A belt of rings has thousands of ways round, and RDKit could take hours to try each."""
    copy = Chem.Mol(mol)
    return len(Chem.GetSymmSSSR(copy)) > len(Chem.GetSSSR(copy)) + _MOST_ALTERNATIVE_RINGS


def _with_smallest_rings(bare: Chem.Mol) -> Chem.Mol | None:
    mol = Chem.RemoveHs(bare, updateExplicitCount=True, sanitize=False)
    Chem.GetSSSR(mol)
    if Chem.SanitizeMol(mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_SYMMRINGS, catchErrors=True):
        return None
    Chem.AssignStereochemistry(mol, cleanIt=True)
    return mol


def to_mol(structure: str | Chem.Mol) -> Chem.Mol:
    """A molecule from SMILES that must be valid. A molecule passes through."""
    if not isinstance(structure, str):
        return structure
    mol = read_smiles(structure)
    if mol is None:
        raise InputError(f"{structure[:80]!r} is not valid SMILES.")
    return mol


def to_smiles(mol: Chem.Mol, *, stereo: bool = True) -> str:
    """Canonical SMILES."""
    return str(Chem.MolToSmiles(mol, isomericSmiles=stereo))
