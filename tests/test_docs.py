"""The examples of each page, in order, in an empty folder. Models are a scripted server on loopback."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from inspect_ai.log import read_eval_log
from support.scripted import PROBLEMS, openai_server, run, scripted, write_problems

from nmrbench import problems
from nmrbench.tasks.custom import custom

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SAVED_AS = {"toml": "grid.toml", "csv": "mine.csv"}
# These wait for Ctrl-C, take minutes, or are the tests themselves.
NOT_RUN = re.compile(r"inspect view|pytest|python |for step|gpg |mkdir ")
# Inspect remembers a model for the life of the process, with the address of an earlier page's server.
ONLY_PARSED = re.compile(r"nmrbench (demo|study serve|sweep (paper|grid.toml +#)|fetch --to /)")
SMALLER = {r"--(limit|count) \d+": r"--\1 1", "add-recorded$": "add-recorded nmr_challenge"}


def reply(request):
    if request.get("tools"):
        return ("submit", {"answer": "CCO"})
    first = request["messages"][0]["content"]
    return (
        {}
        if first.startswith("You plan")
        else {"verdict": "accept"}
        if first.startswith("You judge")
        else "CCO"
    )


def write_users_files(page):
    """What the examples take the reader to have."""
    Path("tasks").symlink_to(CHECKOUT / "tasks")
    pd.read_csv(write_problems(Path("unknowns.csv"), ["bromide"])).assign(formula="C4H9Br").to_csv(
        "unknowns.csv"
    )
    Path("mine.smi").write_text("CCC(C)=O\n")
    Path("answers.csv").write_text("answer,key\nethanol,CCO\n")
    Path("lotus.csv").write_text("smiles,organism\nO=c1ccc2ccc(O)cc2o1,Daucus carota\n")
    Path("predictions.jsonl").write_text('{"id": "17", "candidates": ["CCO"]}\n')
    Path("BENCHMARK").mkdir()
    posed = problems.load("nmr_challenge")[:12]
    Path("BENCHMARK/EASY-results-T0-cot-m.csv").write_text(
        f"Id,Formula,Prediction\n{posed[0].id},{posed[0].formula},ethanol\n"
    )
    rows = [(person, each.id, each.smiles if person % 2 else "CCO") for person in range(4) for each in posed]
    pd.DataFrame(rows, columns=["student", "problem", "answer"]).to_excel("class.xlsx", index=False)
    if page.stem in ("data", "scoring", "analysis"):
        task = custom(str(write_problems(Path("posed.csv"), PROBLEMS).resolve()))
        log = Path(run(task, Path.cwd(), model=scripted(lambda _: "<answer>cresol</answer>")).location)
        Path("LOG.eval").write_bytes(log.rename("logs/RUN.eval").read_bytes())


def run_command(line, cli):
    for pattern, smaller in SMALLER.items():
        line = re.sub(pattern, smaller, line)
    words = shlex.split(line, comments=True)
    if words[0] == "inspect":
        before = set(Path("logs").glob("*.eval"))
        subprocess.run([Path(sys.executable).with_name("inspect"), *words[1:]], check=True)
        # A run that fails still exits with 0.
        for log in (read_eval_log(path) for path in set(Path("logs").glob("*.eval")) - before):
            assert log.status == "success", (line, log.error)
            assert not any(sample.error for sample in log.samples), line
        return
    assert words[0] == "nmrbench", line
    words, output = (words[:-2], words[-1]) if ">" in words else (words, os.devnull)
    code, out, errors = cli(*words[1:], *["--help"] * bool(ONLY_PARSED.match(line)))
    assert code == 0, (line, errors)
    Path(output).write_text(out, encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.stem
)
def test_the_examples_run(page, published_data, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    write_users_files(page)
    with openai_server(reply) as (url, _):
        settings = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused", "INSPECT_EVAL_LIMIT": "1"}
        for name, value in (settings | {"INSPECT_DISPLAY": "none"}).items():
            monkeypatch.setenv(name, value)
        for language, text in BLOCK.findall(page.read_text("utf-8")):
            if language == "csv":
                # A split needs more than the one row that is shown.
                text += "".join(f'{id},{smiles},"{h}","{c}"\n' for id, (smiles, h, c) in PROBLEMS.items())
            if language == "toml":
                text = re.sub(r', "scaffold_split"|true, ', "", text) + "limit = 1\n"
            if name := SAVED_AS.get(language) or "".join(re.findall(r"\A# (\w+\.py)\n", text)):
                Path(name).write_text(text, encoding="utf-8")
            elif language == "python":
                exec(text, {})
            elif language == "sh":
                for line in re.split(r"\n| && ", text.replace("\\\n", "").replace("uv run ", "")):
                    if line and not line.startswith("#") and not NOT_RUN.match(line):
                        run_command(line, cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings]
