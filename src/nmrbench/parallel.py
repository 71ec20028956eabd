"""Worker processes for CPU-bound work."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TypeVar

from nmrbench.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# The workers already fill the cores, and one thread keeps sums in a fixed order.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky would take a worker that has merely loaded the engine for a leaking one, and restart it.
_WORKER_ENVIRONMENT = _ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


def worker_count() -> int:
    """`NMRBENCH_WORKERS`, or the cores that this process may use."""
    import loky

    setting = os.environ.get("NMRBENCH_WORKERS") or str(loky.cpu_count())
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"NMRBENCH_WORKERS must be a whole number from 1 up, not {setting!r}.")
    return int(setting)


def process_pool() -> Executor:
    """The shared pool. Its workers are fresh interpreters, because forking beside a JVM hangs.

    loky, unlike multiprocessing, does not run the user's script again in each worker.
    """
    import loky

    pool: Executor = loky.get_reusable_executor(worker_count(), timeout=60, env=_WORKER_ENVIRONMENT)
    return pool


def map_in_processes(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` in order over the pool. Pass batches as items when each call is short."""
    if len(items) < 2 or worker_count() == 1:
        return map(function, items)
    return process_pool().map(function, items)
