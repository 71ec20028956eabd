import json

import pytest

from nmrbench.chem import parse_peaks
from nmrbench.problems import audit, make_problem, write

KEY = "CCC(=O)c1ccc(O)cc1"
H = "7.9 (d, 2H), 6.9 (d, 2H), 6.1 (s, 1H), 2.9 (q, 2H), 1.2 (t, 3H)"
C = "200.5, 160.4, 130.7, 129.6, 115.4, 31.5, 8.5"


def pose(smiles=KEY, h=H, c=C):
    return make_problem("1", smiles, parse_peaks(h, "1H") if h else (), parse_peaks(c, "13C") if c else ())


CASES = {
    "sound": ({}, []),
    "OH not seen": ({"h": H.replace("6.1 (s, 1H), ", "")}, []),
    "ratios": ({"smiles": "ClCCOCCCl", "h": "3.8 (t, 1H), 3.6 (t, 1H)", "c": "71.3, 42.7"}, []),
    "slow rotation": (
        {"smiles": "CN(C)C(=O)Cl", "h": "3.2 (s, 3H), 3.1 (s, 3H)", "c": "149.6, 40.4, 38.4"},
        [],
    ),
    "lines of a split carbon": (
        {"smiles": "OCC(F)(F)F", "h": "3.9 (q, 2H)", "c": "125.9, 123.1, 61.2, 60.9"},
        [],
    ),
    "deuterium": ({"smiles": "[2H]C([2H])([2H])OCCl", "h": "5.5 (s, 2H)", "c": "84.6, 56.9"}, []),
    "a CH missing": (
        {"h": H.replace("2.9 (q, 2H)", "2.9 (q, 1H)").replace("6.1 (s, 1H), ", "")},
        ["wrong_integrals"],
    ),
    "water": ({"h": H + ", 1.6 (s, 2H)"}, ["wrong_integrals"]),
    "a ratio that symmetry forbids": (
        {"h": "7.9 (d, 1H), 6.9 (d, 1H), 2.9 (q, 1H), 1.2 (t, 2H)"},
        ["wrong_integrals"],
    ),
    "no integrals": ({"h": "7.9, 6.9, 2.9, 1.2"}, ["no_integrals"]),
    "no aromatic proton": ({"h": "3.9 (m, 4H), 2.9 (q, 2H), 1.2 (t, 3H)"}, ["missing_1h_group"]),
    "proton far out": ({"h": H.replace("6.1", "24.1")}, ["implausible_1h_shift"]),
    "a carbon missing": ({"c": C.replace("129.6, ", "")}, ["missing_13c_peaks"]),
    "the ketone missing": ({"c": C.replace("200.5, ", "")}, ["missing_13c_peaks", "missing_13c_group"]),
    "too many carbons": ({"c": C + ", 77.4, 77.1, 76.8"}, ["extra_13c_peaks"]),
    "right count, wrong region": (
        {"c": "200.5, 130.7, 66.0, 55.0, 44.0, 31.5, 8.5"},
        ["implausible_13c_shift"],
    ),
    "one nucleus": ({"c": ""}, ["no_13c"]),
    "salt": (
        {"smiles": "Cl.NCCCl", "h": "3.8 (t, 2H), 3.3 (t, 2H)", "c": "42.0, 41.1"},
        ["multiple_components"],
    ),
}


@pytest.mark.parametrize(("changes", "flags"), CASES.values(), ids=CASES)
def test_flags(changes, flags):
    problem = pose(**changes)
    assert list(problem.flags) == flags
    assert {finding.flag for finding in audit(problem)} == set(flags)


def test_a_large_molecule_may_have_some_overlap():
    def flags(peaks):
        shifts = ", ".join(f"{20 + number}.5" for number in range(peaks))
        return pose("C" * 20 + "Cl", "3.5 (t, 2H), 1.3 (m, 39H)", shifts).flags

    assert (flags(18), flags(17)) == ((), ("missing_13c_peaks",))


def test_the_command_gives_reasons(tmp_path, cli):
    write([pose(c=C.replace("129.6, ", ""))], tmp_path / "mine.csv")
    code, output, _ = cli("audit", tmp_path / "mine.csv")
    assert code == 0
    assert "6 of 7 distinct carbons" in output and "1 of 1 problems are flagged" in output
    assert json.loads(cli("audit", tmp_path / "mine.csv", "--json")[1])["counts"] == {"missing_13c_peaks": 1}
