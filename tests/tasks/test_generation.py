import json
from collections import Counter

import pytest
from support.scripted import metrics, run

from nmrbench import problems
from nmrbench.chem import parse_formula
from nmrbench.chem.identity import constitution_key
from nmrbench.errors import InputError
from nmrbench.problems import generation
from nmrbench.tasks.logs import solver_identity


def patterns(peaks):
    return sorted((peak.protons, peak.multiplicity) for peak in peaks)


@pytest.mark.parametrize(
    ("smiles", "expected", "carbons"),
    [
        pytest.param("CC(C)C(=O)OCC", [(1, "sept"), (2, "q"), (3, "t"), (6, "d")], 5, id="n + 1 lines"),
        pytest.param("COc1ccc(cc1)[N+](=O)[O-]", [(2, "d"), (2, "d"), (3, "s")], 5, id="para"),
        pytest.param("BrCCBr", [(4, "s")], 1, id="equivalent protons do not split"),
        pytest.param("C=COC(C)=O", [(1, "dd"), (1, "dd"), (1, "dd"), (3, "s")], 4, id="vinyl"),
        pytest.param("BrCC(Br)C(=O)OC", [(1, "dd"), (1, "dd"), (1, "dd"), (3, "s")], 4, id="diastereotopic"),
    ],
)
def test_multiplets_follow_the_structure(smiles, expected, carbons):
    # Noise makes signals overlap for some seeds, as it should.
    spectra = [generation.simulate_spectra(smiles, seed) for seed in range(20)]
    assert expected in [patterns(h) for h, _ in spectra]
    assert max(len(c) for _, c in spectra) == carbons
    assert len({sum(peak.protons for peak in h) for h, _ in spectra}) == 1


def test_couplings_show_geometry_and_fluorine():
    def largest(smiles):
        return max(hertz for peak in generation.simulate_spectra(smiles)[0] for hertz in peak.couplings)

    assert largest("Cl/C=C/C(=O)O") > 15 > 12 > largest("Cl/C=C\\C(=O)O")
    carbons = generation.simulate_spectra("FC(F)(F)CO")[1]
    assert [(peak.multiplicity, peak.couplings[0] > 200) for peak in carbons] == [("q", True), ("q", False)]


def test_a_long_chain_overlaps():
    h, _ = generation.simulate_spectra("CCCCCCCCCCCCCl")
    assert max(peak.protons for peak in h if peak.multiplicity == "m") >= 10


def test_a_seed_fixes_the_problems():
    first, again, other = (generation.generate(1, seed).problems for seed in (5, 5, 6))
    assert first == again
    assert first[0].smiles != other[0].smiles
    assert generation.generate(1, 5, exclude=[first[0].smiles]).problems[0].smiles != first[0].smiles


def test_supplied_molecules_are_posed_unless_an_isomer_fits_as_well(cli, tmp_path):
    molecules, out = tmp_path / "mine.smi", tmp_path / "out.csv"
    # A methyl group in the middle of a long chain could sit one carbon along.
    molecules.write_text("CC(=O)C(C)C ketone\n\npropyl formate\nCCCCCCC(C)CCCCCCCCC\nO=C(C)C(C)C\nCP(C)C\n")
    code, printed, _ = cli("generate", "--molecules", molecules, "--out", out, "--json")
    assert code == 0
    reasons = " ".join(dropped["reason"] for dropped in json.loads(printed)["dropped"])
    assert all(cause in reasons for cause in ("fits about as well", "repeats", "phosphorus"))
    made = problems.load(out)
    assert made.simulated
    assert {problem.smiles for problem in made} == {"CC(=O)C(C)C", "CCCOC=O"}
    assert "exists" in cli("generate", "--smiles", "CCO", "--out", out)[2]


def test_a_line_that_is_no_structure_is_named(tmp_path):
    (tmp_path / "mine.csv").write_text("SMILES\nCCO\nC1CC\n")
    with pytest.raises(InputError, match="line 3"):
        generation.read_molecules(tmp_path / "mine.csv")


def test_the_practice_set_is_simulated_sound_and_rising():
    practice = problems.load("practice")
    levels = [problem.difficulty for problem in practice]
    assert Counter(levels) == dict.fromkeys(problems.Difficulty, 20)
    assert levels == sorted(levels, key=list(problems.Difficulty).index)
    for problem in practice:
        assert problem.simulated
        assert not problem.flags
        assert sum(peak.protons for peak in problem.h) == parse_formula(problem.formula)["H"]


def test_the_practice_set_holds_no_benchmark_molecule(published_data):
    def keys(name):
        return {constitution_key(problem.smiles) for problem in problems.load(name)}

    for name in ("nmr_challenge", "exp450", "molquest", "nmrarena"):
        assert not keys("practice") & keys(name)


def test_the_engines_score_on_the_practice_set_is_circular(tmp_path):
    log = run("nmrbench/practice", tmp_path, limit=2)
    assert metrics(log)["accuracy"] == 1
    assert solver_identity(log).circular
    assert "simulated" in log.eval.tags
