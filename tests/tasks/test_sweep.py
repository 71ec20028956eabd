import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from support.scripted import key_for, openai_server, write_problems

from nmrbench.analysis import Store

GRID = """
tasks = [{{ name = "custom", file = "problems.csv" }}]
models = {{ name = "openai-api/loopback/script", base_url = "{url}", input_price = 100, output_price = 100 }}
{more}
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOOPBACK_API_KEY", "unused")
    write_problems(tmp_path / "problems.csv", copies=2)


def answer(request):
    """Right when cold, and always the ketone when warm."""
    key = key_for(request["messages"][-1]["content"])
    return f"<answer>{'CC(=O)C(C)C' if request.get('temperature') else key}</answer>"


def grid(url, more=""):
    Path("grid.toml").write_text(GRID.format(url=url, more=more))
    return "grid.toml"


def attempts(db="nmrbench.duckdb"):
    with Store.open(db) as store:
        rows = store.query("SELECT solver, temperature, problem_id, attempt, answer, outcome FROM attempts")
    return sorted(map(str, rows.to_numpy().tolist()))


def sweep(cli, *arguments, code=0):
    status, out, errors = cli("sweep", *arguments, "--json")
    assert status == code, errors
    return json.loads(out)


def test_a_killed_sweep_and_a_sharded_one_give_the_attempts_of_a_plain_one(cli):
    axes = 'temperatures = [0, 1]\nepochs = 2\nmax_connections = 1\n[slurm]\nexecutor = "local"\nshards = 2'
    stalled, release = threading.Event(), threading.Event()

    def script(request):
        if len(requests) > 32 + 21 and not release.is_set():
            stalled.set()
            release.wait(120)
        return answer(request)

    with openai_server(script) as (url, requests):
        cells = sweep(cli, grid(url, axes), "--db", "plain.duckdb", "--log-dir", "plain")["cells"]
        assert [(cell["answered"], cell["correct"]) for cell in cells] == [(16, 16), (16, 4)]

        program = str(Path(sys.executable).with_name("nmrbench"))
        victim = subprocess.Popen([program, "sweep", "grid.toml", "--json"], start_new_session=True)
        assert stalled.wait(120)
        time.sleep(2)  # For the samples that have their replies to be scored.
        os.killpg(victim.pid, signal.SIGKILL)
        victim.wait()
        release.set()
        before = len(requests)
        sweep(cli, "grid.toml")
        assert len(requests) - before == 32 - 21
        assert len(list(Path("logs/grid").glob("*.eval"))) == 2

        before = len(requests)
        sweep(cli, "grid.toml", "--slurm", "--db", "sharded.duckdb", "--log-dir", "sharded")
        sweep(cli, "grid.toml", "--slurm", "--db", "sharded.duckdb", "--log-dir", "sharded")
        assert len(requests) - before == 32
        assert len(list(Path().glob("sharded*/**/*.eval"))) == 2

    assert len(attempts("plain.duckdb")) == 32
    assert attempts() == attempts("plain.duckdb") == attempts("sharded.duckdb")


@pytest.mark.parametrize(
    ("low", "high"), [("token_limit = 350", "token_limit = 900"), ("cost_limit = 0.035", "")]
)
def test_a_limit_stops_the_sweep_and_raising_it_goes_on(cli, low, high):
    with openai_server(answer) as (url, requests):
        for _ in range(2):
            stopped = sweep(cli, grid(url, low))
            assert len(requests) == 3
        assert stopped["used"] == {"tokens": 300, "cost": pytest.approx(0.03)}
        assert stopped["cells"][0]["progress"] == "unfinished"
        assert not Path("nmrbench.duckdb").exists()
        sweep(cli, grid(url, high))
    assert len(requests) == len(attempts()) == 8


@pytest.mark.parametrize("flags", [(), ("--slurm",)], ids=["plain", "sharded"])
def test_failed_samples_count_until_a_second_run_answers_them(cli, flags):
    broken = {"CCCOC=O"}

    def script(request):
        return 400 if key_for(request["messages"][-1]["content"]) in broken else answer(request)

    with openai_server(script) as (url, requests):
        file = grid(url, '[slurm]\nexecutor = "local"\nshards = 1')
        assert sweep(cli, file, *flags, code=1)["cells"][0]["errors"] == 2
        assert Counter("'error'" in row for row in attempts()) == {True: 2, False: 6}
        broken.clear()
        sweep(cli, file, *flags)
    assert len(requests) == 10
    assert Counter("'correct'" in row for row in attempts()) == {True: 8}


def test_a_dry_run_counts_calls_and_says_what_it_skips(cli):
    Path("grid.toml").write_text("""
        tasks = { name = "custom", file = "problems.csv", formula = [true, false] }
        models = [
            { name = "openai/gpt-4o", input_price = 0, output_price = 10, output_tokens = 1000 },
            "openai/o3-mini",
        ]
        solvers = ["generate", "engine", { name = "nmr_agent", rounds = 2 }]
        prompts = ["base", "cot", "P2"]
        temperatures = [0, 1]
        efforts = ["low", "medium", "high"]
    """)
    plan = sweep(cli, "grid.toml", "--dry-run")
    cells = {cell["cell"]: cell for cell in plan["cells"]}
    assert len(cells) == 2 * (2 * 5 + 1 + 5)
    assert sum(cell["calls_left"] for cell in cells.values()) == 2 * 8 * (2 * 5 + 5 * 4)
    assert cells["custom[file=problems.csv, formula=True, prompt=cot] openai/gpt-4o temperature=0"][
        "estimated_cost"
    ] == pytest.approx(0.08)
    assert not any("o3-mini temperature" in name or ("gpt-4o" in name and "effort" in name) for name in cells)
    assert "`temperatures` is skipped for openai/o3-mini" in " ".join(plan["skipped"])
    assert not Path("logs").exists()


@pytest.mark.parametrize(("example", "cells"), [("paper", 345), ("agent_ablation", 15)])
def test_the_examples_are_valid(cli, published_data, example, cells):
    assert len(sweep(cli, example, "--dry-run")["cells"]) == cells


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tasks = [", "not valid TOML"),
        ("models = 'mockllm/model'", "tasks"),
        ("format = 2\ntasks = 'practice'", "newer nmrbench"),
        ("tasks = 'practise'", "not a task"),
        ("tasks = 'practice'\ntemperature = [1]", "Did you mean 'temperatures'"),
        ("tasks = { name = 'custom', file = 'problems.csv', spectra = '19F' }", "spectra='19F'"),
        ("tasks = { name = 'custom', file = 'problems.csv' }\nsolvers = 'nmr_agent'", "needs `models`"),
        ("tasks = { name = 'custom', file = 'problems.csv' }\nsolvers = 'no/such'", "Cannot make the solver"),
        ("tasks = { name = 'custom', file = 'problems.csv' }\nmodels = 'nobody/x'", "not recognized"),
        ("tasks = 'practice'\nmodels = 'mockllm/model'\ncost_limit = 1", "needs an input_price"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_anything_runs(cli, text, message):
    Path("grid.toml").write_text(text)
    code, _, errors = cli("sweep", "grid.toml")
    assert code == 1
    assert message in errors
    assert not list(Path().glob("logs/**/*.eval"))
