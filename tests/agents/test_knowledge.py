import json
from itertools import islice

import pytest
from support.scripted import PROBLEMS

from nmrbench.chem import parse_peaks
from nmrbench.elucidation.knowledge import CaseMemory, Fact, KnowledgeGraph, sources, storage
from nmrbench.errors import InputError

ETHER = PROBLEMS["ether"][0]


def found(entries):
    return [entry.smiles for entry in entries]


def test_the_graph_answers_by_formula_class_organism_and_substructure_with_sources(small_graph):
    assert len(small_graph.find(formula="ClC7H7O")) == 3
    assert found(small_graph.find(compound_class="fatty")) == ["CC(C)CCC(C)O"]
    assert found(small_graph.find(organism="fictus", substructure="Phenol")) == ["Cc1cc(Cl)ccc1O"]
    facts = small_graph.find(organism="Inventus")[0].facts
    assert Fact("organism", "Inventus tertius", "organisms.csv, 10.0000/three") in facts
    assert small_graph.find(organism="' OR 1=1 --") == []


def test_a_neighbourhood_starts_with_the_closest(small_graph):
    entries = small_graph.neighbours("Clc1ccc(OC)cc1")
    assert (entries[0].smiles, entries[0].similarity) == (ETHER, 1)
    assert entries[-1].smiles == "CC(C)CCC(C)O"


def test_masking_hides_other_spellings_stereoisomers_and_salts(small_graph):
    masked = small_graph.without(["Clc1ccc(OC)cc1", "C[C@@H](O)CCC(C)C", "Cc1cc(Cl)ccc1[O-].[Na+]"])
    assert found(masked.neighbours(ETHER)) == found(masked.find(organism="us")) == ["COc1ccccc1Cl"]
    assert len(small_graph.neighbours(ETHER)) == 4


def test_the_published_sources_join_a_users_table(published_data, organisms, tmp_path, monkeypatch):
    statements = list(sources.published_statements())
    assert sum(each.source == "NPClassifier" and each.relation == "class" for each in statements) > 70_000
    named = [each for each in statements if each.value == "4-chloroanisole"]
    monkeypatch.setenv("NMRBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(storage, "published_statements", lambda: [*islice(statements, 50), *named])
    (entry,) = KnowledgeGraph.open([organisms]).neighbours(ETHER, limit=1)
    assert {fact.source for fact in entry.facts if fact.relation == "name"} == {"chemicals", "organisms.csv"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("smiles,colour\nCCO,red\n", "organism"), ("smiles,organism\nnot smiles,Fictus\n", "no valid SMILES")],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        KnowledgeGraph.open([tmp_path / "bad.csv"], published=False)


def spectra(name):
    _, h, c = PROBLEMS[name]
    return parse_peaks(h, "1H"), parse_peaks(c, "13C")


def test_a_memory_is_kept_between_runs_and_recalls_by_spectrum(tmp_path):
    for name, (smiles, *_) in PROBLEMS.items():
        CaseMemory(tmp_path).remember("C" if name == "ether" else smiles, *spectra(name), name=name)
    CaseMemory(tmp_path).remember(ETHER, *spectra("ether"), name="corrected")
    memory = CaseMemory(tmp_path)
    assert len(memory) == 4
    best, *others = memory.recall(c=parse_peaks("158.9, 132.2, 115.8, 112.9, 55.3", "13C"))
    assert (best.case.smiles, best.case.name) == (ETHER, "corrected")
    assert all(other.similarity < 0.2 < best.similarity for other in others)
    assert memory.recall(*spectra("ketone"))[0].similarity == pytest.approx(1)


@pytest.mark.parametrize(("record", "message"), [({"format": 2}, "newer nmrbench"), ([], "not a case")])
def test_a_case_that_cannot_be_read_is_named(tmp_path, record, message):
    (tmp_path / "case-1.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=message):
        CaseMemory(tmp_path)
