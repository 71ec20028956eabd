"""The grader as an Inspect scorer, for any task whose target is a SMILES."""

import anyio.to_thread
from inspect_ai.event import ErrorEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from nmrbench import scorers
from nmrbench.errors import InputError
from nmrbench.names import Expect
from nmrbench.scorers.inspect_metrics import METRICS

_CUT_OFF = ("max_tokens", "model_length")


@scorer(metrics=[make() for make in METRICS])
def structure_match(expect: Expect = "name") -> Scorer:
    """Score 1 if the answer is the target's molecule, and 0 otherwise.

    Args:
        expect: What the prompt asked for, "name" or "smiles". Either is read; this settles texts such as "CO".
    """
    if expect not in ("name", "smiles"):
        raise InputError(f'expect must be "name" or "smiles", not {expect!r}.')

    async def score(state: TaskState, target: Target) -> Score:
        events = transcript().events
        failed = any(isinstance(event, ErrorEvent) for event in events)
        truncated = any(isinstance(event, SampleLimitEvent) for event in events) or any(
            choice.stop_reason in _CUT_OFF for choice in state.output.choices[:1]
        )

        def grade() -> Score:
            if failed:
                return _as_score(
                    scorers.Grade(scorers.Outcome.ERROR, target.text, reason="The sample failed.")
                )
            return _as_score(
                scorers.grade(state.output.completion, target.text, expect=expect, truncated=truncated)
            )

        return await anyio.to_thread.run_sync(grade)

    return score


def _as_score(grade: "scorers.Grade") -> Score:
    return Score(
        value=float(grade.correct),
        answer=grade.answer,
        explanation=grade.explain(),
        metadata={**grade.as_dict(), "grader_version": scorers.GRADER_VERSION},
    )
