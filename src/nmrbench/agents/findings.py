"""The engine's and the references' findings as Markdown, for a model and for `inspect view`.

Atoms are numbered from 1 here, because SMILES cannot show the atom map 0.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rdkit import Chem

from nmrbench.chem import formula_of, to_mol
from nmrbench.elucidation import AtomShift, Candidate, PeakMatch, Verification
from nmrbench.elucidation.knowledge import Entry, Recollection
from nmrbench.errors import InputError

_VALUES_SHOWN = 6


def numbered_smiles(smiles: str) -> str:
    mol = to_mol(smiles)
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(atom.GetIdx() + 1)
    return str(Chem.MolToSmiles(mol, canonical=False))


def atom_indexes(smiles: str, numbers: Iterable[int]) -> tuple[int, ...]:
    """From the numbers that a model was shown to RDKit's indexes."""
    count = to_mol(smiles).GetNumAtoms()
    indexes = tuple(sorted({number - 1 for number in numbers}))
    if indexes and not 0 <= indexes[0] <= indexes[-1] < count:
        raise InputError(f"The atoms of {smiles} are numbered from 1 to {count}.")
    return indexes


def atom_numbers(indexes: Iterable[int]) -> str:
    return ", ".join(str(index + 1) for index in indexes) or "none"


def candidate_table(candidates: Sequence[Candidate]) -> str:
    if not candidates:
        return "No candidate was found."
    rows = [
        (rank, f"`{each.smiles}`", f"{each.cost:.1f}", _fit(each.verification), ", ".join(each.sources))
        for rank, each in enumerate(candidates, start=1)
    ]
    return _table(("candidate", "SMILES", "cost", "check", "sources"), rows)


def peak_atom_table(verification: Verification) -> str:
    """Every peak with its atoms and residual, then what is left over on either side."""
    smiles = verification.smiles
    missing = [
        f"{atom_numbers(signal.atoms)} ({signal.nucleus} predicted at {signal.predicted:.1f})"
        for signal in verification.missing
    ]
    columns = ("nucleus", "observed", "atoms", "predicted", "residual", "problem")
    return "\n\n".join(
        [
            f"`{numbered_smiles(smiles)}` ({formula_of(smiles)}, cost {verification.cost:.1f}, "
            f"{_fit(verification)} the check)",
            _table(columns, map(_match_row, verification.matches)),
            f"Unexplained peaks: {len(verification.unexplained)}. "
            f"Atoms with no peak: {'; '.join(missing) or 'none'}. "
            f"Suspect atoms: {atom_numbers(verification.suspect_atoms)}.",
        ]
    )


def shift_table(smiles: str, shifts: Sequence[AtomShift]) -> str:
    rows = [
        (
            each.nucleus,
            each.atom + 1,
            f"{each.shift:.2f}",
            f"{each.sigma:.2f}",
            f"{each.protons}{', exchangeable' if each.exchangeable else ''}",
        )
        for each in shifts
    ]
    return f"`{numbered_smiles(smiles)}`\n\n" + _table(("nucleus", "atom", "ppm", "error", "protons"), rows)


def entry_list(entries: Sequence[Entry]) -> str:
    return "\n".join(map(_entry_line, entries)) or "The knowledge graph has no such compound."


def recollection_list(recollections: Sequence[Recollection]) -> str:
    lines = [
        f"- `{each.case.smiles}` ({each.case.formula}{f', {each.case.name}' if each.case.name else ''}), "
        f"spectral similarity {each.similarity:.2f}"
        for each in recollections
    ]
    return "\n".join(lines) or "No confirmed case resembles this one."


def _entry_line(entry: Entry) -> str:
    values = defaultdict(list)
    for fact in entry.facts:
        values[fact.relation, fact.source.partition(", ")[0]].append(fact.value)
    facts = [
        f"{relation}: {', '.join(list(dict.fromkeys(listed))[:_VALUES_SHOWN])} [{source}]"
        for (relation, source), listed in values.items()
    ]
    likeness = "" if entry.similarity is None else f", similarity {entry.similarity:.2f}"
    return f"- `{entry.smiles}` ({entry.formula}{likeness}). {'; '.join(facts)}"


def _match_row(match: PeakMatch) -> tuple[object, ...]:
    predicted = ("", "") if not match.atoms else (f"{match.predicted:.2f}", f"{match.residual:+.2f}")
    problem = match.problem or ("" if match.atoms else "unexplained")
    return match.nucleus, f"{match.peak.shift:.2f}", atom_numbers(match.atoms), *predicted, problem


def _fit(verification: Verification) -> str:
    return "passes" if verification.accepted else "fails"


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["-"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
