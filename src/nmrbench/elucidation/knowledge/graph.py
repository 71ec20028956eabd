"""A knowledge graph of compounds, their names, substructures, classes and source organisms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import duckdb
from rdkit import Chem

from nmrbench.chem import format_formula, parse_formula, to_mol
from nmrbench.chem.identity import constitution_key
from nmrbench.elucidation.knowledge.nodes import fingerprint_bits, substructure_patterns
from nmrbench.elucidation.knowledge.storage import Progress, organism_part, published_part, sql
from nmrbench.errors import InputError


@dataclass(frozen=True)
class Fact:
    relation: str
    """One of name, substructure, pathway, superclass, class, organism and taxon."""
    value: str
    source: str


@dataclass(frozen=True)
class Entry:
    """A compound with all that the graph says of it."""

    smiles: str
    formula: str
    facts: tuple[Fact, ...]
    similarity: float | None = None
    """Tanimoto similarity to the structure whose neighbourhood was asked for."""


@dataclass(frozen=True)
class KnowledgeGraph:
    """Safe to query from several threads."""

    _database: duckdb.DuckDBPyConnection = field(repr=False)
    _hidden: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def open(
        cls, tables: Sequence[Path] = (), *, published: bool = True, progress: Progress | None = None
    ) -> "KnowledgeGraph":
        """The graph of the published sources and of a user's LOTUS-style tables."""
        parts = [organism_part(table.expanduser(), progress) for table in tables]
        database = duckdb.connect()
        database.execute(sql("schema"))
        for part in [published_part(progress), *parts] if published else parts:
            # ATTACH takes no parameter.
            database.execute("ATTACH '" + str(part).replace("'", "''") + "' AS part (READ_ONLY)")
            database.execute(sql("merge"))
        return cls(database)

    def without(self, structures: Iterable[str]) -> "KnowledgeGraph":
        """A view that never returns these molecules, their stereoisomers or the components of a salt."""
        parts = (part for smiles in structures for part in Chem.GetMolFrags(to_mol(smiles), asMols=True))
        return KnowledgeGraph(self._database, self._hidden.union(map(_skeleton, parts)))

    def find(
        self,
        *,
        formula: str | None = None,
        compound_class: str | None = None,
        organism: str | None = None,
        substructure: str | None = None,
        limit: int = 20,
    ) -> list[Entry]:
        """The compounds that meet every given demand. A class or an organism may be part of its name."""
        if not (formula or compound_class or organism or substructure):
            raise InputError("Give a formula, a class, an organism or a substructure to look for.")
        if substructure and substructure.lower() not in substructure_patterns():
            raise InputError(f"The substructures are: {', '.join(substructure_patterns())}.")
        demands = {
            "formula": format_formula(parse_formula(formula)) if formula else None,
            "class": compound_class or None,
            "organism": organism or None,
            "substructure": substructure or None,
        }
        return self._entries("find", demands, limit)

    def neighbours(self, smiles: str, *, limit: int = 10) -> list[Entry]:
        """The compounds most like a structure, itself first if the graph has it."""
        # A hidden skeleton can stand for a few tautomers or isotopologues.
        ask = {"fingerprint": fingerprint_bits(to_mol(smiles)), "limit": limit + 4 * len(self._hidden)}
        return self._entries("neighbours", ask, limit)

    def _entries(self, query: str, parameters: object, limit: int) -> list[Entry]:
        with self._database.cursor() as cursor:
            rows = cursor.execute(sql(query), parameters).fetchall()
            shown = list(islice((row for row in rows if self._shows(row[0])), limit))
            edges = cursor.execute(sql("facts"), {"compounds": [row[0] for row in shown]}).fetchall()
        facts = defaultdict(list)
        for smiles, *fact in edges:
            facts[smiles].append(Fact(*fact))
        return [
            Entry(smiles, formula, tuple(facts[smiles]), similarity) for smiles, formula, similarity in shown
        ]

    def _shows(self, smiles: str) -> bool:
        return not self._hidden or _skeleton(smiles) not in self._hidden


def _skeleton(structure: str | Chem.Mol) -> str:
    """The InChIKey's first block, which ignores protonation and isotopes too."""
    return constitution_key(structure).partition("-")[0]
