"""Drawing and writing the problems' pages. This is most of a report's work, and runs in worker processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from nmrbench import chem, elucidation
from nmrbench.agents.trace import Trace
from nmrbench.chem.drawing import molecule_svg
from nmrbench.chem.spectrum_drawing import spectrum_svg
from nmrbench.problems import Problem, audit
from nmrbench.reports.rendering import problem_path, write_page
from nmrbench.reports.sheets import AgentRun, Sheet, Vote
from nmrbench.scorers import differing_atoms

DRAWN_MISTAKES = 3
_LISTED_MISTAKES = 40
_PIXELS_PER_PEAK = 13


@dataclass(frozen=True)
class _Mistake:
    votes: list[Vote]
    formula: str
    drawing: Markup
    refutation: elucidation.Refutation | None
    peak: int | None = None
    """The refuting peak's place in its spectrum."""

    @property
    def name(self) -> str | None:
        """The answer as it was written, unless that was SMILES too."""
        answer = self.votes[0].answer
        return answer if answer and chem.read_smiles(answer) is None else None


@dataclass(frozen=True)
class _Spectrum:
    nucleus: chem.Nucleus
    drawing: Markup
    width: int
    peak_list: str


@dataclass(frozen=True)
class _Evidence:
    run: AgentRun
    trace: Trace
    drawing: Markup


def write_problem_pages(sheets: Sequence[Sheet], site: Path, *, public: bool) -> None:
    for sheet in sheets:
        problem = sheet.problem
        mistakes = [_mistake(votes, problem) for votes in sheet.mistakes[:DRAWN_MISTAKES]]
        spectra: tuple[tuple[chem.Nucleus, Sequence[chem.Peak]], ...] = (
            ("1H", problem.h),
            ("13C", problem.c),
        )
        write_page(
            site,
            problem_path(sheet.problem_set, problem.id),
            "problem.html",
            public=public,
            sheet=sheet,
            problem=problem,
            key=Markup(molecule_svg(problem.smiles, label="The key")) if problem.smiles else None,
            findings=audit(problem) if problem.smiles and problem.flags else [],
            spectra=[_spectrum(nucleus, peaks, mistakes) for nucleus, peaks in spectra if peaks],
            mistakes=mistakes,
            rarer=sheet.mistakes[DRAWN_MISTAKES : DRAWN_MISTAKES + _LISTED_MISTAKES],
            evidence=[_evidence(run) for run in sheet.agent_runs],
        )


def _mistake(votes: list[Vote], problem: Problem) -> _Mistake:
    smiles = votes[0].smiles
    mol = chem.read_smiles(smiles)
    if mol is None:
        return _Mistake(votes, "", Markup(), None)
    drawing = molecule_svg(mol, highlight=differing_atoms(problem.smiles, mol)[1], label="A wrong answer")
    refutation = elucidation.refutation(
        smiles, problem.smiles, h=problem.h, c=problem.c, solvent=problem.solvent
    )
    peak = None
    if refutation and refutation.peak:
        peak = (problem.h if refutation.nucleus == "1H" else problem.c).index(refutation.peak)
    return _Mistake(votes, chem.formula_of(mol), Markup(drawing), refutation, peak)


def _spectrum(nucleus: chem.Nucleus, peaks: Sequence[chem.Peak], mistakes: list[_Mistake]) -> _Spectrum:
    refuting = [
        mistake.peak
        for mistake in mistakes
        if mistake.peak is not None and mistake.refutation and mistake.refutation.nucleus == nucleus
    ]
    width = max(320, min(720, _PIXELS_PER_PEAK * len(peaks)))
    drawing = spectrum_svg(peaks, nucleus, highlight=refuting, width=width)
    return _Spectrum(nucleus, Markup(drawing), width, chem.format_peaks(peaks, nucleus))


def _evidence(run: AgentRun) -> _Evidence:
    trace = Trace.model_validate_json(run.evidence)
    mol = chem.read_smiles(trace.smiles or "")
    if mol is None:
        return _Evidence(run, trace, Markup())
    for atom in mol.GetAtoms():
        atom.SetProp("atomNote", str(atom.GetIdx() + 1))
    doubted = [atom for match in trace.matches if match.problem for atom in match.atoms]
    return _Evidence(run, trace, Markup(molecule_svg(mol, highlight=doubted, label="The agent's answer")))
