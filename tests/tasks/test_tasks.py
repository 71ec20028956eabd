import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.solver import solver
from rdkit import Chem
from support.scripted import (
    PROBLEMS,
    key_for,
    metrics,
    openai_server,
    run,
    scripted,
    served,
    write_problems,
)

from nmrbench import problems
from nmrbench.chem import Evidence, formula_of, parse_peaks
from nmrbench.chem.identity import constitution_key
from nmrbench.errors import InputError
from nmrbench.tasks.custom import custom
from nmrbench.tasks.literature import literature
from nmrbench.tasks.logs import run_info, solver_identity
from nmrbench.tasks.nmr_challenge import nmr_challenge
from nmrbench.tasks.prompting import STYLES

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def file(tmp_path):
    return str(write_problems(tmp_path / "problems.csv"))


@solver
def submits(answer):
    async def solve(state, generate):
        state.output = ModelOutput.from_content("test", f"<answer>{answer(state)}</answer>")
        return state

    return solve


def test_a_model_behind_an_unreliable_server_is_graded_and_its_failures_count(file, tmp_path):
    faults = [429, 500]

    def script(request):
        key = key_for(request["messages"][-1]["content"])
        replies = {
            "CC(=O)C(C)C": "<answer>3-methylbutan-2-one</answer>",
            "CCCOC=O": "<answer>CC(C)OC=O</answer>",
        }
        return faults.pop() if faults else replies.get(key, 400)

    with openai_server(script) as (url, requests):
        log = run("nmrbench/custom", tmp_path, task_args={"file": file}, model=served(url), temperature=0.5)
    assert len(requests) == 6
    outcomes = {sample.id: next(iter(sample.scores.values())).metadata["outcome"] for sample in log.samples}
    assert outcomes == {"ketone": "correct", "formate": "wrong_isomer", "ether": "error", "bromide": "error"}
    assert metrics(log)["accuracy"] == 0.25
    identity = solver_identity(log)
    assert (identity.name, identity.kind, identity.temperature) == (
        "openai-api/loopback/scripted",
        "llm",
        0.5,
    )


@pytest.mark.parametrize("as_object", [False, True], ids=["from its file", "built in Python"])
def test_with_no_model_the_engine_runs_under_its_own_name(file, tmp_path, monkeypatch, as_object):
    # Inspect moves into the task file's folder, and the relative path must still be ours.
    monkeypatch.chdir(tmp_path)
    arguments = {"file": "problems.csv", "answer": "name"}
    if as_object:
        log = run(custom(**arguments), tmp_path, limit=2)
    else:
        log = run(os.path.relpath(CHECKOUT / "tasks/custom.py"), tmp_path, task_args=arguments, limit=2)
        assert log.plan.steps[-1].solver == "nmrbench/engine"
    assert log.eval.task == "nmrbench/custom"
    assert metrics(log)["accuracy"] == 1
    assert {sample.output.model for sample in log.samples} == {"nmrbench/engine"}
    identity = solver_identity(log)
    assert (identity.name, identity.kind, identity.answer) == ("nmrbench/engine", "algorithm", "smiles")
    assert (run_info(log).problem_file, run_info(log).problem_count) == (file, 4)


def test_the_engine_never_takes_the_name_of_a_model_that_was_also_given(file, tmp_path):
    from nmrbench.agents.solvers import engine

    log = run(custom(file), tmp_path, solver=engine(effort=0.2), model=scripted(None), limit=1)
    identity = solver_identity(log)
    assert (identity.name, identity.model, identity.scripted) == ("nmrbench/engine[effort=0.2]", None, False)


@pytest.mark.parametrize(
    ("name", "arguments", "problem_set"),
    [
        ("nmr_challenge", {"difficulty": "Easy"}, "nmr_challenge"),
        ("literature", {"set": "exp450", "reactants": True}, "exp450"),
        ("literature", {"set": "molquest", "spectra": "13C"}, "molquest"),
        ("literature", {"set": "nmrarena", "formula": False}, "nmrarena"),
        ("scaffold_split", {}, "scaffold_split"),
        ("practice", {"spectra": "1h"}, "practice"),
    ],
)
def test_each_task_runs_with_a_scripted_model(request, tmp_path, name, arguments, problem_set):
    if name != "practice":
        request.getfixturevalue("published_data")
    model = scripted(lambda _: "<answer>\n1. CCCCCCCN\n2. CCCN\n</answer>")
    log = run(f"nmrbench/{name}", tmp_path, task_args=arguments, model=model, limit=1)
    info = run_info(log)
    assert (info.problem_set, info.data_version) == (problem_set, problems.load(problem_set).version)
    assert info.simulated == (name == "practice")
    assert next(iter(log.samples[0].scores.values())).metadata["outcome"] == "wrong_formula"
    assert ("made from" in log.samples[0].input) == ("reactants" in arguments)


def wrong_isomer(smiles):
    """Move one hydrogen to another atom, as a radical pair, which keeps the formula."""
    mol = Chem.RWMol(Chem.AddHs(Chem.MolFromSmiles(smiles)))
    bond = next(bond for bond in mol.GetBonds() if bond.GetEndAtom().GetAtomicNum() == 1)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    bond.GetBeginAtom().SetNoImplicit(True)
    bond.GetEndAtom().SetNoImplicit(True)
    mol.RemoveBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
    Chem.SanitizeMol(mol)
    return Chem.MolToSmiles(Chem.RemoveHs(mol))


def test_keys_score_in_full_and_isomers_score_nothing(published_data, tmp_path):
    from nmrbench.names import known_compounds

    by_id = problems.load("nmr_challenge").by_id
    isomers = {}
    for compound in known_compounds():
        isomers.setdefault(compound.formula, []).append(compound.smiles)

    def isomer(state):
        key = constitution_key(state.target.text)
        known = isomers.get(formula_of(state.target.text), [])
        return next((each for each in known if constitution_key(each) != key), None) or wrong_isomer(
            state.target.text
        )

    def correct(reply, **parameters):
        return round(
            112 * metrics(run(nmr_challenge(**parameters), tmp_path, solver=submits(reply)))["accuracy"]
        )

    assert correct(lambda state: state.target.text, answer="smiles") == 112
    assert correct(lambda state: by_id[state.sample_id].name) >= 108
    assert correct(isomer, answer="smiles") == 0


def test_without_the_formula_nothing_gives_absolute_counts(file):
    sample = custom(file, formula=False, spectra="1H").dataset[2]
    assert "C7H7ClO" not in sample.input + json.dumps(sample.metadata)
    assert "13C" not in sample.input
    assert "2H" not in sample.input
    evidence = Evidence.model_validate(sample.metadata["evidence"])
    assert [peak.protons for peak in evidence.h] == [1, 1, 1.5]
    assert (evidence.formula, evidence.c, evidence.relative_integrals) == (None, (), True)


def test_a_solver_is_given_exactly_what_the_prompt_shows(published_data):
    for sample in [*nmr_challenge().dataset, *literature("nmrarena").dataset]:
        shown = dict(line.split(": ", 1) for line in sample.input.splitlines() if " NMR: " in line)
        evidence = Evidence.model_validate(sample.metadata["evidence"])
        for nucleus, peaks in (("1H", evidence.h), ("13C", evidence.c)):
            assert (parse_peaks(shown[f"{nucleus} NMR"], nucleus) if peaks else ()) == peaks


def test_the_five_styles_differ_and_a_template_changes_the_version(file, tmp_path):
    assert len({custom(file, prompt=style).dataset[0].input for style in STYLES}) == 5
    template = tmp_path / "mine.txt"
    template.write_text('Reply as {"name": 1}.\n{problem}\n{answer_format}')
    first = custom(file, prompt=str(template))
    assert first.dataset[0].input.startswith('Reply as {"name": 1}.\nMolecular formula: C5H10O\n1H NMR: 2.58')
    template.write_text("Quickly: {problem}")
    assert custom(file, prompt=str(template)).version != first.version
    template.write_text("{spectrum}")
    with pytest.raises(InputError, match=r"has \{spectrum\}"):
        custom(file, prompt=str(template))


def test_the_version_follows_the_data(tmp_path):
    path = tmp_path / "problems.csv"
    versions = {custom(str(write_problems(path, ids))).version for ids in (PROBLEMS, ["ketone"])}
    assert len(versions) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formla": False}, "Did you mean 'formula'"),
        ({"spectra": "19F"}, r"'1H\+13C', '1H' or '13C'"),
        ({"difficulty": "medium"}, "'easy', 'moderate' or 'hard'"),
        ({"difficulty": "hard"}, "no hard problems"),
        ({"formula": "perhaps"}, "formula='perhaps'"),
        ({"answer": "inchi"}, "'name' or 'smiles'"),
        ({"prompt": "clever"}, "neither a file nor one of base"),
        ({"reactants": True}, "no reactants"),
        ({"file": None}, "-T file=PATH"),
        ({"file": "absent.csv"}, "absent.csv"),
    ],
)
def test_a_bad_parameter_is_an_error(file, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        inspect_ai.eval("nmrbench/custom", task_args={"file": file, **arguments}, model=None, display="none")


def test_the_collector_is_slowed_only_during_a_run(file, tmp_path):
    before, during = gc.get_threshold(), []
    run(custom(file), tmp_path, model=scripted(lambda _: during.append(gc.get_threshold()) or "C"))
    assert during[-1] > before == gc.get_threshold()


def test_a_newer_log_is_refused(file, tmp_path):
    log = run(custom(file), tmp_path, solver=submits(lambda _: "C"), limit=1)
    assert solver_identity(log).library == "unknown"
    log.eval.metadata["nmrbench"]["format"] += 1
    with pytest.raises(InputError, match="newer nmrbench"):
        run_info(log)


def test_the_entry_point_imports_no_chemistry():
    script = (
        "import sys, nmrbench._registry; print(*{'rdkit', 'numba', 'pandas', 'duckdb'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == []
    )


def test_a_run_in_which_every_sample_fails_has_failed(file, tmp_path):
    with openai_server(lambda _: 400) as (url, _):
        (log,) = inspect_ai.eval(custom(file), model=served(url), display="none", log_dir=str(tmp_path))
    assert (log.status, metrics(log)["error"]) == ("error", 1)
