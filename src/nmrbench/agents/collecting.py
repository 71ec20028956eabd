"""Fewer garbage collections while a run lasts.

Inspect keeps each sample's records until they are flushed, and at Python's default rate the collector
spends a fifth of a run with a fast model on scanning them again and again.
"""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000

_holders: set[asyncio.Task[None]] = set()


def collect_less_often() -> None:
    """Until the running event loop closes, which is when Inspect's run ends."""
    if not _holders:
        holder = asyncio.create_task(_hold())
        _holders.add(holder)
        holder.add_done_callback(_holders.discard)


@contextmanager
def fewer_collections() -> Iterator[None]:
    before = gc.get_threshold()
    # A threshold of 0 means that the user has switched collection off.
    gc.set_threshold(before[0] and max(before[0], _ALLOCATIONS_BETWEEN_COLLECTIONS), *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


async def _hold() -> None:
    with fewer_collections():
        await asyncio.Event().wait()
