"""A condition is the information that a solver is given."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from nmrbench.chem import Evidence, Peak
    from nmrbench.problems import Problem

Spectra = Literal["1H+13C", "1H", "13C"]
Hint = Literal["reactants"]


class Condition(BaseModel):
    """Results are ranked together only under one condition."""

    model_config = ConfigDict(frozen=True)

    spectra: Spectra = "1H+13C"
    formula: bool = True
    hints: tuple[Hint, ...] = ()

    @property
    def label(self) -> str:
        """Such as "1H+13C+formula"."""
        return "+".join([self.spectra, *(["formula"] if self.formula else []), *self.hints])

    def evidence(self, problem: "Problem") -> "Evidence":
        """What the prompt shows of a problem, which is all that any solver reads."""
        from nmrbench.chem import Evidence

        h = problem.h if "1H" in self.spectra else ()
        c = problem.c if "13C" in self.spectra else ()
        if not self.formula:
            h = _with_ratios(h)
            c = tuple(replace(peak, carbons=None) for peak in c)
        return Evidence(
            formula=problem.formula if self.formula else None,
            h=tuple(map(_as_printed, h)),
            c=c,
            relative_integrals=not self.formula,
            solvent=problem.solvent,
            reactants=problem.reactants if "reactants" in self.hints else (),
        )


def _with_ratios(peaks: tuple["Peak", ...]) -> tuple["Peak", ...]:
    """Scale the integrals so that the smallest is 1, from the measured areas where every peak has one."""
    measured = all(peak.integral for peak in peaks)
    areas = [peak.integral if measured else peak.protons for peak in peaks]
    smallest = min(filter(None, areas), default=1)
    return tuple(
        replace(peak, protons=round(area / smallest, 2) if area else None)
        for peak, area in zip(peaks, areas, strict=True)
    )


def _as_printed(peak: "Peak") -> "Peak":
    """Without what a journal-style list leaves out: the measured area and the limits of its integration."""
    if peak.integral is None:
        return peak
    if peak.span and peak.multiplicity == "m":
        return replace(peak, integral=None, shift=round(sum(peak.span) / 2, 4))
    return replace(peak, integral=None, span=None)
