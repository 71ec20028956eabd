import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmrbench import scorers

KEY = "CCCOC=O"
REASONING = (
    "The singlet at 8.05 ppm is a formate proton, so butanoic acid is ruled out. An OCH2 is at 4.1 ppm.\n"
    "1. The formula gives one degree of unsaturation.\n2. Ethyl acetate would show a quartet.\n\n"
)

COMMITS = {
    "paper's markers": "### Start answer ###propyl formate### End answer ###",
    "markers on lines": "### Start answer ###\n**propyl formate**\n### End answer ###",
    "markers in bold": "**Start Answer**\npropyl formate\n**End Answer**",
    "end marker cut": "### Start answer ###propyl formate### End answer",
    "end marker missing": "### Start answer ###\npropyl formate",
    "start marker missing": "propyl formate\n### End answer ###",
    "start marker twice": "### Start answer ### propyl formate ### Start answer ###",
    "tags": "<answer>propyl formate</answer>",
    "tags in capitals": "<FINAL_ANSWER>\nCCCOC=O\n</FINAL_ANSWER>",
    "tags around a fence": "<answer>\n```smiles\nCCCOC=O\n```\n</answer>",
    "tags around JSON": '<answer>{"smiles": "CCCOC=O"}</answer>',
    "tags around a box": r"<answer>$\boxed{\text{propyl formate}}$</answer>",
    "unclosed tag": "<answer>propyl formate",
    "template echoed after": "<answer>propyl formate</answer>\nI used <answer>your answer</answer> as asked.",
    "template echoed before": "I will reply in <answer> tags.\n\n<answer>propyl formate</answer>",
    "template named after": "<answer>propyl formate</answer>\nIt is in the <answer> tags as asked.",
    "second thoughts": "<answer>ethyl acetate</answer> No, wait. <answer>propyl formate</answer>",
    "correction in words": "<answer>ethyl acetate</answer>\nWait. The correct answer is propyl formate.",
    "remark after markers": "<answer>propyl formate</answer>\nAn isomer of this compound is ethyl acetate.",
    "box": r"So we get \[\boxed{\text{propyl formate}}\]",
    "last box": r"\boxed{ethyl acetate} fails, so \boxed{propyl formate}",
    "box of a number": r"\boxed{propyl formate} with DBE \boxed{1}",
    "box of a formula": r"\boxed{propyl formate}, of formula \boxed{C4H8O2}",
    "smiles tags": "It must be <smiles>CCCOC=O</smiles>",
    "JSON": '{"reasoning": "not ethyl acetate", "answer": "propyl formate"}',
    "fenced JSON": '```json\n{"name": "propyl formate", "smiles": "CCCOC=O", "confidence": 0.9}\n```',
    "nested JSON": '{"final_answer": {"iupac_name": "propyl methanoate"}}',
    "Python dict": "{'answer': 'propyl formate'}",
    "fence": "The structure:\n```\nCCCOC=O\n```",
    "fence, then praise": "```smiles\nCCCOC=O\n```\nThis structure is consistent with all the data.",
    "label": "Final answer: propyl formate",
    "bold label": "**Final Answer:** propyl formate\n\nLet me know if you need more.",
    "heading": "## Final Answer\n\n**Propyl formate** (HCOOCH2CH2CH3)",
    "heading, then a sentence": "### Answer\nThe compound is **propyl formate**, a simple ester.",
    "name and SMILES": "**Name:** propyl formate\n**SMILES:** `CCCOC=O`",
    "sentence": "Therefore, the compound is propyl formate.",
    "sentence with reasons": "The molecule is most likely **propyl formate**, which explains every peak.",
    "sentence, then praise": "The unknown is propyl formate. This structure is consistent with the spectrum.",
    "sentence with a clause": "The structure that best fits these data is propyl formate (C4H8O2).",
    "sentence, then a denial": "The compound is propyl formate. It is not ethyl acetate.",
    "sentence with a colon": "Thus the compound is:\n\n**Propyl formate**",
    "suggestion": "All of this points to propyl formate.",
    "name first": "Propyl formate fits best.",
    "last line": "Putting it together:\n\npropyl formate",
    "first person": "I think it's propyl formate!",
    "after thinking": "<think>Maybe <answer>ethyl acetate</answer>?</think>propyl formate",
    "thinking already open": "<answer>ethyl acetate</answer></think>\nThe compound is propyl formate.",
    "thinking after": "<answer>propyl formate</answer><think>or <answer>ethyl acetate</answer></think>",
}

DOES_NOT_COMMIT = {
    "only in thinking": ("<think><answer>propyl formate</answer></think>", "no_answer"),
    "only in the scratchpad": ("### Scratchpad ###It is propyl formate.### Scratchpad ###", "no_answer"),
    "open thinking": ("<think>It must be <answer>propyl formate</answer>", "truncated"),
    "only reasoning": ("More work is needed on the signal at 0.9 ppm.", "no_answer"),
    "refusal": ("I cannot determine the structure from these data.", "no_answer"),
    "empty markers": ("<answer></answer>", "no_answer"),
    "template alone": ("### Start answer ### <prediction> ### End answer ###", "no_answer"),
    "denial": ("The compound is not propyl formate.", "no_answer"),
    "question": ("I wonder whether the compound is propyl formate.", "no_answer"),
    "hedge in markers": ("<answer>propyl formate or ethyl acetate</answer>", "ambiguous"),
    "hedge in words": ("The compound is either propyl formate or ethyl acetate.", "ambiguous"),
    "hedge after a reason": ("The compound is propyl formate, which fits, or ethyl acetate.", "ambiguous"),
    "hedge in two sentences": ("The compound is ethyl acetate. Or it is propyl formate.", "ambiguous"),
    "hedge in boxes": (r"\boxed{ethyl acetate} or \boxed{propyl formate}", "ambiguous"),
    "hedge in tags": ("<answer>ethyl acetate</answer> or <answer>propyl formate</answer>", "ambiguous"),
    "hedge in bullets": ("Final answer:\n- propyl formate\n- ethyl acetate", "ambiguous"),
    "JSON at odds": ('{"name": "propyl formate", "smiles": "CCOC(C)=O"}', "ambiguous"),
    "name at odds with SMILES": ("Name: ethyl acetate\nSMILES: CCCOC=O", "ambiguous"),
    "abandoned": (
        "The compound is propyl formate. No: the compound is 2,2,2-trimethylpropane.",
        "unresolved",
    ),
}


@pytest.mark.parametrize("reasoning", ["", REASONING], ids=["alone", "after reasoning"])
@pytest.mark.parametrize("case", COMMITS)
def test_the_committed_answer_is_graded(case, reasoning):
    assert scorers.grade(reasoning + COMMITS[case], KEY).outcome == "correct"


@pytest.mark.parametrize("case", DOES_NOT_COMMIT)
def test_no_credit_without_commitment(case):
    response, outcome = DOES_NOT_COMMIT[case]
    assert scorers.grade(REASONING + response, KEY).outcome == outcome


@pytest.mark.parametrize(
    "case",
    ["paper's markers", "tags", "box", "JSON", "label", "sentence", "sentence with reasons", "suggestion"],
)
def test_the_answer_comes_without_its_wrapping(case):
    assert scorers.extract_answer(REASONING + COMMITS[case]) == "propyl formate"


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("So far the compound is propyl formate, but", "truncated"),
        ("<answer>CCCOC=O", "truncated"),
        ("Final answer: CCCOC=O", "truncated"),
        ("<answer>propyl formate</answer> No, wait. <answer>eth", "truncated"),
        ("", "truncated"),
        ("<answer>propyl formate</answer> To explain further, the", "correct"),
    ],
)
def test_at_a_token_limit_only_a_finished_answer_counts(response, outcome):
    assert scorers.grade(response, KEY, truncated=True).outcome == outcome


@pytest.mark.parametrize(
    "response",
    [
        "<answer>\n1. CCOC(C)=O\n2. C(C\n3. CCCOC=O\n</answer>",
        "<answer>1) ethyl acetate, 2) butanoic acid, 3) propyl formate</answer>",
        "<answer>\n1. **ethyl acetate**\n\n2. **butanoic acid**\n\n3. propyl formate (best J)\n</answer>",
        "Final answer (SMILES):\n1. CCOC(C)=O\n2. CCCC(=O)O\n3. CCCOC=O",
        "My ranking:\n1. CCOC(C)=O\n2. CCCC(=O)O\n3. CCCOC=O",
        "```\n1. CCOC(C)=O\n2. CCCC(=O)O\n3. CCCOC=O\n```",
        '["CCOC(C)=O", "CCCC(=O)O", "CCCOC=O"]',
        '{"candidates": [{"rank": 3, "smiles": "CCCOC=O"}, {"rank": 1, "smiles": "CCOC(C)=O"},'
        ' {"rank": 2, "smiles": "CCCC(=O)O"}]}',
    ],
)
def test_a_ranked_list_is_graded_by_its_first_entry_and_gives_a_rank(response):
    grade = scorers.grade(REASONING + response, KEY)
    assert (grade.outcome, grade.rank, len(grade.candidates)) == ("wrong_isomer", 3, 3)


def test_a_backslash_survives_json_that_forgot_to_escape_it():
    assert scorers.grade(r'{"smiles": "C/C=C\C"}', r"C/C=C\C").correct_strict


@pytest.mark.parametrize(
    "piece",
    [
        "(",
        "a (",
        "<answer>",
        "\\boxed{",
        '{"a":',
        "[",
        "*",
        "```",
        "the compound is ",
        "C",
        "C1",
        "1. ",
        "\n",
        " ",
        "the ",
    ],
)
@pytest.mark.parametrize("size", [1500, 1_000_000])
def test_a_runaway_response_is_soon_refused(piece, size):
    scorers.resolve("ethanol")
    text = piece * (size // len(piece))
    start = time.process_time()
    assert not scorers.grade(text, KEY).correct
    assert not scorers.grade(f"<answer>{text}!</answer>", KEY).correct
    assert time.process_time() - start < 3


PIECES = [
    *" \n()[]{}*_`$\\,;:.'\"-/=",
    "<answer>",
    "</answer>",
    "<think>",
    "\ud800",
    "\\boxed{",
    " or ",
    "CH3",
    "ethyl",
    "2",
    "is",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gets_an_outcome(text):
    assert scorers.grade(text, KEY).outcome != "correct"
