"""The grader as an Inspect scorer, for any task whose target is a SMILES."""

import anyio.to_thread
from inspect_ai.event import ErrorEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from nmrbench import scorers
from nmrbench.names import Expect, Resolver
from nmrbench.names.resolver import check_expect
from nmrbench.scorers.inspect_metrics import METRICS

_CUT_OFF = ("max_tokens", "model_length")


@scorer(metrics=[make() for make in METRICS])
def structure_match(
    expect: Expect = "name", overrides: str | None = None, web: bool = False, web_cache: str | None = None
) -> Scorer:
    """Score 1 if the answer is the target's molecule, and 0 otherwise.

    Args:
        expect: What the prompt asked for, "name" or "smiles". It settles texts such as "CO".
        overrides: A table of a reviewer's rulings on answers.
        web: Whether to ask PubChem and CIR about names that are unknown offline.
        web_cache: The file of their answers. Without `web`, it is replayed and nothing is asked.
    """
    check_expect(expect)
    resolver = Resolver(overrides, web, web_cache)
    provenance = {"grader_version": scorers.GRADER_VERSION, "overrides": resolver.overrides_digest}

    async def score(state: TaskState, target: Target) -> Score:
        events = transcript().events
        failed = any(isinstance(event, ErrorEvent) for event in events)
        truncated = any(isinstance(event, SampleLimitEvent) for event in events) or any(
            choice.stop_reason in _CUT_OFF for choice in state.output.choices[:1]
        )

        def judge() -> Score:
            if failed:
                grade = scorers.Grade(scorers.Outcome.ERROR, target.text, reason="The sample failed.")
            else:
                # A solver that writes SMILES whatever the prompt asked for says so.
                response, written_as = state.output.completion, state.metadata.get("answer_format", expect)
                grade = scorers.grade(
                    response, target.text, expect=written_as, truncated=truncated, resolver=resolver
                )
            metadata = {**grade.as_dict(), **provenance}
            return Score(
                value=float(grade.correct),
                answer=grade.answer,
                explanation=grade.explain(),
                metadata=metadata,
            )

        # In the event loop, a slow name would stall every other sample.
        return await anyio.to_thread.run_sync(judge)

    return score
