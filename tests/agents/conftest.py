import pytest
from support.scripted import PROBLEMS

from nmrbench.agents import case
from nmrbench.elucidation.knowledge import KnowledgeGraph

# Made-up occurrences.
ORGANISMS = f"""structure_smiles,structure_nameTraditional,organism_name,Class,reference_doi
{PROBLEMS["ether"][0]},the answer,Fictus primus,Halogenated phenols,10.0000/one
COc1ccccc1Cl,its ortho isomer,Fictus primus,Halogenated phenols,10.0000/one
Cc1cc(Cl)ccc1O,a cresol,Fictus secundus,Halogenated phenols,10.0000/two
C[C@H](O)CCC(C)C,an alcohol,Inventus tertius,Fatty alcohols,10.0000/three
"""


@pytest.fixture(scope="session")
def organisms(tmp_path_factory):
    path = tmp_path_factory.mktemp("knowledge") / "organisms.csv"
    path.write_text(ORGANISMS)
    return path


@pytest.fixture(scope="session")
def small_graph(organisms):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NMRBENCH_CACHE", str(organisms.parent))
        return KnowledgeGraph.open([organisms], published=False)


@pytest.fixture(autouse=True)
def no_published_graph(monkeypatch, small_graph):
    """The published graph takes most of a minute to build."""
    monkeypatch.setattr(case, "_open_graph", lambda *_: small_graph)
