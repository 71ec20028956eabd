"""A short cut for structures that were given for many problems.

Nearly all such pairs have the wrong formula, and then the grade follows from each structure's own facts.
So the work grows with the distinct structures, not with the pairs. A test holds it equal to the grader.
"""

from functools import partial

import pyarrow as pa

from nmrbench.analysis.store import Store, sql_text
from nmrbench.chem.identity import Structure
from nmrbench.chem.similarity import fingerprint
from nmrbench.names import Expect, Resolver
from nmrbench.parallel import map_in_processes

WORTHWHILE_PAIRS = 20_000

_BATCH = 1000
_FACTS = ("text", "expect", "smiles", "status", "route", "formula", "structure_key", "bits", "is_salt")

_Text = tuple[str, Expect]


def grade_wrong_formulas(store: Store, resolver: Resolver, version: str) -> None:
    shared = store.execute(sql_text("shared_answers")).fetchall()
    if sum(problems - 1 for _, _, problems in shared) < WORTHWHILE_PAIRS or resolver.uses_web:
        return
    keys = store.execute(
        "SELECT DISTINCT smiles FROM problems SEMI JOIN answers USING (problem_key)"
    ).fetchall()
    texts = [(text, expect) for text, expect, _ in shared]
    _register(store, "answer_facts", texts, resolver)
    _register(store, "key_facts", [(key, "smiles") for (key,) in keys], Resolver())
    store.execute(sql_text("grade_wrong_formulas"), [version])


def _register(store: Store, name: str, texts: list[_Text], resolver: Resolver) -> None:
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    rows = [row for facts in map_in_processes(partial(_describe, resolver), batches) for row in facts]
    columns = {fact: pa.array([row[place] for row in rows], pa.string()) for place, fact in enumerate(_FACTS)}
    store.connection.register(name, pa.table(columns))


def _describe(resolver: Resolver, texts: list[_Text]) -> list[tuple[str | None, ...]]:
    rows: list[tuple[str | None, ...]] = []
    for text, expect in texts:
        found = resolver.resolve(text, expect)
        if found.smiles is not None:
            structure = Structure.of_smiles(found.smiles)
            identity = (structure.formula, structure.constitution, fingerprint(structure.mol).ToBitString())
            rows.append(
                (text, expect, found.smiles, found.status, found.route, *identity, str(bool(structure.ion)))
            )
    return rows
