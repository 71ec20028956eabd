"""The case in hand: its evidence, and the references that a solver may consult for it."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from inspect_ai.util import display_counter

from nmrbench.errors import InputError

if TYPE_CHECKING:
    from nmrbench.chem import Evidence
    from nmrbench.elucidation import Library
    from nmrbench.elucidation.knowledge import KnowledgeGraph

Loaded = TypeVar("Loaded")

# Threads of their own, so that samples that wait for a slow build hold none of the scorer's.
_LOADERS = ThreadPoolExecutor(4, thread_name_prefix="nmrbench-references")
_WAITING_LOOP = ContextVar[asyncio.AbstractEventLoop]("nmrbench_waiting_loop")


class References:
    """The open library and knowledge graph, each loaded on first use. A task hands over masked ones."""

    def __init__(self) -> None:
        self._loads: dict[tuple[str, Path | None], Future[Any]] = {}

    async def library(self, file: Path | None = None) -> "Library":
        """The default library, or the one in a user's file."""
        return await self._once(self._load_library, file)

    async def graph(self, organisms: Path | None = None) -> "KnowledgeGraph":
        """The published graph, with a user's table of organisms if there is one."""
        return await self._once(self._load_graph, organisms)

    def _load_library(self, file: Path | None) -> "Library":
        from nmrbench.elucidation import Library

        return Library.from_file(file) if file else Library.default()

    def _load_graph(self, organisms: Path | None) -> "KnowledgeGraph":
        return _open_graph(organisms, organisms.stat().st_mtime_ns if organisms else 0)

    async def _once(self, load: Callable[[Path | None], Loaded], file: Path | None) -> Loaded:
        key = (load.__name__, file)
        if key not in self._loads:
            _WAITING_LOOP.set(asyncio.get_running_loop())
            self._loads[key] = _LOADERS.submit(copy_context().run, load, file)
        # One sample's time limit must not cancel the load that the others wait for.
        loaded: Loaded = await asyncio.shield(asyncio.wrap_future(self._loads[key]))
        return loaded


@lru_cache(maxsize=2)
def _open_graph(organisms: Path | None, modified: int) -> "KnowledgeGraph":
    from nmrbench.elucidation.knowledge import KnowledgeGraph

    return KnowledgeGraph.open([organisms] if organisms else [], progress=_show_progress)


def _show_progress(share: float) -> None:
    """Inspect's display may be touched only from its event loop, and this runs in a loader's thread."""
    loop = _WAITING_LOOP.get()
    if not loop.is_closed():
        loop.call_soon_threadsafe(display_counter, "Building the knowledge graph", f"{share:.0%}")


@dataclass(frozen=True)
class Case:
    """All that our solvers and tools can see of a sample. Its target is not here."""

    given: Mapping[str, Any]
    """The sample's `metadata["evidence"]`."""
    references: References

    @cached_property
    def evidence(self) -> "Evidence":
        from nmrbench.chem import Evidence

        return Evidence.model_validate(self.given)


_CURRENT: ContextVar[Case] = ContextVar("nmrbench_case")


def set_case(case: Case) -> None:
    _CURRENT.set(case)


def current_case() -> Case:
    """The case of the sample that is running."""
    case = _CURRENT.get(None)
    if case is None:
        raise InputError(
            "This solver or tool needs an nmrbench task. In a task of your own, "
            "give each sample metadata['evidence'] and set setup=nmrbench.agents.solvers.open_case()."
        )
    return case
