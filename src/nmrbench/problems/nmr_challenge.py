"""The 112 keyed problems of NMR-Challenge.com, as ATOMSLab/LLM-NMR publishes them."""

import csv
import re
from functools import cache
from statistics import fmean
from zipfile import ZipFile

from pydantic import BaseModel, Field, TypeAdapter

from nmrbench import downloads
from nmrbench.chem import Peak
from nmrbench.problems.model import Difficulty, ProblemSet
from nmrbench.problems.posing import make_problem

# The authors publish this. It only keeps the answers away from crawlers.
_PASSWORD = b"Llmhack904"
_LEVELS = {"easy": Difficulty.EASY, "medium": Difficulty.MODERATE, "hard": Difficulty.HARD}

# MNova's letters, with our name and the neighbours that each stands for. Its "h" is a hextet, not a heptet.
_SPLITTINGS = {
    "hept": ("sept", 6),
    "h": ("sext", 5),
    "p": ("p", 4),
    "q": ("q", 3),
    "t": ("t", 2),
    "d": ("d", 1),
}


class _Multiplet(BaseModel):
    shift: float
    range: tuple[float, float]
    hydrogens: int
    integral: float
    kind: str = Field(alias="class")
    j_values: list[float]


class _Spectrum(BaseModel):
    nmr_challenge_id: int
    formula: str
    peaks: list[_Multiplet]


def load_nmr_challenge() -> ProblemSet:
    protons = _spectra("human_comparison_benchmark/nmr")
    carbons = _spectra("human_comparison_benchmark/cnmr")
    problems = []
    with ZipFile(downloads.fetch("nmr_challenge/answer_keys.zip")) as archive:
        for level, difficulty in _LEVELS.items():
            member = f"answer_keys/human_comparison_benchmark_answerkey/ids_{level}.csv"
            for row in csv.DictReader(archive.read(member, _PASSWORD).decode("utf-8-sig").splitlines()):
                number = row["NMR_Challenge_ID"]
                h = [_proton_peak(peak) for peak in protons[number].peaks]
                # Everything but the shift in a 13C list is an artefact of treating it as a 1H spectrum.
                c = [Peak(peak.shift) for peak in carbons[number].peaks]
                problems.append(
                    make_problem(
                        number,
                        row["SMILES"],
                        h,
                        c,
                        difficulty=difficulty,
                        name=row["TrueNames"],
                        cluster=number,
                    )
                )
    problems.sort(key=lambda problem: int(problem.id))
    return ProblemSet("nmr_challenge", tuple(problems), private=True)


@cache
def hnmr_numbering() -> dict[str, str]:
    """Our id (the `human_comparison` number) for each number of the authors' `hnmr_benchmark` copy.

    The copies are matched by their spectra. Three of the ids have no key, and so are not in the set.
    """

    def signature(spectrum: _Spectrum) -> tuple[object, ...]:
        return spectrum.formula, *(peak.shift for peak in spectrum.peaks)

    ours = {signature(spectrum): id for id, spectrum in _spectra("human_comparison_benchmark/nmr").items()}
    return {number: ours[signature(spectrum)] for number, spectrum in _spectra("hnmr_benchmark").items()}


def _spectra(folder: str) -> dict[str, _Spectrum]:
    reader = TypeAdapter(list[_Spectrum])
    with ZipFile(downloads.fetch("nmr_challenge/datasets.zip")) as archive:
        return {
            str(spectrum.nmr_challenge_id): spectrum
            for name in archive.namelist()
            if name.startswith(f"datasets/{folder}/") and name.endswith(".json")
            for spectrum in reader.validate_json(archive.read(name))
        }


def _proton_peak(multiplet: _Multiplet) -> Peak:
    splittings = [_SPLITTINGS[letter] for letter in re.findall("|".join(_SPLITTINGS), multiplet.kind)]
    return Peak(
        shift=multiplet.shift,
        protons=multiplet.hydrogens,
        multiplicity="".join(name for name, _ in splittings) or multiplet.kind,
        couplings=_one_coupling_per_splitting(multiplet.j_values, [count for _, count in splittings]),
        span=(min(multiplet.range), max(multiplet.range)),
        integral=multiplet.integral,
    )


def _one_coupling_per_splitting(values: list[float], neighbours: list[int]) -> tuple[float, ...]:
    """MNova lists a coupling once for each neighbour, and names the splittings from the largest down."""
    remaining = iter(sorted(values, reverse=True))
    return tuple(round(fmean(next(remaining) for _ in range(count)), 2) for count in neighbours)
