"""Making a problem from a structure and its peaks."""

from collections.abc import Sequence
from operator import attrgetter

from rdkit import Chem

from nmrbench.chem import Peak, to_mol
from nmrbench.problems.auditing import find_faults
from nmrbench.problems.keys import Key, describe_key
from nmrbench.problems.model import Difficulty, Problem

_SHIFT = attrgetter("shift")


def make_problem(
    id: str,
    structure: str | Chem.Mol | Key,
    h: Sequence[Peak] = (),
    c: Sequence[Peak] = (),
    *,
    difficulty: Difficulty | None = None,
    name: str | None = None,
    cluster: str | None = None,
    solvent: str | None = None,
    reactants: Sequence[str] = (),
    simulated: bool = False,
) -> Problem:
    """An audited problem. By default it is tiered by size and clustered by scaffold.

    Peaks are put in order from high shift to low, since the order in a paper can follow its assignments.
    """
    key = structure if isinstance(structure, Key) else describe_key(to_mol(structure))
    return Problem(
        id=id,
        smiles=key.smiles,
        formula=key.formula,
        difficulty=difficulty or Difficulty.by_size(key.heavy_atoms),
        h=tuple(sorted(h, key=_SHIFT, reverse=True)),
        c=tuple(sorted(c, key=_SHIFT, reverse=True)),
        flags=tuple(dict.fromkeys(finding.flag.value for finding in find_faults(key, h, c))),
        name=name,
        cluster=cluster or key.family,
        solvent=solvent,
        reactants=tuple(reactants),
        simulated=simulated,
        scaffold=key.scaffold,
    )
