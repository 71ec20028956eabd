import csv
import json
from pathlib import Path

import pytest
from rdkit import Chem

from nmrbench import names, scorers
from nmrbench.names import resolve_name

STATUSES = ("ambiguous", "unresolved", "no_answer")


def misread(answer, expected):
    """What the answer gave, if that is not the expected status or structure."""
    found = resolve_name(answer)
    if expected in STATUSES:
        return None if found.status == expected else found
    return None if scorers.grade_answer(answer, expected).correct else found


def test_spellings_of_every_kind():
    lines = Path(__file__).with_name("spellings.tsv").read_text(encoding="utf-8").split("\n")[1:-1]
    cases = [line.replace("\\n", "\n").split("\t") for line in lines]
    assert len(cases) > 1000
    assert {answer: found for answer, expected in cases if (found := misread(answer, expected))} == {}


def test_the_labelled_spellings(cases):
    rows = map(json.loads, (cases / "spellings.jsonl").read_text(encoding="utf-8").splitlines())
    assert [row for row in rows if misread(row["answer"], row["smiles"] or row["status"])] == []


def test_every_meaning_in_the_table_of_common_names_is_one_structure():
    table = Path(names.__file__).with_name("common_names.tsv").read_text(encoding="utf-8").splitlines()
    rows = [row for row in csv.reader(table, delimiter="\t") if len(row) == 2]
    meanings = [meaning for _, listed in rows for meaning in listed.split(" | ")]
    assert len(meanings) > 100
    assert [meaning for meaning in meanings if not resolve_name(meaning).resolved] == []


@pytest.mark.parametrize(
    ("answer", "route"),
    [
        ("propan-1-ol", "opsin"),
        ("aspirin", "synonym"),
        ("THF", "abbreviation"),
        ("67-64-1", "cas"),
        ("InChI=1S/CH4O/c1-2/h2H,1H3", "inchi"),
        ("CSCPPACGZOOCGX-UHFFFAOYSA-N", "inchikey"),
        ("CCCO", "smiles"),
        ("CH3CH2CHO", "condensed"),
    ],
)
def test_the_route_is_recorded(answer, route):
    assert resolve_name(answer).route == route


def test_what_was_asked_for_settles_a_text_that_can_be_either():
    assert resolve_name("CO", "smiles").smiles == "CO"
    assert resolve_name("CO", "name").status == "ambiguous"
    assert resolve_name("propan-1-ol", "smiles").smiles == "CCCO"
    with pytest.raises(ValueError, match="expect must be"):
        resolve_name("CO", "inchi")


@pytest.mark.parametrize("saved", [str, str.strip, lambda block: block.replace("\n", "\r\n")])
@pytest.mark.parametrize("write", [Chem.MolToMolBlock, Chem.MolToV3KMolBlock])
@pytest.mark.parametrize("smiles", ["C/C=C/CO", "CCCCCCCCCCCCO"])
def test_molfiles(smiles, write, saved):
    found = resolve_name(saved(write(Chem.MolFromSmiles(smiles))))
    assert (found.smiles, found.route) == (smiles, "molfile")


def test_known_compounds_come_with_names():
    compounds = names.known_compounds()
    assert len(compounds) > 70_000
    assert [compound.name for compound in compounds if compound.cas == "67-64-1"] == ["acetone"]
