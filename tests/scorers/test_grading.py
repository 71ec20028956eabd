import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.rdEnumerateStereoisomers import StereoisomerEnumerator

from nmrbench import downloads, problems, scorers
from nmrbench.errors import InputError

THREONINE = "C[C@@H](O)[C@H](N)C(=O)O"

# The key, the answer, the outcome, and whether it is right under the strict rule.
RULES = {
    "mirror image": ("C[C@H](O)CCC", "C[C@@H](O)CCC", "correct", False),
    "same enantiomer": ("C[C@H](O)CCC", "CCC[C@H](C)O", "correct", True),
    "mirror image of two centres": (THREONINE, "C[C@H](O)[C@@H](N)C(=O)O", "correct", False),
    "diastereomer": (THREONINE, "C[C@H](O)[C@H](N)C(=O)O", "wrong_stereo", False),
    "one centre unstated": (THREONINE, "C[C@H](O)C(N)C(=O)O", "correct", False),
    "key leaves it open": ("CC=CCO", "C/C=C\\CO", "correct", False),
    "answer leaves it open": ("C/C=C/CO", "CC=CCO", "correct", False),
    "Z for E": ("C/C=C/CO", "C/C=C\\CO", "wrong_stereo", False),
    "one bond of a symmetric diene": ("C/C=C/CC/C=C\\C", "C/C=C\\CCC=CC", "correct", False),
    "meso for chiral": ("C[C@@H](Br)[C@@H](C)Br", "C[C@H](Br)[C@@H](C)Br", "wrong_stereo", False),
    "cis for trans on a ring": ("C[C@H]1CC[C@H](O)CC1", "C[C@H]1CC[C@@H](O)CC1", "wrong_stereo", False),
    "zwitterion": ("NCCC(=O)O", "[NH3+]CCC(=O)[O-]", "correct", True),
    "diastereomer as zwitterion": (THREONINE, "C[C@H](O)[C@H]([NH3+])C(=O)[O-]", "wrong_stereo", False),
    "mobile hydrogen": ("O=c1cccc[nH]1", "Oc1ccccn1", "correct", True),
    "sulfoxide as ylide": ("CCS(C)=O", "CC[S+](C)[O-]", "correct", True),
    "enol": ("CCC(=O)CC(C)=O", "CCC(=O)C=C(C)O", "wrong_isomer", False),
    "shifted double bond": ("C=CCCC", "CC=CCC", "wrong_isomer", False),
    "mixture": ("CCCO", "CCCO.O", "wrong_formula", False),
    "twice over": ("CCCO", "CCCO.CCCO", "wrong_formula", False),
    "salt for its base": ("CCCN", "CCCN.Cl", "wrong_formula", False),
    "ion of a salt": ("CC[N+](C)(C)C.[Br-]", "CC[N+](C)(C)C", "correct", True),
    "ion of a hydrochloride": ("CCCN.Cl", "CCC[NH3+]", "correct", True),
    "anion of a salt": ("CCC(=O)[O-].[Na+]", "CCC(=O)[O-]", "correct", True),
    "small ion of a triflate": ("C[S+](C)C.[O-]S(=O)(=O)C(F)(F)F", "C[S+](C)C", "correct", True),
    "salt written another way": ("CCCN.Cl", "CCC[NH3+].[Cl-]", "correct", True),
    "counter-ion alone": ("CC[N+](C)(C)C.[Br-]", "[Br-]", "wrong_formula", False),
    "mixture of ions": ("CCC[NH3+].[Cl-]", "CCC[NH3+].CC[NH3+].[Cl-].[Cl-]", "wrong_formula", False),
    "smaller ring": ("C1CCCCCCC1", "C1CCCCCC1", "wrong_formula", False),
}

KINDS = [
    ("CCCO", "CCCCO", "wrong_formula"),
    ("C/C=C/CO", "C/C=C\\CO", "stereo"),
    ("Oc1ccc(Br)cc1", "Oc1ccccc1Br", "ring_position"),
    ("CCc1ccccn1", "CCc1cccnc1", "ring_position"),
    ("C1=CCC=CC1", "C1=CC=CCC1", "ring_position"),
    ("Cc1ccc(Cl)c(O)c1", "Cc1ccc(O)c(Cl)c1", "ring_position"),
    ("COC(=O)Cc1ccccc1", "CC(=O)OCc1ccccc1", "ester_orientation"),
    ("CCC(=O)OC", "CCOC(C)=O", "ester_orientation"),
    ("CNC(=O)c1ccccc1", "CC(=O)Nc1ccccc1", "amide_orientation"),
    ("CCC(=O)CC", "CCCC(C)=O", "chain_position"),
    ("CCCO", "CC(C)O", "chain_position"),
    ("C=CCCC", "CC=CCC", "chain_position"),
    ("CCCOCCC", "CCCCOCC", "chain_position"),
    ("CC(C)CO", "CCCCO", "branching"),
    ("CCCOC(C)=O", "CC(C)OC(C)=O", "branching"),
    ("CCCc1ccccc1", "CC(C)c1ccccc1", "branching"),
    ("OC1CCCCC1", "OCC1CCCC1", "ring_system"),
    ("c1cncnc1", "c1cnccn1", "ring_system"),
    ("C1CCCC1", "C=CCCC", "ring_system"),
    ("CCCC=O", "CCC(C)=O", "functional_group"),
    ("CCCO", "CCOC", "functional_group"),
    ("CCCC(=O)O", "CCC(=O)OC", "functional_group"),
    ("CCC(=O)OC", "COCC(C)=O", "functional_group"),
    ("OCc1ccccc1", "Cc1ccccc1O", "functional_group"),
    ("CCC#N", "CC[N+]#[C-]", "functional_group"),
    ("CCCCOCC", "CC(C)OC(C)C", "other"),
]


@pytest.mark.parametrize("case", RULES)
def test_the_rules_of_scoring(case):
    key, answer, outcome, strict = RULES[case]
    grade = scorers.grade(answer, key, expect="smiles")
    assert (grade.outcome, grade.correct_strict) == (outcome, strict)
    assert grade.correct_stereo_free == (outcome in ("correct", "wrong_stereo"))
    assert grade.formula_match == (outcome != "wrong_formula")


@pytest.mark.parametrize(("key", "answer", "kind"), KINDS)
def test_a_mistake_has_the_same_name_in_both_directions(key, answer, kind):
    assert scorers.error_kind(key, answer) == scorers.error_kind(answer, key) == kind


def respelled(smiles, seed, kekule, mirror):
    mol = Chem.MolFromSmiles(smiles)
    if mirror:
        for atom in mol.GetAtoms():
            atom.InvertChirality()
    return Chem.MolToRandomSmilesVect(mol, 1, randomSeed=seed, kekuleSmiles=kekule)[0]


PAIRS = [case[:2] for case in [*RULES.values(), *KINDS]]
spellings = st.tuples(st.integers(1, 2**31 - 1), st.booleans(), st.booleans())


@given(spellings, spellings)
def test_atom_order_kekule_form_and_mirror_image_never_change_a_grade(of_key, of_answer):
    for key, answer in PAIRS:
        plain = scorers.grade_answer(answer, key, expect="smiles")
        other = scorers.grade_answer(respelled(answer, *of_answer), respelled(key, *of_key), expect="smiles")
        for detail in ("outcome", "error_kind", "similarity", "structure_key"):
            assert getattr(other, detail) == getattr(plain, detail), (key, answer, detail)


@pytest.mark.parametrize(
    "smiles", ["OC(=O)C(O)C(O)C(O)C(=O)O", "CC=CC(O)C(Cl)C=CC", "CC1CC(C)CC(C(C)(C)C)C1"]
)
def test_full_stereoisomers_match_only_themselves_and_their_mirror_images(smiles):
    enumerator = StereoisomerEnumerator(Chem.MolFromSmiles(smiles))
    isomers = [Chem.MolToSmiles(mol) for mol in iter(enumerator.next, None)]
    assert len(isomers) >= 4
    for key in isomers:
        alike = {key, Chem.CanonSmiles(respelled(key, 1, kekule=False, mirror=True))}
        stated = [answer for answer in isomers if answer.count("[C@") == key.count("[C@")]
        assert {answer for answer in stated if scorers.grade_answer(answer, key).correct} == alike


def test_similarity_and_differing_atoms():
    assert scorers.grade("CCCO", "OCCC").similarity == 1
    assert 0 < scorers.grade("2-bromophenol", "Oc1ccc(Br)cc1").similarity < 1
    assert scorers.grade("no idea", "CCCO").similarity is None
    assert scorers.differing_atoms("OCCC", "CCCO") == ((), ())
    assert scorers.differing_atoms("CCCCCl", "BrCCCC") == ((3, 4), (0, 1))
    assert scorers.differing_atoms("C/C=C/CO", "OC/C=C\\C") == ((1, 2), (2, 3))


def test_a_bad_key_is_an_error():
    with pytest.raises(InputError, match="not valid SMILES"):
        scorers.grade("", "C1CC")


def test_threads_and_processes_give_the_same_grades(monkeypatch):
    monkeypatch.setenv("NMRBENCH_WORKERS", "2")
    stems = ("pent", "hex", "hept", "oct")
    answers = [f"{stem}an-{place}-{end}" for stem in stems for place in (2, 3, 9) for end in ("ol", "one")]
    answers += ["CCCC(C)=O", "aspirin", "cresol", "", "CCC(O)CC"]
    keys = [
        f"{'C' * left}C({group}){'C' * right}"
        for left in range(1, 7)
        for right in range(1, 7)
        for group in ("O", "=O", "N", "F")
    ]
    pairs = [(answer, key) for answer in answers for key in keys]
    in_processes = scorers.grade_many(pairs)
    with ThreadPoolExecutor(4) as pool:
        in_threads = list(pool.map(lambda pair: scorers.grade_answer(*pair).as_dict(), pairs))
    assert len(pairs) > 4000
    assert [grade.as_dict() for grade in in_processes] == in_threads
    assert {grade.outcome for grade in in_processes} >= {"correct", "wrong_isomer", "ambiguous", "no_answer"}


def test_importing_the_package_loads_neither_rdkit_nor_inspect():
    code = "import sys, nmrbench.scorers; print({'rdkit', 'inspect_ai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_equal_fingerprints_are_not_identity(cases):
    for pair in read_lines(cases / "not_the_same.jsonl"):
        assert not scorers.grade(pair["a"], pair["b"], expect="smiles").correct
        assert not scorers.grade(pair["b"], pair["a"], expect="smiles").correct


def test_every_key_is_matched_by_its_smiles_and_name_and_by_no_other_key(published_data):
    challenge = problems.load("nmr_challenge")
    assert len(challenge) == 112
    for problem in challenge:
        assert scorers.grade(problem.smiles, problem.smiles, expect="smiles").correct
        assert scorers.grade(problem.name, problem.smiles).correct
        assert [other.id for other in challenge if scorers.grade(other.name, problem.smiles).correct] == [
            problem.id
        ]


@pytest.fixture(scope="module")
def recorded(published_data):
    files = [name for name in downloads.sources() if "ANALYSIS-" in name]
    return {
        (problem["model"], problem["id"], index): attempt["prediction"]
        for name in files
        for problem in json.loads(downloads.fetch(name).read_text(encoding="utf-8"))
        for index, attempt in enumerate(problem["incorrect_attempts"])
    }


def test_recorded_responses_are_read_as_labelled(recorded, cases):
    def agrees(label):
        grade = scorers.grade(
            recorded[label["model"], label["problem"], label["index"]], label["smiles"] or "C"
        )
        return grade.correct if label["smiles"] else grade.status == label["status"]

    labels = read_lines(cases / "recorded_labels.jsonl")
    assert sum(map(agrees, labels)) >= 0.98 * len(labels)


def test_few_recorded_mistakes_go_unnamed(recorded):
    keys = {int(problem.id): problem.smiles for problem in problems.load("nmr_challenge")}
    grades = [
        scorers.grade(text, keys[number]) for (_, number, _), text in recorded.items() if number in keys
    ]
    kinds = [grade.error_kind for grade in grades if grade.formula_match and not grade.correct]
    assert len(kinds) > 150
    assert kinds.count("other") <= 0.1 * len(kinds)


@pytest.mark.parametrize("units", [3, 9])
def test_a_belt_of_rings_is_graded_without_walking_every_way_round(units):
    belt = "c1cc2ccc1" + "-c1ccc(cc1)" * units + "-c1ccccc1-c1cc3cc(C)c-2cc3cc1"
    kekule = belt.replace("-c1ccccc1", "-C1=C([H])C=CC=C1")
    assert scorers.grade_answer(kekule, belt).correct
    grade = scorers.grade_answer(belt.replace("(C)", "([C@H](F)Cl)"), belt)
    assert (grade.outcome, "@" in grade.smiles) == ("wrong_formula", True)
