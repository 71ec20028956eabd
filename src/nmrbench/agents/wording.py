"""A problem and its answer as text, the same for plain LLMs and agents."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from nmrbench.chem import Evidence, format_peaks

MAX_ANSWERS = 10


@cache
def prompt_text(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.txt").read_text(encoding="utf-8").strip()


def describe(evidence: Evidence) -> str:
    """The evidence in full, and nothing else."""
    lines = [f"Molecular formula: {evidence.formula or 'not given'}"]
    if evidence.solvent:
        lines.append(f"Solvent: {evidence.solvent}")
    if evidence.h:
        lines.append(f"1H NMR: {format_peaks(evidence.h, '1H', relative=evidence.relative_integrals)}")
    if evidence.c:
        lines.append(f"13C NMR: {format_peaks(evidence.c, '13C')}")
    if evidence.h and evidence.relative_integrals:
        lines.append(prompt_text("relative_integrals"))
    if evidence.reactants:
        lines.append(f"It was made from (SMILES): {', '.join(evidence.reactants)}")
    return "\n".join(lines)


def ranked_answer(structures: Iterable[str]) -> str:
    """A completion that the scorer reads as ranked candidates."""
    lines = [f"{rank}. {smiles}" for rank, smiles in zip(range(1, MAX_ANSWERS + 1), structures, strict=False)]
    return "\n".join(["<answer>", *lines, "</answer>"])
