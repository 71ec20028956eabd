"""The NMRAgent loop: plan, execute and verify, until a structure is accepted or the rounds run out."""

from dataclasses import replace

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.util import LimitExceededError, span

from nmrbench.agents.briefing import Briefing, round_report
from nmrbench.agents.case import Case
from nmrbench.agents.executor import Aim, Executor, Orders
from nmrbench.agents.findings import atom_indexes
from nmrbench.agents.pool import fits_formula
from nmrbench.agents.replies import MalformedReplyError, ask
from nmrbench.agents.settings import AgentSettings
from nmrbench.agents.submission import submit
from nmrbench.agents.trace import TRACE_KEY, Match, Plan, Review, Round, ShownCandidate, Trace
from nmrbench.agents.wording import MAX_ANSWERS
from nmrbench.chem import formula_of, to_mol
from nmrbench.elucidation import Candidate
from nmrbench.elucidation.knowledge import CaseMemory


class AgentRun:
    """One case. Unless a memory is given, it starts with an empty one."""

    def __init__(
        self, case: Case, settings: AgentSettings, memory: CaseMemory | None = None, context: str = ""
    ) -> None:
        self.trace = Trace()
        self._formula = case.evidence.formula
        self._settings = settings
        self._briefing = Briefing(case, settings, memory or CaseMemory(), context)
        self._executor = Executor(case, settings)
        self._orders = Orders(settings.seed)
        self._accepted: Candidate | None = None

    @property
    def candidates(self) -> list[Candidate]:
        """The accepted structure, then the others by their fit."""
        best = self._executor.pool.best(MAX_ANSWERS)
        if self._accepted is None:
            return best
        return [self._accepted, *(each for each in best if each.smiles != self._accepted.smiles)][
            :MAX_ANSWERS
        ]

    async def solve(self, state: TaskState) -> TaskState:
        try:
            while self._accepted is None and len(self.trace.rounds) < self._settings.rounds:
                await self._round()
            self.trace.stop = "accepted" if self._accepted else "rounds"
        except LimitExceededError:
            self.trace.stop = "limit"
            await self._search_if_empty(self.trace.rounds[-1])
            raise
        finally:
            self._submit(state)
        return state

    async def _round(self) -> None:
        earlier = list(self.trace.rounds)
        current = Round(number=len(earlier) + 1)
        self.trace.rounds.append(current)
        async with span(f"Round {current.number}", type="loop"):
            try:
                current.plan = await self._plan(earlier, current)
                current.steps += await self._executor.run(current.plan, self._orders)
                await self._search_if_empty(current)
                shown = self._show(current)
                current.review = await self._review(earlier, current, shown)
                await self._follow(current.review, current, shown)
            finally:
                transcript().info(round_report(current, self.candidates), source="nmr_agent")

    async def _plan(self, earlier: list[Round], current: Round) -> Plan:
        if not self._settings.planner:
            return Plan()
        question = await self._briefing.for_planner(earlier, self.candidates)
        try:
            return await ask("planner", question, Plan, repairs=self._settings.repairs)
        except MalformedReplyError as fault:
            current.notes.append(f"The planner's reply was unusable, so the default plan ran. {fault}")
            return Plan()

    async def _search_if_empty(self, current: Round) -> None:
        """Neither an idle plan nor a spent budget leaves the answer empty, as the engine needs no tokens."""
        if not self._executor.pool and not any(step.tool == "generation" for step in current.steps):
            current.notes.append("The pool was empty, so the default plan ran.")
            current.steps += await self._executor.run(Plan(), replace(self._orders, aim=None))
            self._show(current)

    def _show(self, current: Round) -> list[Candidate]:
        shown = self.candidates
        current.candidates = [
            ShownCandidate(
                smiles=each.smiles,
                cost=each.cost,
                sources=list(each.sources),
                fits=each.verification.accepted,
            )
            for each in shown
        ]
        return shown

    async def _review(self, earlier: list[Round], current: Round, shown: list[Candidate]) -> Review | None:
        if not self._settings.verifier:
            return _review_by_rule(shown, earlier)
        question = await self._briefing.for_verifier(earlier, current, shown)
        try:
            return await ask(
                "verifier",
                question,
                Review,
                repairs=self._settings.repairs,
                check=lambda review: _check_references(review, shown),
            )
        except MalformedReplyError as fault:
            current.notes.append(f"The verifier's reply was unusable, so the search is retried. {fault}")
            return None

    async def _follow(self, review: Review | None, current: Round, shown: list[Candidate]) -> None:
        if review is None:
            self._orders = self._orders.after("need_retry", None)
            return
        own = [*review.proposals, *([review.smiles] if review.smiles else [])]
        unseen = [each for each in own if each not in {candidate.smiles for candidate in shown}]
        if unseen and self._settings.proposals:
            current.steps.append(await self._executor.propose(unseen, "verifier"))
        if review.verdict in ("need_bigger_pool", "need_retry"):
            self._orders = self._orders.after(review.verdict, None)
            return
        smiles = review.smiles or shown[review.candidate - 1].smiles
        subject = self._executor.pool.find(smiles)
        if subject is None or not fits_formula(smiles, self._formula):
            fits = fits_formula(smiles, self._formula)
            reason = "it is not in the pool" if fits else f"it is {formula_of(smiles)}, not {self._formula}"
            current.notes.append(f"The verdict on `{smiles}` was refused: {reason}.")
            self._orders = self._orders.after("need_retry", None)
        elif review.verdict == "accept":
            self._accepted = subject
        elif review.atoms:
            self._orders = self._orders.after("need_opt", Aim(smiles, atom_indexes(smiles, review.atoms)))
        else:
            suspects = tuple(subject.verification.suspect_atoms)
            self._orders = self._orders.after("need_opt", Aim(subject.smiles, suspects))

    def _submit(self, state: TaskState) -> None:
        trace, candidates = self.trace, self.candidates
        trace.accepted = self._accepted is not None
        if candidates:
            verification = candidates[0].verification
            trace.smiles = verification.smiles
            trace.unused_atoms = list(verification.unused_atoms)
            trace.matches = [
                Match(
                    nucleus=match.nucleus,
                    shift=match.peak.shift,
                    atoms=list(match.atoms),
                    predicted=match.predicted,
                    residual=match.residual,
                    problem=match.problem,
                )
                for match in verification.matches
            ]
        state.store.set(TRACE_KEY, trace.model_dump(mode="json"))
        state.metadata["accepted"] = trace.accepted
        remark = "Accepted by the verifier." if trace.accepted else f"Unaccepted (stopped by: {trace.stop})."
        submit(
            state,
            "nmrbench/nmr_agent",
            [*(each.smiles for each in candidates), *self._executor.unscored],
            remark,
        )


def _check_references(review: Review, shown: list[Candidate]) -> None:
    """A verdict on a structure must name one that exists, and atoms that it has."""
    if review.verdict in ("need_bigger_pool", "need_retry"):
        return
    if not review.smiles and review.candidate > len(shown):
        raise MalformedReplyError(f"There is no candidate {review.candidate}: the list has {len(shown)}.")
    smiles = review.smiles or shown[review.candidate - 1].smiles
    if any(not atom.GetAtomicNum() or atom.GetAtomMapNum() for atom in to_mol(smiles).GetAtoms()):
        raise MalformedReplyError("Write smiles without atom numbers or wildcards.")
    if review.verdict == "need_opt":
        atom_indexes(smiles, review.atoms)


def _review_by_rule(shown: list[Candidate], earlier: list[Round]) -> Review:
    """Stands in for a verifier that is switched off: trust the engine's check, and alternate the remedies."""
    if shown and shown[0].verification.accepted:
        return Review(verdict="accept", analysis="It passes the engine's check.")
    verdict = "need_opt" if shown and len(earlier) % 2 == 0 else "need_bigger_pool"
    return Review.model_validate({"verdict": verdict, "analysis": "It fails the engine's check."})
