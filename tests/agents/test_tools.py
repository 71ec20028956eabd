import asyncio
import re
from concurrent.futures import Executor, Future

import pytest
from inspect_ai.agent import react
from inspect_ai.util import registry_create
from rdkit import Chem
from support.scripted import PROBLEMS, in_turn, metrics, openai_server, run, scripted, served, write_problems

from nmrbench import elucidation
from nmrbench.agents import workbench
from nmrbench.agents.settings import TOOL_SETS
from nmrbench.agents.solvers import formula_guess, nmr_agent, react_agent, retrieval
from nmrbench.tasks.custom import custom
from nmrbench.tasks.logs import solver_identity

ETHER = PROBLEMS["ether"][0]
META = "COc1cccc(Cl)c1"
SUBMIT = ("submit", {"candidates": [ETHER, META]})
CALLS = [
    ("check_formula", {"smiles": "COc1ccccc1Br"}),
    ("resolve_name", {"name": "3-chloroanisole"}),
    ("predict_shifts", {"smiles": META}),
    ("verify_structure", {"smiles": META}),
    ("search_structures", {"effort": 0.1}),
    ("retrieve_structures", {}),
    ("rank_structures", {"structures": [META, ETHER]}),
    ("optimise_structure", {"smiles": META, "atoms": [6, 7, 8]}),
    ("edit_structure", {"smiles": META, "atoms": [7, 8]}),
    ("query_knowledge", {"formula": "C7H7ClO"}),
]


@pytest.fixture
def file(tmp_path):
    return str(write_problems(tmp_path / "problems.csv", ["ether"]))


def structures(text):
    return [Chem.CanonSmiles(smiles) for smiles in re.findall("`(.+?)`", text)]


def tool_events(log):
    return [event for event in log.samples[0].events if event.event == "tool"]


def test_every_tool_works_through_a_server_and_none_looks_the_answer_up(file, tmp_path):
    with openai_server(in_turn(429, *CALLS, 500, SUBMIT)) as (url, _):
        log = run(custom(file, answer="name"), tmp_path, solver=react_agent(), model=served(url))
    results = {event.function: event.result for event in tool_events(log) if not event.error}
    assert set(results) == {*TOOL_SETS["full"], "submit"}
    assert results["check_formula"] == "It is C7H7BrO, not C7H7ClO. In excess: Br. Missing: Cl."
    assert results["resolve_name"] == f"{META} (C7H7ClO)"
    assert "Atoms with no peak: none" not in results["verify_structure"]
    assert "[c:7]([Cl:8])" in results["verify_structure"]
    for tool in ("search_structures", "rank_structures", "optimise_structure", "edit_structure"):
        assert structures(results[tool])[0] == ETHER
    for tool in ("retrieve_structures", "query_knowledge"):
        assert "COc1ccccc1Cl" in structures(results[tool])
        assert ETHER not in structures(results[tool])
    assert metrics(log)["accuracy"] == 1
    identity = solver_identity(log)
    assert (identity.kind, identity.library, identity.answer) == ("agent", "masked", "smiles")


def test_a_bad_argument_is_an_error_that_the_model_can_act_on(file, tmp_path):
    mistakes = {
        "not valid SMILES": ("verify_structure", {"smiles": "c1ccc"}),
        "ambiguous": ("resolve_name", {"name": "xylene"}),
        "not a molecular formula": ("search_structures", {"formula": "seven carbons"}),
        "from 0.1 to 4": ("search_structures", {"effort": 1e9}),
        "from 1 to 9": ("edit_structure", {"smiles": META, "atoms": [0]}),
        "from 1 to 50": ("rank_structures", {"structures": []}),
        "Give a formula": ("query_knowledge", {}),
        "smiles": ("predict_shifts", {}),
        "not valid": ("submit", {"candidates": ["an ether"]}),
    }
    log = run(
        custom(file), tmp_path, solver=react_agent(), model=scripted(in_turn(*mistakes.values(), SUBMIT))
    )
    for expected, event in zip(mistakes, tool_events(log)[:-1], strict=True):
        assert expected in event.error.message
    assert metrics(log)["accuracy"] == 1


def test_a_model_that_never_submits_is_stopped(file, tmp_path):
    log = run(
        custom(file), tmp_path, solver=react_agent(tools="light", steps=3), model=scripted(in_turn(CALLS[0]))
    )
    calls = [event for event in log.samples[0].events if event.event == "model"]
    assert len(calls) == 3
    assert "one step left" in calls[-1].input[-1].text
    assert {tool.name for tool in calls[0].tools} == {*TOOL_SETS["light"], "submit"}
    assert metrics(log)["accuracy"] == 0


def test_a_check_does_not_wait_for_other_samples_searches(tmp_path, monkeypatch):
    class Occupied(Executor):
        """A pool whose workers never come free."""

        def submit(self, *_, **__):
            return Future()

    workbench._warmed_up().result()
    monkeypatch.setattr(workbench, "process_pool", Occupied)

    def script(messages):
        if "C7H7ClO" not in messages[1].text:
            return "search_structures", {}
        return SUBMIT if messages[-1].role == "tool" else ("verify_structure", {"smiles": ETHER})

    task = custom(str(write_problems(tmp_path / "problems.csv", ["ketone", "ether"])))
    asyncio.run(workbench.at_once(elucidation.verify, ETHER, c=PROBLEMS["ether"][2]))
    log = run(task, tmp_path, solver=react_agent(), model=scripted(script), time_limit=4)
    assert {sample.id: sample.limit is None for sample in log.samples} == {"ketone": False, "ether": True}
    assert metrics(log)["accuracy"] == 0.5


def test_a_users_own_agent_can_use_the_registered_tools(file, tmp_path):
    agent = react(tools=[registry_create("tool", "nmrbench/verify_structure")])
    script = in_turn(
        ("verify_structure", {"smiles": ETHER}), ("submit", {"answer": f"<answer>{ETHER}</answer>"})
    )
    log = run(custom(file), tmp_path, solver=agent, model=scripted(script))
    assert "passes the check" in tool_events(log)[0].result
    assert metrics(log)["accuracy"] == 1


@pytest.mark.parametrize(
    ("solver", "replies"),
    [
        (react_agent(), [*CALLS, SUBMIT]),
        (nmr_agent(effort=0.1), [{"organism": "Fictus"}, {"verdict": "need_opt"}, {}, {"verdict": "accept"}]),
    ],
    ids=["react_agent", "nmr_agent"],
)
def test_no_prompt_or_tool_result_depends_on_the_target(file, tmp_path, solver, replies):
    def seen_and_said(target):
        task, seen, script = custom(file), [], in_turn(*replies)
        task.dataset[0].target = target
        model = scripted(lambda messages: seen.append([each.text for each in messages]) or script(messages))
        log = run(task, tmp_path, solver=solver, model=model)
        return seen, log.samples[0].output.completion, metrics(log)["accuracy"]

    true, decoy = seen_and_said(ETHER), seen_and_said("COc1ccccc1Cl")
    assert len(true[0]) == len(replies)
    assert true[:2] == decoy[:2]
    assert (true[2], decoy[2]) == (1, 0)


def test_the_controls_use_an_open_library(file, tmp_path):
    looked_up = run(custom(file), tmp_path, solver=retrieval())
    assert metrics(looked_up)["accuracy"] == 1
    assert solver_identity(looked_up).library == "open"
    guesses = [
        run(custom(file, spectra=spectra), tmp_path, solver=formula_guess()).samples[0].output.completion
        for spectra in ("1H", "13C")
    ]
    assert guesses[0] == guesses[1]
    assert guesses[0].count("Cl") >= 3
    blind = run(custom(file, formula=False), tmp_path, solver=formula_guess(), fail_on_error=False)
    assert "needs -T formula=true" in blind.samples[0].error.message
