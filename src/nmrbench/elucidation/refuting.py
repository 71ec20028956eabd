"""The one piece of evidence that speaks most against a wrong answer."""

from dataclasses import dataclass
from functools import lru_cache

from nmrbench.chem import Nucleus, Peak
from nmrbench.elucidation.targets import Peaks, Spectra
from nmrbench.elucidation.verification import PeakMatch, assign
from nmrbench.errors import InputError

# A peak must fit the answer this much worse than the key, or the difference may be the predictor's error.
_MARGIN = 1.5
_MISSING_COST = 5.0

_assigned_key = lru_cache(maxsize=64)(assign)


@dataclass(frozen=True)
class Refutation:
    nucleus: Nucleus
    peak: Peak | None
    """None where the evidence is a peak's absence."""
    atoms: tuple[int, ...]
    """The answer's atoms that it concerns."""
    text: str


def refutation(
    answer_smiles: str,
    key_smiles: str,
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
) -> Refutation | None:
    """What the key explains and the answer does not. None if nothing does, or the engine cannot tell."""
    try:
        spectra = Spectra.read(h, c, relative_integrals, solvent)
        key, answer = _assigned_key(key_smiles, spectra), assign(answer_smiles, spectra)
    except InputError:
        return None
    reasons = [
        (wrong.cost - right.cost, Refutation(wrong.nucleus, wrong.peak, wrong.atoms, _describe(wrong)))
        for wrong, right in zip(answer.matches, key.matches, strict=True)
        if not right.problem
    ]
    # Where the key's own signals are missing, the list is defective and an absence proves nothing.
    defective = {signal.nucleus for signal in key.missing}
    for signal in answer.missing:
        if signal.nucleus not in defective:
            where = _ppm(signal.nucleus, signal.predicted)
            text = f"It should give a {signal.nucleus} signal near {where}, and no peak is left for it."
            reasons.append((_MISSING_COST, Refutation(signal.nucleus, None, signal.atoms, text)))
    weight, best = max(reasons, key=lambda reason: reason[0], default=(0.0, None))
    return best if weight >= _MARGIN else None


def _ppm(nucleus: Nucleus, shift: float) -> str:
    return f"{shift:.{2 if nucleus == '1H' else 1}f} ppm"


def _describe(match: PeakMatch) -> str:
    peak = f"The {match.nucleus} peak at {_ppm(match.nucleus, match.peak.shift)}"
    if match.predicted is None or match.residual is None:
        return f"{peak} has no atom to explain it."
    if match.problem and not match.problem.startswith("predicted"):
        return f"{peak}: {match.problem}."
    if abs(match.residual) < (0.15 if match.nucleus == "1H" else 1.5):
        return f"{peak}: its splitting does not fit the atom's neighbours."
    return f"{peak} would lie near {_ppm(match.nucleus, match.predicted)} in this structure."
