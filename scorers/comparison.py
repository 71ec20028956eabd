"""The rules of scoring, applied to two structures."""

from nmrbench.chem.identity import Structure
from nmrbench.scorers.outcomes import Outcome


def comparable(key_smiles: str, answer_smiles: str) -> tuple[Structure, Structure]:
    """The two structures, each cut down to its organic ion if the key is a salt."""
    key, answer = Structure.of_smiles(key_smiles), Structure.of_smiles(answer_smiles)
    return (key, answer) if key.ion is None else (key.ion, answer.ion or answer)


def compare(key_smiles: str, answer_smiles: str) -> Outcome:
    """`correct`, or which of the three wrong outcomes."""
    key, answer = comparable(key_smiles, answer_smiles)
    if key.smiles == answer.smiles:
        return Outcome.CORRECT
    if key.formula != answer.formula:
        return Outcome.WRONG_FORMULA
    if key.constitution != answer.constitution:
        return Outcome.WRONG_ISOMER
    return Outcome.WRONG_STEREO if key.contradicts_stereo_of(answer) else Outcome.CORRECT
