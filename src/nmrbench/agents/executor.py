"""The executor of the NMRAgent loop: plain code that carries out a plan and the last verdict."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace

from nmrbench.agents.case import Case
from nmrbench.agents.findings import atom_numbers, entry_list
from nmrbench.agents.pool import Pool, fits_formula
from nmrbench.agents.settings import MAX_EFFORT, AgentSettings
from nmrbench.agents.trace import Plan, Step, Verdict
from nmrbench.agents.workbench import Workbench
from nmrbench.chem import formula_of, read_smiles, to_smiles
from nmrbench.elucidation import Candidate, Library
from nmrbench.errors import NmrbenchError

TOOL_FAILURES = (NmrbenchError, OSError, BrokenExecutor)
"""What a tool may meet in use. Anything else is a fault in our code, and fails the sample."""

_MOST_WIDENING = 8


@dataclass(frozen=True)
class Aim:
    """A structure, and the indexes of the atoms to rebuild."""

    smiles: str
    atoms: tuple[int, ...]


@dataclass(frozen=True)
class Orders:
    """What the verdicts so far demand of a round, whatever its plan says."""

    seed: int
    widening: int = 1
    """A factor on the effort and on the number of candidates."""
    must_search: bool = False
    aim: Aim | None = None

    def after(self, verdict: Verdict, aim: Aim | None) -> "Orders":
        if verdict == "need_opt" and aim:
            return replace(self, must_search=False, aim=aim)
        if verdict == "need_retry":
            return replace(self, must_search=True, aim=None, seed=self.seed + 1)
        return replace(self, must_search=True, aim=None, widening=min(2 * self.widening, _MOST_WIDENING))


class Executor:
    def __init__(self, case: Case, settings: AgentSettings) -> None:
        self.pool = Pool()
        self.unscored: list[str] = []
        """Proposals with the right formula that the engine could not score, such as ions."""
        self._case = case
        self._settings = settings
        self._bench = Workbench(case.evidence)
        self._done: set[Hashable] = set()

    async def run(self, plan: Plan, orders: Orders) -> list[Step]:
        settings, steps = self._settings, []
        retrieve = settings.retrieval and (plan.retrieve or orders.must_search)
        # With no formula, the search consults the library for the formulas that it finds likely.
        if retrieve and self._case.evidence.formula:
            steps.append(await self._retrieve(plan.retrieve_count * orders.widening))
        if settings.generation and (plan.generate or orders.must_search):
            steps.append(await self._generate(plan.generate_count * orders.widening, orders, retrieve))
        if settings.graph and (plan.compound_class or plan.organism):
            steps.append(await self._consult_graph(plan))
        if settings.proposals and plan.proposals:
            steps.append(await self.propose(plan.proposals, "planner"))
        aim = orders.aim or (self.aim_at_best() if plan.optimise else None)
        if aim and settings.optimisation:
            steps.append(await self._optimise(aim, orders))
        if aim and settings.edits:
            steps.append(
                await self._step(
                    "edit", aim, lambda: _changed(aim, self._bench.edit(aim.smiles, aim.atoms)), _at(aim)
                )
            )
        return steps

    def aim_at_best(self) -> Aim | None:
        best = self.pool.best(1)
        return Aim(best[0].smiles, tuple(best[0].verification.suspect_atoms)) if best else None

    async def propose(self, structures: Sequence[str], source: str) -> Step:
        """Score structures that come from outside the engine. The note says why any was refused."""
        formula, usable, refusals = self._case.evidence.formula, [], []
        for text in structures:
            mol = read_smiles(text)
            if mol is None or "*" in text:
                refusals.append(f"{text[:80]!r} is not valid SMILES.")
            elif not fits_formula(text, formula):
                refusals.append(f"{text} is {formula_of(mol)}, not {formula}.")
            else:
                for atom in mol.GetAtoms():
                    atom.SetAtomMapNum(0)
                usable.append(to_smiles(mol))
        step = await self._step(
            source, tuple(structures), lambda: self._bench.rank(usable), " ".join(refusals)
        )
        if step.failure:
            self.unscored += [smiles for smiles in usable if smiles not in self.unscored]
        return step

    async def _retrieve(self, count: int) -> Step:
        async def retrieve() -> list[Candidate]:
            return await self._bench.retrieve(await self._library(), top=count)

        return await self._step("retrieval", count, retrieve, f"Up to {count}.")

    async def _generate(self, count: int, orders: Orders, from_library: bool) -> Step:
        effort = self._effort(orders)

        async def generate() -> list[Candidate]:
            library = await self._library() if from_library else Library.from_smiles(())
            return await self._bench.search(library, effort=effort, seed=orders.seed, top=count)

        note = f"Up to {count}, effort {effort:g}, seed {orders.seed}."
        return await self._step("generation", (note, from_library), generate, note)

    async def _optimise(self, aim: Aim, orders: Orders) -> Step:
        # A new seed each time, so that asking again for one region is a new search.
        effort, seed = self._effort(orders), orders.seed + len(self._done)
        return await self._step(
            "optimisation",
            seed,
            lambda: _changed(aim, self._bench.optimise(aim.smiles, aim.atoms, effort=effort, seed=seed)),
            _at(aim),
        )

    async def _consult_graph(self, plan: Plan) -> Step:
        """Compounds of the class or organism compete on their spectra. Failing those, relatives advise."""
        formula = self._case.evidence.formula
        try:
            graph = await self._case.references.graph(self._settings.organisms)
            entries = await to_thread(
                graph.find,
                formula=formula,
                compound_class=plan.compound_class,
                organism=plan.organism,
                limit=50,
            )
            if not entries:
                relatives = await to_thread(
                    graph.find, compound_class=plan.compound_class, organism=plan.organism, limit=5
                )
                return Step(tool="graph", note=f"None has this formula.\n{entry_list(relatives)}")
        except TOOL_FAILURES as failure:
            return Step(tool="graph", failure=str(failure))
        return await self.propose([entry.smiles for entry in entries], "graph")

    def _effort(self, orders: Orders) -> float:
        return min(self._settings.effort * orders.widening, MAX_EFFORT)

    async def _library(self) -> Library:
        return await self._case.references.library(self._settings.library)

    async def _step(
        self, tool: str, request: Hashable, call: Callable[[], Awaitable[list[Candidate]]], note: str
    ) -> Step:
        if (tool, request) in self._done:
            return Step(tool=tool, note="Skipped, as the same call has been made.")
        try:
            found = await call()
        except TOOL_FAILURES as failure:
            return Step(tool=tool, note=note, failure=str(failure))
        self._done.add((tool, request))
        before = len(self.pool)
        self.pool.add(found, tool)
        return Step(tool=tool, found=len(found), added=len(self.pool) - before, note=note)


async def _changed(aim: Aim, revisions: Awaitable[list[Candidate]]) -> list[Candidate]:
    """The parent is in the pool already, and the tool did not find it."""
    return [candidate for candidate in await revisions if candidate.smiles != aim.smiles]


def _at(aim: Aim) -> str:
    return f"Aimed at {f'atoms {atom_numbers(aim.atoms)}' if aim.atoms else 'the whole'} of `{aim.smiles}`."
