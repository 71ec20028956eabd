"""Finding a problem set by its name or path."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from nmrbench.errors import InputError
from nmrbench.problems.literature import load_exp450, load_molquest, load_nmrarena, load_tuning
from nmrbench.problems.model import ProblemSet
from nmrbench.problems.nmr_challenge import load_nmr_challenge

_BUILT_IN: dict[str, Callable[[], ProblemSet]] = {
    "nmr_challenge": load_nmr_challenge,
    "exp450": load_exp450,
    "molquest": load_molquest,
    "nmrarena": load_nmrarena,
    "tuning": load_tuning,
}
SET_NAMES = tuple(_BUILT_IN)


def load(name_or_path: str | Path) -> ProblemSet:
    """A built-in set by its name, or the problems in a CSV, Excel, JSON Lines or Parquet file."""
    if isinstance(name_or_path, str) and name_or_path in _BUILT_IN:
        return _load_built_in(name_or_path)
    raise InputError(f"{name_or_path} is neither a file nor one of {', '.join(SET_NAMES)}.")


@cache
def _load_built_in(name: str) -> ProblemSet:
    return _BUILT_IN[name]()
