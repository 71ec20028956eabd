import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput
from inspect_ai.solver import solver

from nmrbench.scorers.inspect_scorer import structure_match

KEY = "C/C=C/CO"


@solver
def echo():
    """Replies with its input, except where that says to fail or to run out of tokens."""

    async def solve(state, generate):
        if state.input_text == "fail":
            raise RuntimeError("The provider is down.")
        stop = "max_tokens" if state.input_text.endswith("...") else "stop"
        state.output = ModelOutput.from_content("script", state.input_text, stop_reason=stop)
        return state

    return solve


def run(folder, responses, metadata=None, **options):
    samples = [
        Sample(text, target=KEY, metadata=given)
        for text, given in zip(responses, metadata or [None] * 9, strict=False)
    ]
    task = Task(samples, solver=echo(), scorer=structure_match(), fail_on_error=False, score_on_error=True)
    (log,) = eval(task, log_dir=str(folder), display="none", **options)
    assert log.status == "success"
    return log


def metrics(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def test_the_summary_keeps_every_sample_in_the_denominator(tmp_path):
    responses = [
        "(E)-but-2-en-1-ol",
        "but-2-en-1-ol",
        "(Z)-but-2-en-1-ol",
        "fail",
        "It is but-2-en-1-ol, or...",
    ]
    metadata = [
        {"difficulty": "easy", "flags": []},
        {"difficulty": "easy", "flags": ["missing_carbons"]},
        *[{"difficulty": "hard", "flags": []}] * 3,
    ]
    log = run(tmp_path, responses, metadata, epochs=2)
    assert metrics(log) == pytest.approx(
        {
            "accuracy": 0.4,
            "accuracy_easy": 1,
            "accuracy_hard": 0,
            "accuracy_unflagged": 0.25,
            "accuracy_stereo_free": 0.6,
            "accuracy_strict": 0.2,
            "formula_match": 0.6,
            "tanimoto": 0.6,
            "wrong_stereo": 0.2,
            "error": 0.2,
            "truncated": 0.2,
            # That of five problems: a second epoch with the same answers adds nothing.
            "stderr": (0.4 * 0.6 / 4) ** 0.5,
        }
    )
    score = log.samples[2].scores["structure_match"]
    assert score.answer == "(Z)-but-2-en-1-ol"
    assert "wrong_stereo" in score.explanation
    assert KEY in score.explanation


def test_ranked_answers_and_clusters(tmp_path):
    def ranking(place):
        return "\n".join(f"{n}. {KEY if n == place else 'C' * (n + 2)}" for n in range(1, 11))

    log = run(tmp_path, [ranking(place) for place in (1, 1, 4, 9)], [{"cluster": name} for name in "aabb"])
    assert [metrics(log)[name] for name in ("top_1", "top_5", "top_10", "stderr")] == [0.5, 0.75, 1, 0.5]


def test_a_log_is_reviewed_and_regraded_as_the_docs_say(tmp_path, cli):
    log = run(tmp_path, ["<answer>zorbitol</answer>", "crotyl alcohol", "fail"])
    review = tmp_path / "rulings.csv"
    assert cli("resolve", log.location, "--review", review)[0] == 0
    review.write_text(review.read_text().replace("zorbitol,,", "zorbitol,CC=CCO,"))

    command = ["score", log.location, "--scorer", "nmrbench/structure_match", "-S", f"overrides={review}"]
    inspect = Path(sys.executable).with_name("inspect")
    subprocess.run(
        [inspect, *command, "--action", "overwrite", "--overwrite"], check=True, capture_output=True
    )

    regraded = read_eval_log(log.location)
    assert (metrics(log)["accuracy"], metrics(regraded)["accuracy"]) == pytest.approx((1 / 3, 2 / 3))
    assert metrics(regraded)["error"] == pytest.approx(1 / 3)
    details = regraded.samples[0].scores["structure_match"].metadata
    assert details["route"] == "override"
    assert details["overrides"]
