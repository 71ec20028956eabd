import json
from collections import Counter

import pytest

from nmrbench.chem import format_peaks, parse_peaks
from nmrbench.chem.peak_text import splittings
from nmrbench.errors import InputError
from nmrbench.problems import hnmr_numbering, load
from nmrbench.problems.literature import tuning_rows
from nmrbench.problems.scaffold_split import is_sound, nearest_training_similarity

pytestmark = pytest.mark.usefixtures("published_data")

SHORT_CARBON_LISTS = "27 45 53 66 87 90 103 111 126 127 129 131 132 140 152 160 165 178 183 199 209 222"


def test_nmr_challenge():
    problems = load("nmr_challenge")
    assert Counter(problem.difficulty for problem in problems) == {"easy": 53, "moderate": 35, "hard": 24}
    assert problems.private and not problems.simulated
    assert all(problem.cluster == problem.id and problem.name for problem in problems)
    assert not any(peak.protons or peak.multiplicity for problem in problems for peak in problem.c)
    split = [peak for problem in problems for peak in problem.h if peak.multiplicity not in ("s", "m")]
    assert split and all(len(peak.couplings) == len(splittings(peak.multiplicity)) for peak in split)


def test_the_audit_finds_the_short_carbon_lists(cli):
    flagged = {
        row["id"]: row["flags"] for row in json.loads(cli("audit", "nmr_challenge", "--json")[1])["flagged"]
    }
    assert [id for id, flags in flagged.items() if "missing_13c_peaks" in flags] == SHORT_CARBON_LISTS.split()
    assert len(flagged) == 26
    assert not {"81", "187"} & set(flagged)


def test_the_other_numbering_maps_one_to_one():
    ids = list(hnmr_numbering().values())
    assert len(set(ids)) == len(ids) == 115
    assert set(ids) - set(load("nmr_challenge").by_id) == {"33", "52", "76"}


@pytest.mark.parametrize(
    ("name", "count", "without_carbons"), [("exp450", 450, 0), ("molquest", 530, 17), ("nmrarena", 105, 0)]
)
def test_literature_sets_keep_every_problem_and_spectrum(name, count, without_carbons):
    problems = load(name)
    assert len(problems.by_id) == count
    assert all(problem.h for problem in problems)
    assert sum(not problem.c for problem in problems) == without_carbons
    assert all(problem.cluster == problem.scaffold for problem in problems if problem.scaffold)
    assert all(bool(problem.reactants) == (name == "exp450") for problem in problems)
    assert all(parse_peaks(format_peaks(problem.h, "1H"), "1H") == problem.h for problem in problems)


def test_the_tuning_sets_texts_parse():
    texts = [
        (row[f"{nucleus} NMR text"], nucleus)
        for row in tuning_rows()
        for nucleus in ("1H", "13C")
        if row[f"{nucleus} NMR chemical shifts"] != "N/A"
    ]
    failed = 0
    for text, nucleus in texts:
        try:
            parse_peaks(text, nucleus)
        except InputError:
            failed += 1
    assert len(texts) == 1900
    assert failed <= 19


def test_the_scaffold_split_follows_its_rule():
    problems = load("scaffold_split")
    assert Counter(problem.id.partition(":")[0] for problem in problems) == {
        "exp450": 196,
        "molquest": 189,
        "nmrarena": 54,
    }
    assert all(is_sound(problem) and problem.scaffold for problem in problems)
    assert not {problem.scaffold for problem in problems} & {problem.scaffold for problem in load("tuning")}
    assert all(0 < nearest_training_similarity()[problem.id] < 1 for problem in problems)
