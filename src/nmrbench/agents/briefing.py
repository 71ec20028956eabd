"""What the planner and the verifier are told, and what the transcript shows of a round."""

from asyncio import to_thread
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nmrbench.agents.case import Case
from nmrbench.agents.executor import TOOL_FAILURES
from nmrbench.agents.findings import candidate_table, entry_list, peak_atom_table, recollection_list
from nmrbench.agents.settings import AgentSettings
from nmrbench.agents.trace import Round, Step
from nmrbench.agents.wording import describe
from nmrbench.elucidation import Candidate
from nmrbench.elucidation.knowledge import CaseMemory, Entry, KnowledgeGraph

_ENTRIES_SHOWN = 5
_ANALYSIS_SHOWN = 1500


@dataclass(frozen=True)
class Briefing:
    case: Case
    settings: AgentSettings
    memory: CaseMemory
    context: str = ""

    async def for_planner(self, earlier: Sequence[Round], best: Sequence[Candidate]) -> str:
        sections = self._background(earlier)
        formula = self.case.evidence.formula
        if self.settings.graph and formula:
            known = await self._from_graph(lambda graph: graph.find(formula=formula, limit=_ENTRIES_SHOWN))
            sections["Known compounds with this formula"] = known
        if earlier:
            sections["Best candidates so far"] = candidate_table(best)
        switches = ("retrieval", "generation", "optimisation", "proposals", "graph")
        if off := [part for part in switches if not getattr(self.settings, part)]:
            sections["Switched off in this run"] = ", ".join(off)
        sections["Now"] = f"Plan round {len(earlier) + 1} of at most {self.settings.rounds}."
        return _joined(sections)

    async def for_verifier(self, earlier: Sequence[Round], current: Round, best: Sequence[Candidate]) -> str:
        sections = self._background(earlier)
        sections["Tools run in this round"] = _step_list(current.steps)
        sections["Candidates"] = candidate_table(best)
        for number, candidate in enumerate(best, start=1):
            sections[f"Candidate {number}"] = peak_atom_table(candidate.verification)
        if self.settings.graph and best:
            near = await self._from_graph(
                lambda graph: graph.neighbours(best[0].smiles, limit=_ENTRIES_SHOWN)
            )
            sections["Known compounds near candidate 1"] = near
        sections["Now"] = f"Judge round {current.number} of at most {self.settings.rounds}."
        return _joined(sections)

    def _background(self, earlier: Sequence[Round]) -> dict[str, str]:
        evidence = self.case.evidence
        sections = {"Evidence": describe(evidence)}
        if self.context:
            sections["Context from the chemist"] = self.context
        if self.settings.memory:
            sections["Confirmed cases"] = recollection_list(self.memory.recall(evidence.h, evidence.c))
        return sections | {f"Round {past.number}": _outcome(past) for past in earlier}

    async def _from_graph(self, query: Callable[[KnowledgeGraph], list[Entry]]) -> str:
        try:
            return entry_list(
                await to_thread(query, await self.case.references.graph(self.settings.organisms))
            )
        except TOOL_FAILURES as failure:
            return f"The knowledge graph FAILED: {failure}"


def round_report(current: Round, best: Sequence[Candidate]) -> str:
    """For the transcript."""
    sections = {
        f"Round {current.number}": f"Plan: {current.plan.analysis or 'no analysis'}\n\n{_outcome(current)}",
        "Candidates": candidate_table(best),
    }
    if best:
        sections["Peaks and atoms of candidate 1"] = peak_atom_table(best[0].verification)
    return _joined(sections)


def _outcome(past: Round) -> str:
    parts = [_step_list(past.steps)]
    if review := past.review:
        shown = past.candidates[review.candidate - 1 : review.candidate]
        subject = review.smiles or (shown[0].smiles if shown else None)
        about = f" on `{subject}`" if subject else ""
        parts.append(f"Verdict{about}: **{review.verdict}**. {review.analysis[:_ANALYSIS_SHOWN]}")
    return "\n\n".join([*parts, *past.notes])


def _step_list(steps: Sequence[Step]) -> str:
    lines = [
        f"- {step.tool} FAILED: {step.failure}"
        if step.failure
        else f"- {step.tool}: {step.found} found, {step.added} new. {step.note}"
        for step in steps
    ]
    return "\n".join(lines) or "No tool was run."


def _joined(sections: dict[str, str]) -> str:
    return "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
