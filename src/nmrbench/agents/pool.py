"""The candidates of one case, merged by structure."""

from collections.abc import Iterable
from dataclasses import replace

from nmrbench.chem import formula_of, parse_formula
from nmrbench.chem.identity import constitution_key
from nmrbench.elucidation import Candidate


def fits_formula(smiles: str, formula: str | None) -> bool:
    return formula is None or parse_formula(formula_of(smiles)) == parse_formula(formula)


class Pool:
    """Nothing leaves it, so an edit never displaces its parent."""

    def __init__(self) -> None:
        self._candidates: dict[str, Candidate] = {}

    def __len__(self) -> int:
        return len(self._candidates)

    def add(self, candidates: Iterable[Candidate], source: str) -> None:
        """A structure keeps its best-fitting form, and the name of every tool that found it."""
        for candidate in candidates:
            key = constitution_key(candidate.smiles)
            known = self._candidates.get(key)
            sources = tuple(dict.fromkeys([*(known.sources if known else ()), source]))
            best = known if known and known.cost <= candidate.cost else candidate
            self._candidates[key] = replace(best, sources=sources)

    def find(self, smiles: str) -> Candidate | None:
        return self._candidates.get(constitution_key(smiles))

    def best(self, count: int) -> list[Candidate]:
        return sorted(self._candidates.values(), key=lambda candidate: candidate.cost)[:count]
