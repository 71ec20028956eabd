"""Compilation of the engine's inner loops."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from nmrbench.files import cache_dir

Function = TypeVar("Function", bound=Callable[..., object])

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

# Numba compiles a function again for each width of integer and each literal, so arguments go through this.
as_int = cast(Callable[[object], int], np.int64)

# Numba notices a change only in a function's own file, so the cache is keyed by all of them.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CACHE = cache_dir() / "compiled" / hashlib.sha256(_SOURCES).hexdigest()[:16]


_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def inner(function: Function) -> Function:
    """For what only other kernels call, which compiles faster with no way in from Python."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code in our cache folder."""
    users_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_cache
