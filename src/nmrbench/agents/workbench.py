"""The engine on one case's spectra, run off the event loop so that no sample waits for another."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import ParamSpec, TypeVar

from nmrbench import elucidation
from nmrbench.chem import Evidence
from nmrbench.elucidation import Candidate, Library, Verification
from nmrbench.errors import InputError
from nmrbench.parallel import process_pool

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


_CHECKER = ThreadPoolExecutor(1, thread_name_prefix="nmrbench-checks")


@cache
def _warmed_up() -> Future[None]:
    return process_pool().submit(elucidation.warm_up)


async def in_worker(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    """One worker compiles the engine first, and the others then load its work."""
    await asyncio.shield(asyncio.wrap_future(_warmed_up()))
    return await asyncio.wrap_future(process_pool().submit(function, *arguments, **options))


async def at_once(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    """For a call of milliseconds, which in the pool would queue behind other samples' searches."""
    await asyncio.shield(asyncio.wrap_future(_warmed_up()))
    return await asyncio.wrap_future(_CHECKER.submit(function, *arguments, **options))


@dataclass(frozen=True)
class Workbench:
    evidence: Evidence

    async def search(
        self,
        library: Library,
        *,
        formula: str | None = None,
        effort: float = 1.0,
        seed: int = 0,
        top: int = 10,
    ) -> list[Candidate]:
        return await in_worker(
            elucidation.solve,
            formula or self.evidence.formula,
            library=library,
            effort=effort,
            seed=seed,
            top=top,
            **self.evidence.spectra,
        )

    async def retrieve(
        self, library: Library, *, formula: str | None = None, top: int = 10
    ) -> list[Candidate]:
        formula = formula or self.evidence.formula
        if formula is None:
            raise InputError("Retrieval looks compounds up by formula, and none is given.")
        return await in_worker(elucidation.retrieve, library, formula, top=top, **self.evidence.spectra)

    async def rank(self, structures: Sequence[str]) -> list[Candidate]:
        return (
            await at_once(elucidation.rank, list(structures), **self.evidence.spectra) if structures else []
        )

    async def optimise(
        self, smiles: str, atoms: Sequence[int], *, effort: float = 1.0, seed: int = 0
    ) -> list[Candidate]:
        return await in_worker(
            elucidation.optimise,
            smiles,
            atoms=tuple(atoms),
            effort=effort,
            seed=seed,
            **self.evidence.spectra,
        )

    async def edit(self, smiles: str, atoms: Sequence[int]) -> list[Candidate]:
        return await in_worker(elucidation.edit, smiles, atoms=tuple(atoms), **self.evidence.spectra)

    async def verify(self, smiles: str) -> Verification:
        return await at_once(elucidation.verify, smiles, **self.evidence.spectra)
