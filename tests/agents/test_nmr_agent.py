import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from support.scripted import PROBLEMS, in_turn, metrics, openai_server, run, scripted, served, write_problems

from nmrbench.agents.replies import MalformedReplyError, read_reply
from nmrbench.agents.solvers import engine, nmr_agent
from nmrbench.agents.standalone import elucidate
from nmrbench.agents.trace import TRACE_KEY, Review, Trace
from nmrbench.agents.workbench import Workbench
from nmrbench.chem import Evidence, parse_peaks
from nmrbench.elucidation.knowledge import CaseMemory
from nmrbench.errors import InputError
from nmrbench.scorers import extract_answer
from nmrbench.tasks.custom import custom
from nmrbench.tasks.logs import solver_identity

ETHER, H, C = PROBLEMS["ether"]
META = "COc1cccc(Cl)c1"
ACCEPT = {"verdict": "accept"}
QUICK = {"effort": 0.1}


def by_role(plans, reviews):
    """One script for both roles, for Inspect's messages or for an HTTP request."""
    plan, review = in_turn(*plans), in_turn(*reviews)

    def script(given):
        system = given["messages"][0]["content"] if isinstance(given, dict) else given[0].text
        return plan(given) if system.startswith("You plan") else review(given)

    return script


@pytest.fixture(params=["inspect", "server"])
def agent(request, tmp_path):
    """Run the agent on the ether, through Inspect's mock or through a server that first refuses twice."""
    task = custom(str(write_problems(tmp_path / "problems.csv", ["ether"])))

    def solve(reviews, plans=({},), options=None, **settings):
        script, solver = by_role(plans, reviews), nmr_agent(**QUICK, **settings)
        if request.param == "inspect":
            log = run(task, tmp_path, solver=solver, model=scripted(script), **options or {})
        else:
            faults = [500, 429]
            with openai_server(lambda given: faults.pop() if faults else script(given)) as (url, _):
                log = run(task, tmp_path, solver=solver, model=served(url), **options or {})
        assert log.samples[0].error is None
        return log, Trace.model_validate(log.samples[0].store[TRACE_KEY])

    return solve


direct = pytest.mark.parametrize("agent", ["inspect"], indirect=True)


def prompts(log):
    return [
        event.input[-1].text for event in log.samples[0].events if event.event == "model" and not event.error
    ]


def ran(round):
    return {step.tool: step.note for step in round.steps if not step.note.startswith("Skipped")}


def test_each_verdict_changes_the_next_round_whatever_the_plan_says(agent):
    idle = {"retrieve": False, "generate": False}
    reviews = [
        {"verdict": "need_bigger_pool"},
        {"verdict": "need_retry"},
        {"verdict": "need_opt", "atoms": [1, 2]},
    ]
    log, trace = agent([*reviews, ACCEPT], plans=[{}, idle])
    first, bigger, retried, optimised = map(ran, trace.rounds)
    assert first["generation"] == "Up to 10, effort 0.1, seed 0."
    assert bigger == {"retrieval": "Up to 20.", "generation": "Up to 20, effort 0.2, seed 0."}
    assert retried == {"generation": "Up to 20, effort 0.2, seed 1."}
    assert optimised == dict.fromkeys(["optimisation", "edit"], f"Aimed at atoms 1, 2 of `{ETHER}`.")
    assert (trace.accepted, trace.stop, metrics(log)["accuracy"]) == (True, "accepted", 1)
    assert len(trace.matches) == 8
    shown = [event.data for event in log.samples[0].events if event.event == "info"]
    assert len(shown) == 4
    assert all("| sources |" in text and "| residual |" in text for text in shown)


@direct
def test_an_aimed_optimisation_repairs_a_misplaced_substituent(agent):
    reviews = [{"verdict": "need_opt", "smiles": META, "atoms": [6, 7, 8]}, ACCEPT]
    log, trace = agent(reviews, plans=[{"proposals": [META]}], retrieval=False, generation=False, edits=False)
    assert [each.smiles for each in trace.rounds[0].candidates] == [META]
    best = trace.rounds[1].candidates[0]
    assert (best.smiles, best.sources) == (ETHER, ["optimisation"])
    assert metrics(log)["accuracy"] == 1


def test_a_structure_of_the_wrong_formula_is_never_accepted(agent):
    log, trace = agent(
        [{**ACCEPT, "smiles": "COc1ccccc1Br"}], plans=[{"proposals": ["CC(", "CCCCN"]}], rounds=2
    )
    assert (trace.accepted, trace.stop, trace.smiles) == (False, "rounds", ETHER)
    assert log.samples[0].metadata["accepted"] is False
    assert "refused: it is C7H7BrO, not C7H7ClO" in prompts(log)[2]
    assert ran(trace.rounds[0])["planner"] == "'CC(' is not valid SMILES. CCCCN is C4H11N, not C7H7ClO."


@direct
def test_the_verifier_may_prefer_another_candidate(agent):
    log, trace = agent([{**ACCEPT, "candidate": 2}])
    assert trace.smiles == trace.rounds[0].candidates[1].smiles
    assert (metrics(log)["accuracy"], metrics(log)["top_5"]) == (0, 1)


def test_malformed_replies_are_repaired_a_bounded_number_of_times(agent):
    reviews = [
        '{"verdict": "accept"',
        {**ACCEPT, "candidate": 99},
        'So:\n```json\n{"verdict": "Accept"}\n```',
    ]
    log, trace = agent(reviews, plans=["I would rather talk."])
    assert len(prompts(log)) == 3 + 3
    assert "There is no candidate 99" in prompts(log)[-1]
    assert "default plan" in trace.rounds[0].notes[0]
    assert trace.accepted


def test_a_failed_tool_is_reported_and_tried_again(agent, monkeypatch):
    search, faults = Workbench.search, [OSError("the disk is full")]

    async def failing_once(*arguments, **options):
        if faults:
            raise faults.pop()
        return await search(*arguments, **options)

    monkeypatch.setattr(Workbench, "search", failing_once)
    log, trace = agent([{"verdict": "need_retry"}, ACCEPT])
    assert "generation FAILED: the disk is full" in prompts(log)[1]
    assert (trace.accepted, trace.smiles) == (True, ETHER)


@pytest.mark.parametrize("tokens", [50, 250], ids=["before any tool", "in round two"])
def test_when_tokens_run_out_the_best_candidate_is_submitted_unaccepted(agent, tokens):
    log, trace = agent([{"verdict": "need_opt"}], options={"token_limit": tokens})
    assert log.samples[0].limit.type == "token"
    assert (trace.accepted, trace.stop, metrics(log)["accuracy"]) == (False, "limit", 1)


def test_with_a_model_that_always_accepts_the_agent_matches_the_engine(tmp_path):
    task = custom(str(write_problems(tmp_path / "problems.csv")))
    answers = [
        [extract_answer(sample.output.completion).splitlines()[0] for sample in log.samples]
        for log in (
            run(task, tmp_path, solver=engine(**QUICK)),
            run(task, tmp_path, solver=nmr_agent(**QUICK), model=scripted(lambda _: ACCEPT)),
        )
    ]
    assert answers[0] == answers[1]


@direct
def test_roles_take_their_own_models_and_parts_switch_off(agent):
    roles = {"verifier": scripted(lambda _: ACCEPT, "mockllm/judge")}
    log, trace = agent([None], options={"model_roles": roles}, planner=False, graph=False, memory=False)
    (prompt,) = prompts(log)
    assert "Known compounds" not in prompt
    assert "Confirmed cases" not in prompt
    assert solver_identity(log).name == (
        "nmrbench/nmr_agent[effort=0.1, graph=False, memory=False, planner=False]"
        " (mockllm/scripted, verifier=mockllm/judge)"
    )
    log, trace = agent([None], verifier=False, retrieval=False)
    assert (len(prompts(log)), trace.accepted, list(ran(trace.rounds[0]))) == (1, True, ["generation"])


@direct
def test_the_graph_advises_without_the_answer(agent):
    log, trace = agent([ACCEPT], plans=[{"organism": "Fictus primus"}], retrieval=False, generation=False)
    assert "its ortho isomer" in prompts(log)[0]
    assert "the answer [" not in "".join(prompts(log))
    assert [(each.smiles, each.sources) for each in trace.rounds[0].candidates] == [
        ("COc1ccccc1Cl", ["graph"])
    ]


def test_a_chemists_own_spectrum_gets_context_memory_and_the_whole_graph(tmp_path):
    evidence = Evidence(formula="C7H7ClO", h=parse_peaks(H, "1H"), c=parse_peaks(C, "13C"))
    CaseMemory(tmp_path).remember("COc1ccc(Br)cc1", evidence.h, name="last week's")
    asked = []
    model = scripted(lambda messages: asked.append(messages[-1].text) or ACCEPT)
    result = elucidate(evidence, model, context="From a methylation.", memory=tmp_path, **QUICK)
    assert (result.accepted, Chem.CanonSmiles(result.candidates[0].smiles)) == (True, ETHER)
    assert all(text in asked[0] for text in ("From a methylation.", "last week's", "the answer ["))
    with pytest.raises(InputError, match="not recognized"):
        elucidate(evidence, "nobody/model")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"round": 2}, "Did you mean 'rounds'"),
        ({"effort": 0}, "effort=0"),
        ({"library": "no.smi"}, "not a file"),
    ],
)
def test_a_bad_setting_is_an_error(settings, message):
    with pytest.raises(InputError, match=message):
        nmr_agent(**settings)


@given(st.text(), st.text(alphabet='{}[]":, ax\n'))
def test_a_reply_is_read_or_refused_whatever_surrounds_it(analysis, noise):
    reply = json.dumps({"analysis": analysis, "verdict": "need opt", "atoms": None})
    review = read_reply(f'<think>{{"verdict": "accept"}}{noise}</think>Here: {reply}.', Review)
    assert (review.verdict, review.analysis) == ("need_opt", analysis)
    with pytest.raises(MalformedReplyError):
        read_reply(noise, Review)
