import json

import pytest

H = "7.98 (d, J = 8.6 Hz, 2H), 7.41 (d, J = 8.6 Hz, 2H), 4.28 (t, 2H), 1.79 (m, 2H), 1.03 (t, 3H)"
C = "165.8, 139.2, 130.9, 129.0, 128.7, 66.8, 22.1, 10.5"
ESTER = "CCCOC(=O)c1ccc(Cl)cc1"


def test_solve_prints_structures_and_assignments(cli):
    code, out, _ = cli("solve", "C10H11ClO2", "--h", H, "--c", C)
    assert code == 0
    assert out.splitlines()[1].split()[:2] == ["1", ESTER]
    assert "[Cl:11]" in out
    assert next(line for line in out.splitlines() if "165.8" in line).split()[2] == "5"


def test_solve_takes_a_file_and_survives_an_uncovered_compound(cli, tmp_path):
    path = tmp_path / "unknowns.csv"
    path.write_text(f"Sample ID;Formula;1H NMR;13C NMR\ntin;C4H12Sn;;-9.5\nester;C10H11ClO2;{H};{C}\n")
    tin, ester = json.loads(cli("solve", path, "--json")[1])
    assert "does not cover Sn" in tin["error"]
    assert (ester["id"], ester["candidates"][0]["smiles"]) == ("ester", ESTER)


def test_solve_names_a_bad_row(cli, tmp_path):
    path = tmp_path / "unknowns.csv"
    path.write_text("formula,13C NMR\nC2H6,7\nethane,7\n")
    code, _, errors = cli("solve", path)
    assert code == 1
    assert "line 3" in errors
    assert "not a molecular formula" in errors


@pytest.mark.parametrize(
    ("command", "option"), [("solve", "--html"), ("resolve", "--out"), ("export", "--out")]
)
def test_no_command_writes_over_its_input(cli, tmp_path, command, option):
    path, text = tmp_path / "mine.jsonl", '{"smiles": "CC", "formula": "C2H6", "c": "7"}\n'
    path.write_text(text)
    code, _, errors = cli(command, path, option, tmp_path / "." / path.name)
    assert (code, path.read_text()) == (1, text)
    assert "is also an input" in errors


def test_verify_offers_a_revision_and_remembers_only_what_it_accepts(cli, tmp_path):
    spectra = ("--h", H, "--c", C, "--remember", tmp_path / "cases")
    assert cli("verify", "propyl 3-chlorobenzoate", *spectra)[1].startswith(f"Rejected: {ESTER} fits")
    assert not (tmp_path / "cases").exists()
    assert json.loads(cli("verify", ESTER, *spectra, "--json")[1])["accepted"]
    assert len(list((tmp_path / "cases").iterdir())) == 1


def test_the_page_links_peaks_to_atoms_and_keeps_text_as_text(cli, browser, tmp_path):
    path, page_path = tmp_path / "unknowns.csv", tmp_path / "page.html"
    path.write_text(f"id;formula;1H NMR;13C NMR\n<img src=x>;C10H11ClO2;{H};{C}\n")
    assert cli("solve", path, "--html", page_path)[0] == 0
    page = browser.new_page()
    page.goto(page_path.as_uri())
    assert page.inner_text("h1") == "<img src=x>"
    page.hover('details[open] tr[data-nucleus="1H"][data-peak="0"]')
    assert [atom.get_attribute("data-atom") for atom in page.locator(".atom.lit").all()] == ["7", "12"]
    assert page.locator(".peak.lit").count() == 1
