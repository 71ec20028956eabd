"""Inspect logs of scripted models. They prove the plumbing, not any model's accuracy."""

import json

import pytest
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput
from support.scripted import key_for, run, scripted, write_problems
from support.stores import write_rows

from nmrbench.agents.trace import TRACE_KEY
from nmrbench.analysis import add
from nmrbench.errors import InputError
from nmrbench.scorers.inspect_scorer import structure_match
from nmrbench.tasks.custom import custom


def script(messages):
    smiles = key_for(messages[-1].text)
    if "Br" in smiles:
        raise RuntimeError("scripted failure")
    if "Cl" in smiles:
        return ModelOutput.from_content("mockllm/scripted", "Let me think", stop_reason="max_tokens")
    return f"<answer>{smiles}</answer>"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    task = custom(file=str(write_problems(folder / "mine.csv")), prompt="cot")
    return run(task, folder, model=scripted(script), epochs=2, temperature=0.5)


def variant(log, path, samples, *, status="success", task_id=None, created=None, fresh=False):
    """The log as a kill, a retry or a shard would have left it."""
    copy = log.model_copy(deep=True)
    copy.samples, copy.status = copy.samples[samples], status
    copy.eval.eval_id, copy.eval.task_id = path.stem, task_id or log.eval.task_id
    copy.eval.created = created or log.eval.created
    for sample in copy.samples if fresh else ():
        sample.uuid = f"{path.stem}-{sample.uuid}"
    write_eval_log(copy, str(path))
    return path


def test_each_epoch_is_an_attempt_and_failures_stay_in_the_denominator(log, bench):
    add(bench.db, [log.location])
    (summary,) = add(bench.db, [log.location]).runs
    assert (summary.attempts, summary.n_correct, summary.complete) == (8, 4, True)
    assert bench.rows("SELECT outcome, count(*), max(attempt) FROM attempts GROUP BY ALL ORDER BY 1") == [
        ("correct", 4, 2),
        ("error", 2, 2),
        ("truncated", 2, 2),
    ]
    assert bench.rows(
        "SELECT DISTINCT solver, prompt, temperature, input_tokens, output_tokens, seconds > 0, origin "
        "FROM attempts WHERE correct"
    ) == [("mockllm/scripted", "cot", 0.5, 70, 30, True, "run here")]


@pytest.mark.parametrize("step", [1, -1])
def test_killed_retried_sharded_and_merged_logs_count_once_in_any_order(log, bench, step):
    paths = [
        variant(
            log,
            bench.folder / "killed.eval",
            slice(3),
            status="started",
            created="2020-01-01T00:00:00Z",
            fresh=True,
        ),
        variant(log, bench.folder / "shard0.eval", slice(4)),
        variant(log, bench.folder / "shard1.json", slice(4, None), task_id="other"),
        variant(log, bench.folder / "merged.eval", slice(None), task_id="merged"),
    ]
    for path in paths[::step]:
        add(bench.db, [path])
    assert bench.rows("SELECT attempts, complete FROM entries") == [(8, True)]


def test_a_killed_run_is_incomplete_and_a_separate_run_adds_attempts(log, bench):
    (summary,) = add(bench.db, [variant(log, bench.folder / "killed.eval", slice(6), status="started")]).runs
    assert (summary.problems, summary.complete) == (4, False)
    again = variant(log, bench.folder / "again.eval", slice(None), task_id="again", fresh=True)
    assert add(bench.db, [again]).runs[0].attempts == 14


def test_a_log_is_enough_without_its_problem_file_and_keeps_cost_and_evidence(log, bench):
    moved = log.model_copy(deep=True)
    moved.eval.metadata["nmrbench"]["problem_file"] = str(bench.folder / "gone.csv")
    moved.samples[0].store[TRACE_KEY] = {"accepted": True}
    moved.samples[0].model_usage = {
        "m": next(each for one in log.samples for each in one.model_usage.values()).model_copy(
            update={"total_cost": 0.25}
        )
    }
    add(bench.db, [variant(moved, bench.folder / "moved.eval", slice(2))])
    assert bench.rows("SELECT problems, problem_count, private, complete FROM entries") == [
        (2, 4, True, False)
    ]
    assert bench.rows("SELECT cost FROM accuracy_by_cost") == [(0.25,)]
    assert [
        json.loads(text) for (text,) in bench.rows("SELECT evidence FROM responses WHERE evidence NOT NULL")
    ] == [{"accepted": True}]
    with bench.open() as store:
        assert all(problem.h and problem.c for problem in store.problems("mine"))


def test_a_damaged_log_is_listed_in_a_folder_and_refused_by_name(log, bench):
    good = variant(log, bench.folder / "good.eval", slice(None))
    (cut := bench.folder / "cut.eval").write_bytes(good.read_bytes()[:500])
    with pytest.raises(InputError, match="not a readable Inspect log"):
        add(bench.db, [cut])
    report = add(bench.db, [bench.folder])
    assert report.runs[0].attempts == 8 and "cut.eval" in report.left_out[0]


def test_a_run_scored_with_overrides_keeps_its_score(bench):
    task = custom(file=str(write_problems(bench.folder / "mine.csv", ["ketone"])))
    rulings = write_rows(bench.folder / "rulings.csv", "answer,ruling", [("the usual ketone", "CC(=O)C(C)C")])
    task.scorer = [structure_match("smiles", overrides=str(rulings))]
    log = run(task, bench.folder, model=scripted(lambda _: "<answer>the usual ketone</answer>"))
    assert add(bench.db, [log.location]).runs[0].n_correct == 1
