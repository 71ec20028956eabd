"""What each tool does with a model's arguments."""

from asyncio import to_thread

from nmrbench import elucidation
from nmrbench.agents import findings
from nmrbench.agents.case import Case
from nmrbench.agents.workbench import Workbench, at_once
from nmrbench.chem import format_formula, formula_of, parse_formula, to_mol
from nmrbench.errors import InputError
from nmrbench.names import resolve_name

_MOST_STRUCTURES = 50
_ENTRIES_SHOWN = 15


class Actions:
    """Each raises InputError with a message that a model can act on."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._bench = Workbench(case.evidence)

    async def check_formula(self, smiles: str) -> str:
        formula, wanted = formula_of(smiles), self._case.evidence.formula
        if wanted is None:
            return f"It is {formula}. The problem gives no formula."
        has, needs = parse_formula(formula), parse_formula(wanted)
        if has == needs:
            return f"It is {formula}, which matches the problem."
        extra, missing = (format_formula(counts) or "nothing" for counts in (has - needs, needs - has))
        return f"It is {formula}, not {wanted}. In excess: {extra}. Missing: {missing}."

    async def resolve_name(self, name: str) -> str:
        resolution = await to_thread(resolve_name, name)
        if resolution.smiles is None:
            raise InputError(
                f"{name[:80]!r} is {resolution.status}. {resolution.reason} Try a systematic name."
            )
        return f"{resolution.smiles} ({formula_of(resolution.smiles)})"

    async def predict_shifts(self, smiles: str) -> str:
        shifts = await at_once(elucidation.predict_shifts, smiles, self._case.evidence.solvent)
        return findings.shift_table(smiles, shifts)

    async def verify(self, smiles: str) -> str:
        formula = await self.check_formula(smiles)
        return f"{formula}\n\n{findings.peak_atom_table(await self._bench.verify(smiles))}"

    async def search(self, formula: str | None, effort: float, seed: int) -> str:
        if not 0.1 <= effort <= 4 or not 0 <= seed < 2**31:
            raise InputError("effort runs from 0.1 to 4, and seed from 0 to 2147483647.")
        library = await self._case.references.library()
        return findings.candidate_table(
            await self._bench.search(library, formula=formula, effort=effort, seed=seed)
        )

    async def retrieve(self, formula: str | None) -> str:
        library = await self._case.references.library()
        return findings.candidate_table(await self._bench.retrieve(library, formula=formula))

    async def rank(self, structures: list[str]) -> str:
        if not 1 <= len(structures) <= _MOST_STRUCTURES:
            raise InputError(f"Give from 1 to {_MOST_STRUCTURES} structures.")
        for smiles in structures:
            to_mol(smiles)
        return findings.candidate_table(await self._bench.rank(structures))

    async def optimise(self, smiles: str, atoms: list[int]) -> str:
        return findings.candidate_table(
            await self._bench.optimise(smiles, findings.atom_indexes(smiles, atoms))
        )

    async def edit(self, smiles: str, atoms: list[int]) -> str:
        return findings.candidate_table(await self._bench.edit(smiles, findings.atom_indexes(smiles, atoms)))

    async def query_knowledge(
        self,
        formula: str | None,
        compound_class: str | None,
        organism: str | None,
        substructure: str | None,
        near: str | None,
    ) -> str:
        if near and (formula or compound_class or organism or substructure):
            raise InputError("Use near without the other arguments.")
        graph = await self._case.references.graph()
        if near:
            return findings.entry_list(await to_thread(graph.neighbours, near))
        entries = await to_thread(
            graph.find,
            formula=formula,
            compound_class=compound_class,
            organism=organism,
            substructure=substructure,
            limit=_ENTRIES_SHOWN,
        )
        return findings.entry_list(entries)
