"""The trained files that the engine ships with. `training/` makes them."""

from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.kernels.network import Network
from nmrbench.elucidation.kernels.prior import Counts, fill

WEIGHTS = Path(__file__).with_name("weights")
SOLVENTS = (None, "CDCl3", "DMSO-d6")
"""The networks have a head for each. The first serves any other solvent, or an unknown one."""


class Calibration(BaseModel):
    """What is fitted to the tuning problems once the networks are trained."""

    carbon_sigma: float
    proton_sigma: float
    """From the accurate network's error scales to 68% intervals."""
    ranking: list[float]
    """The weight of each term of the accurate network's score, then of the fast one's."""
    found: list[float]
    """A logistic model of whether the true structure is among a search's candidates."""
    misfit_limit: float
    """The misfit above which a structure is not accepted."""


@cache
def calibration() -> Calibration:
    return Calibration.model_validate_json((WEIGHTS / "calibration.json").read_bytes())


def network(name: str, solvent: str | None = None) -> Network:
    """The "fast" one also takes pieces, and guides the search. The "accurate" one ranks what it finds."""
    heads = _network(name)
    return heads._replace(output=heads.output[SOLVENTS.index(solvent if solvent in SOLVENTS else None)])


@cache
def _network(name: str) -> Network:
    with np.load(WEIGHTS / f"{name}.npz") as saved:
        return Network(*(_aligned(saved[field]) for field in Network._fields))


@cache
def environment_counts() -> Counts:
    with np.load(WEIGHTS / "environments.npz") as saved:
        keys, occurrences = (
            np.cumsum(saved["key_steps"], dtype=np.uint32),
            saved["occurrences"].astype(np.float32),
        )
    size = 1 << (3 * len(keys) // 2).bit_length()
    counts = Counts(np.zeros(size, np.uint32), np.zeros(size, np.float32))
    fill(counts, keys, occurrences)
    return counts


def _aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line, which vector loads need to run at full speed."""
    padded = np.empty(values.size + 16, np.float32)
    start = -padded.ctypes.data % 64 // 4
    aligned = padded[start : start + values.size].reshape(values.shape)
    aligned[...] = values
    return aligned
