"""The figures of Inspect's summary. Each sees every epoch of every sample, whatever its outcome."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from inspect_ai.scorer import Metric, SampleScore, Value, metric
from inspect_ai.scorer import stderr as inspect_stderr

from nmrbench.scorers.outcomes import Outcome

_DIFFICULTY_ORDER = {"easy": 0, "moderate": 1, "hard": 2}


@metric(scores="unreduced")
def accuracy() -> Metric:
    """The share of attempts that are correct."""
    return _accuracy


@metric(scores="unreduced")
def stderr() -> Metric:
    """The standard error of accuracy, clustered by the samples' `cluster`, or else by sample."""

    def compute(scores: list[SampleScore]) -> Value:
        clustered = [
            sample.model_copy(update={"sample_metadata": {"cluster": _cluster(sample)}}) for sample in scores
        ]
        return inspect_stderr(cluster="cluster")(clustered)  # type: ignore[arg-type]

    return compute


@metric(scores="unreduced")
def subsets() -> Metric:
    """Accuracy by `difficulty`, and on the samples without `flags`, where the samples have these."""

    def compute(scores: list[SampleScore]) -> Value:
        groups = defaultdict(list)
        for sample in sorted(scores, key=lambda s: _DIFFICULTY_ORDER.get(_given(s).get("difficulty", ""), 3)):
            if difficulty := _given(sample).get("difficulty"):
                groups[f"accuracy_{difficulty}"].append(sample)
        if unflagged := [sample for sample in scores if not _given(sample).get("flags", True)]:
            groups["accuracy_unflagged"] = unflagged
        return {name: _accuracy(group) for name, group in groups.items()}

    return compute


@metric(scores="unreduced")
def closeness() -> Metric:
    """Accuracy under other papers' rules, formula match and Tanimoto similarity (0 without a structure)."""

    def compute(scores: list[SampleScore]) -> Value:
        details = {
            "accuracy_stereo_free": "correct_stereo_free",
            "accuracy_strict": "correct_strict",
            "formula_match": "formula_match",
            "tanimoto": "similarity",
        }
        return {name: _mean([_found(s).get(detail) or 0 for s in scores]) for name, detail in details.items()}

    return compute


@metric(scores="unreduced")
def top_k() -> Metric:
    """Top-1, top-5 and top-10 accuracy, if any answer was a ranked list."""

    def compute(scores: list[SampleScore]) -> Value:
        if all(len(_found(sample).get("candidates", ())) < 2 for sample in scores):
            return {}
        ranks = [_found(sample).get("rank") for sample in scores]
        return {f"top_{k}": fmean(rank is not None and rank <= k for rank in ranks) for k in (1, 5, 10)}

    return compute


@metric(scores="unreduced")
def outcomes() -> Metric:
    """The share of each outcome that occurred, other than `correct`."""

    def compute(scores: list[SampleScore]) -> Value:
        counts = Counter(_found(sample).get("outcome") for sample in scores)
        wrong = (outcome for outcome in Outcome if outcome is not Outcome.CORRECT and counts[outcome])
        return {str(outcome): counts[outcome] / len(scores) for outcome in wrong}

    return compute


METRICS: tuple[Callable[[], Metric], ...] = (accuracy, stderr, subsets, closeness, top_k, outcomes)


def _accuracy(scores: list[SampleScore]) -> float:
    return _mean([sample.score.as_float() for sample in scores])


def _mean(values: list[float]) -> float:
    return fmean(values) if values else 0.0


def _cluster(sample: SampleScore) -> str:
    cluster = _given(sample).get("cluster")
    return f"sample {sample.sample_id}" if cluster is None else f"cluster {cluster}"


def _given(sample: SampleScore) -> dict[str, Any]:
    return sample.sample_metadata or {}


def _found(sample: SampleScore) -> dict[str, Any]:
    return sample.score.metadata or {}
