"""The engine's public functions. The spectra are typical values written for these tests."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from nmrbench import elucidation
from nmrbench.chem import Peak, formula_of, to_mol, to_smiles
from nmrbench.elucidation import Library
from nmrbench.errors import InputError

ESTER = "CCCOC(=O)c1ccc(Cl)cc1"
ESTER_H = (
    "7.98 (d, J = 8.6 Hz, 2H), 7.41 (d, J = 8.6 Hz, 2H), 4.28 (t, J = 6.7 Hz, 2H), "
    "1.79 (sext, J = 7.1 Hz, 2H), 1.03 (t, J = 7.4 Hz, 3H)"
)
ESTER_C = "165.8, 139.2, 130.9, 129.0, 128.7, 66.8, 22.1, 10.5"
META_ESTER = "CCCOC(=O)c1cccc(Cl)c1"


@pytest.fixture(scope="module")
def empty():
    return Library.from_smiles(())


def canonical(smiles):
    return to_smiles(to_mol(smiles), stereo=False)


@pytest.mark.parametrize(
    ("formula", "h", "c"),
    [
        ("C10H11ClO2", ESTER_H, ESTER_C),
        ("C10H11ClO2", ESTER_H, None),
        ("C10H11ClO2", None, ESTER_C),
        ("C10H11ClO2", ESTER_H + ", 7.26 (s, 1H), 1.56 (s, 2H)", ESTER_C + ", 77.2, 29.7"),
        ("C10H11ClO2", ESTER_H, "165.8, 130.9, 129.0, 128.7, 66.8, 22.1, 10.5"),
    ],
    ids=["both", "1H alone", "13C alone", "solvent and grease", "a peak missing"],
)
def test_solves(formula, h, c, empty):
    assert elucidation.solve(formula, h=h, c=c, library=empty)[0].smiles == canonical(ESTER)


def test_solves_without_a_formula(empty):
    best = elucidation.solve(None, ESTER_H, ESTER_C, library=empty, effort=0.5, top=3)
    assert canonical(ESTER) in [candidate.smiles for candidate in best]


@pytest.mark.parametrize("areas", [(1, 1, 1, 1, 1.5), (0.99, 1.04, 1.0, 1.08, 1.46)])
def test_reads_integrals_that_are_ratios(areas, empty):
    h = [Peak(shift, area) for shift, area in zip((7.98, 7.41, 4.28, 1.79, 1.03), areas, strict=True)]
    best = elucidation.solve("C10H11ClO2", h, ESTER_C, relative_integrals=True, library=empty)[0]
    assert best.smiles == canonical(ESTER)
    assert not best.verification.suspect_atoms


def test_builds_nitro_and_sulfonyl_groups(empty):
    h, c = (
        "8.43 (d, J = 8.9 Hz, 2H), 8.17 (d, J = 8.9 Hz, 2H), 3.13 (s, 3H)",
        "150.9, 146.0, 129.0, 124.7, 44.3",
    )
    assert elucidation.solve("C7H7NO4S", h, c, library=empty)[0].smiles == "CS(=O)(=O)c1ccc([N+](=O)[O-])cc1"


def test_carbon_fluorine_splitting_is_evidence():
    shifts = (196.5, 165.8, 133.6, 131.0, 115.7, 26.5)

    def cost(couplings):
        c = [
            Peak(s, multiplicity="d" if j else None, couplings=(j,) * bool(j))
            for s, j in zip(shifts, couplings, strict=True)
        ]
        return elucidation.verify("CC(=O)c1ccc(F)cc1", c=c).cost

    assert cost((0, 254, 3, 9, 22, 0)) < cost((0, 0, 0, 0, 0, 0)) < cost((254, 0, 22, 0, 3, 9))


def test_a_seeded_run_repeats_and_is_ranked(empty):
    first, second = (
        elucidation.solve("C10H11ClO2", ESTER_H, ESTER_C, seed=3, library=empty) for _ in range(2)
    )
    assert first == second
    assert len({candidate.smiles for candidate in first}) == 10
    assert {formula_of(candidate.smiles) for candidate in first} == {"C10H11ClO2"}
    assert [candidate.cost for candidate in first] == sorted(candidate.cost for candidate in first)
    assert first[0].confidence > 0.8
    assert sum(candidate.confidence for candidate in first) <= 1


def test_is_unsure_of_spectra_that_nothing_fits(empty):
    best = elucidation.solve(
        "C10H11ClO2", "11.2 (t, J = 7 Hz, 9H), 0.1 (q, J = 7 Hz, 2H)", "240, 231, 5", library=empty
    )[0]
    assert best.confidence < 0.3
    assert not best.verification.accepted


def test_predicts_shifts_with_error_bars():
    shifts = elucidation.predict_shifts(ESTER)
    carbons = sorted({shift.shift for shift in shifts if shift.nucleus == "13C"}, reverse=True)
    assert carbons == pytest.approx([float(value) for value in ESTER_C.split(",")], abs=2.5)
    methyl = next(shift for shift in shifts if shift.nucleus == "1H" and shift.atom == 0)
    assert (methyl.shift, methyl.protons) == (pytest.approx(1.03, abs=0.15), 3)
    hydroxyl, on_carbon = elucidation.predict_shifts("OC(c1ccccc1)c1ccccc1")[13:15]
    assert hydroxyl.exchangeable
    assert hydroxyl.sigma > 2 * on_carbon.sigma


MOLECULES = [
    ESTER,
    "O=c1ccc2ccccc2o1",
    "C1CC2CCC1c1ccccc12",
    "C[S+]([O-])c1ccc2[nH]ccc2c1",
    "C[Si](C)(C)C#CB(O)O",
    "C[Se]P(C)(C)=O",
]


@given(st.sampled_from(MOLECULES), st.randoms(use_true_random=False))
def test_atom_order_and_kekule_form_do_not_change_a_prediction(smiles, random):
    mol = to_mol(smiles)
    order = random.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
    shuffled = Chem.RenumberAtoms(mol, order)
    Chem.Kekulize(shuffled, clearAromaticFlags=True)
    expected = {(shift.nucleus, shift.atom): shift.shift for shift in elucidation.predict_shifts(mol)}
    found = {
        (shift.nucleus, order[shift.atom]): shift.shift for shift in elucidation.predict_shifts(shuffled)
    }
    assert found == pytest.approx(expected, abs=0.011)


def test_verification_assigns_equivalent_atoms_together():
    checked = elucidation.verify(ESTER, ESTER_H, ESTER_C)
    atoms = {match.peak.shift: match.atoms for match in checked.matches}
    assert (atoms[7.98], atoms[4.28], atoms[165.8], atoms[139.2]) == ((7, 12), (2,), (4,), (9,))
    assert checked.accepted
    assert checked.unexplained == checked.suspect_atoms == ()


def test_verification_points_at_the_wrong_part():
    checked = elucidation.verify("CC(C)OC(=O)c1ccc(Cl)cc1", ESTER_H, ESTER_C)
    assert not checked.accepted
    assert checked.suspect_atoms
    assert set(checked.suspect_atoms) <= {0, 1, 2}


def test_review_offers_a_revision_only_for_a_wrong_structure():
    assert elucidation.review(ESTER, ESTER_H, ESTER_C).accepted
    wrong = elucidation.review(META_ESTER, ESTER_H, ESTER_C)
    assert not wrong.accepted
    assert wrong.revision.smiles == canonical(ESTER)


def test_edits_keep_to_the_named_atoms():
    def results(atoms):
        return [each.smiles for each in elucidation.edit(META_ESTER, atoms, ESTER_H, ESTER_C)]

    assert results([11])[0] == canonical(ESTER)
    assert canonical(ESTER) not in results([0])


def test_refutation_names_a_peak_and_spares_the_key():
    refuted = elucidation.refutation("CCCC(=O)Oc1ccc(Cl)cc1", ESTER, ESTER_H, ESTER_C)
    assert refuted.peak.shift in (4.28, 66.8, 7.98)
    assert str(refuted.peak.shift) in refuted.text
    assert elucidation.refutation(ESTER, ESTER, ESTER_H, ESTER_C) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: elucidation.solve("C4H12Sn", c="-9"), "does not cover Sn"),
        (lambda: elucidation.predict_shifts("C[Hg]C"), "does not cover Hg"),
        (lambda: elucidation.solve("C4H9", c="20"), "No neutral molecule"),
        (lambda: elucidation.solve("C2H10", c="20"), "No neutral molecule"),
        (lambda: elucidation.solve("C200H402", c="20"), "up to 100 heavy atoms"),
        (lambda: elucidation.solve("H2O", h="1.5 (s, 2H)"), "no carbon"),
        (lambda: elucidation.solve("butane", c="20"), "not a molecular formula"),
        (lambda: elucidation.solve("C4H10"), "Give the peaks"),
        (lambda: elucidation.solve("C4H10", c="20", effort=0), "effort must be"),
        (lambda: elucidation.verify("C1CC", c="20"), "not valid SMILES"),
        (lambda: elucidation.optimise("CCO", [7], c="20"), "no atom 7"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("formula", "shift", "smiles"),
    [("CH4", -2, "C"), ("C2H4", 123, "C=C"), ("CH2Br2", 20, "BrCBr"), ("C4H8", 22.4, "C1CCC1")],
)
def test_solves_the_smallest_molecules(formula, shift, smiles, empty):
    assert elucidation.solve(formula, c=[Peak(shift)], library=empty)[0].smiles == smiles


@pytest.mark.parametrize("suffix", [".smi", ".sdf", ".csv"])
def test_a_users_library_is_searched_and_masked(tmp_path, suffix):
    compounds = [META_ESTER, ESTER, "CCO"]
    texts = {
        ".smi": "smiles name\n\n" + "".join(f"{smiles}\tentry\n" for smiles in compounds),
        ".sdf": "".join(Chem.MolToMolBlock(to_mol(smiles)) + "> <id>\n1\n\n$$$$\n" for smiles in compounds),
        ".csv": "id;SMILES\n" + "".join(f"1;{smiles}\n" for smiles in compounds),
    }
    path = tmp_path / f"compounds{suffix}"
    path.write_text(texts[suffix])
    library = Library.from_file(path)

    def retrieved(library):
        return [each.smiles for each in elucidation.retrieve(library, "C10H11ClO2", ESTER_H, ESTER_C)]

    assert retrieved(library) == [canonical(ESTER), canonical(META_ESTER)]
    assert retrieved(library.without(["ClC1=CC=C(C(=O)OCCC)C=C1"])) == [canonical(META_ESTER)]


@pytest.mark.parametrize(
    "smiles",
    [
        "c1cc[nH]c1",
        "O=c1ccccn1C",
        "C1=CC=CN1",
        "[H]C([H])=O",
        "CN(=O)=O",
        "C[N+](=O)[O-]",
        "CS(=O)(=O)c1cccs1",
        "c1cc[se]c1",
    ],
)
def test_a_library_finds_a_compound_however_it_is_spelled(smiles):
    library = Library.from_smiles([smiles, "junk", "c1ccc1c", "C(C)(C)(C)(C)C"])
    assert library.with_formula(formula_of(smiles)) == [canonical(smiles)]


def test_a_library_of_more_isomers_than_a_search_can_score():
    chains = ["".join(parts) for parts in product(["C", "C(C)", "C(O)", "C(N)", "C(F)"], repeat=7)]
    crowded = [f"C{chain}Cl" for chain in chains if all(f"({each})" in chain for each in "CONF")]
    formula = formula_of(key := "CCCCC(C)C(O)C(N)C(F)Cl")
    isomers = [smiles for smiles in crowded if smiles.count("(") == 4]
    shifts = [Peak(each.shift) for each in elucidation.predict_shifts(key) if each.nucleus == "13C"]
    assert len(isomers) > 800
    found = elucidation.retrieve(Library.from_smiles(isomers * 2), formula, c=shifts)
    assert found[0].smiles == canonical(key)


def test_the_solvent_comes_from_the_heading_or_the_argument():
    h = "9.33 (s, 1H), 7.19-7.12 (m, 2H), 6.80-6.72 (m, 3H)"

    def hydroxyl(h, **solvent):
        return elucidation.verify("Oc1ccccc1", h, **solvent).matches[0].predicted

    assert (
        hydroxyl(f"1H NMR (400 MHz, DMSO-d6) δ {h}")
        == hydroxyl(h, solvent="dmso")
        == pytest.approx(9.3, abs=0.4)
    )
    assert elucidation.predict_shifts("Oc1ccccc1", "CDCl3")[6].shift < 6.5


def test_masking_covers_stereoisomers_and_salts():
    library = Library.from_smiles(["C[C@H](N)c1ccccc1", "NCCc1ccccc1"])
    assert library.without(["C[C@@H]([NH3+])c1ccccc1.[Cl-]"]).with_formula("C8H11N") == ["NCCc1ccccc1"]
