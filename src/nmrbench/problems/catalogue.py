"""Finding a problem set by its name or path."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from nmrbench.errors import InputError
from nmrbench.problems.literature import load_exp450, load_molquest, load_nmrarena, load_tuning
from nmrbench.problems.model import ProblemSet
from nmrbench.problems.nmr_challenge import load_nmr_challenge
from nmrbench.problems.reading import read_problems
from nmrbench.problems.scaffold_split import load_scaffold_split


def _load_practice() -> ProblemSet:
    return ProblemSet("practice", read_problems(Path(__file__).with_name("practice.jsonl")))


_BUILT_IN: dict[str, Callable[[], ProblemSet]] = {
    "nmr_challenge": load_nmr_challenge,
    "exp450": load_exp450,
    "molquest": load_molquest,
    "nmrarena": load_nmrarena,
    "scaffold_split": lambda: load_scaffold_split(load),
    "practice": _load_practice,
    "tuning": load_tuning,
}
SET_NAMES = tuple(_BUILT_IN)


def load(
    name_or_path: str | Path,
    *,
    need_spectra: bool = True,
    on_progress: Callable[[int, int], None] | None = None,
) -> ProblemSet:
    """A built-in set by its name, or the problems in a CSV, Excel, JSON Lines or Parquet file.

    A file's set is private, and is named after the file. `on_progress` gets the rows read and their total.
    """
    if isinstance(name_or_path, str) and name_or_path in _BUILT_IN:
        return _load_built_in(name_or_path)
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise InputError(f"{str(name_or_path)!r} is neither a file nor one of {', '.join(SET_NAMES)}.")
    # A file must never pass for a built-in set.
    name = f"custom_{path.stem}" if path.stem.casefold() in _BUILT_IN else path.stem
    problems = read_problems(path, need_spectra=need_spectra, on_progress=on_progress)
    return ProblemSet(name, problems, private=True)


@cache
def _load_built_in(name: str) -> ProblemSet:
    return _BUILT_IN[name]()
