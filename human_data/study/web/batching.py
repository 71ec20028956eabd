"""Group commit: answers that arrive together wait for the disk once, so a slow disk cannot fall behind."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from nmrbench.human_data.study.answering import NotAcceptedError, Standing
from nmrbench.human_data.study.store import StudyStore

Saved = tuple[Standing, bool]


@dataclass(frozen=True)
class _Waiting:
    save: Callable[[], Saved]
    done: asyncio.Future[Saved]


class Batches:
    def __init__(self, store: StudyStore) -> None:
        self._store = store
        self._waiting: list[_Waiting] = []

    async def commit(self, save: Callable[[], Saved]) -> Saved:
        """Run `save` in a shared transaction, and return once that is on disk."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        self._waiting.append(_Waiting(save, loop.create_future()))
        return await asyncio.shield(self._waiting[-1].done)

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        results: list[Saved | Exception]
        try:
            with self._store.transaction():
                results = [_unless_refused(each.save) for each in batch]
        except Exception as error:
            results = [error] * len(batch)
        for each, result in zip(batch, results, strict=True):
            if isinstance(result, Exception):
                each.done.set_exception(result)
            else:
                each.done.set_result(result)


def _unless_refused(save: Callable[[], Saved]) -> Saved | NotAcceptedError:
    # A refusal comes before any write, so it does not spoil the others' transaction.
    try:
        return save()
    except NotAcceptedError as refusal:
        return refusal
