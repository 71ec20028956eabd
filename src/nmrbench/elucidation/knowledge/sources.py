"""The tables that the knowledge graph is built from, each as statements about structures."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nmrbench import downloads
from nmrbench.errors import InputError
from nmrbench.names import known_compounds
from nmrbench.tables import Table, read_table

NPCLASSIFIER_FILE = "npclassifier/training/Data/NPClassifier_dataset.xlsx"

_NPCLASSIFIER_COLUMNS = {"smiles": ("index",), "pathway": (), "superclass": ("Super_class",), "class": ()}
# Each field's other headers are those of the LOTUS exports.
_ORGANISM_COLUMNS = {
    "smiles": ("structure_smiles", "structure_smiles_2D", "canonical_smiles", "structure"),
    "organism": ("organism_name", "species", "taxon_name"),
    "taxon": ("organism_taxonomy_06family", "family"),
    "name": ("structure_nameTraditional", "traditional_name", "compound_name", "compound"),
    "pathway": ("structure_taxonomy_npclassifier_01pathway",),
    "superclass": ("structure_taxonomy_npclassifier_02superclass",),
    "class": ("structure_taxonomy_npclassifier_03class",),
    "reference": ("reference_doi", "doi"),
}


class Statement(NamedTuple):
    structure: str
    relation: str
    value: str
    source: str


def published_statements() -> Iterator[Statement]:
    """NPClassifier's classes, and the names in the `chemicals` package."""
    classes = read_table(downloads.fetch(NPCLASSIFIER_FILE), _NPCLASSIFIER_COLUMNS, required=("smiles",))
    yield from _statements(classes, "NPClassifier")
    for compound in known_compounds():
        yield Statement(compound.smiles, "name", compound.name, "chemicals")


def organism_statements(path: Path) -> Iterator[Statement]:
    """A user's LOTUS-style table: a row for each pair of structure and organism."""
    table = read_table(path, _ORGANISM_COLUMNS, required=("smiles", "organism"))
    if not len(table):
        raise InputError(f"{path} has no rows.")
    return _statements(table, path.name)


def _statements(table: Table, source: str) -> Iterator[Statement]:
    structures, references = table.column("smiles"), table.column("reference")
    for relation in sorted(table.headers.keys() - {"smiles", "reference"}):
        for structure, value, reference in zip(structures, table.column(relation), references, strict=True):
            if structure and value:
                cited = reference and relation == "organism"
                origin = f"{source}, {reference}" if cited else source
                yield Statement(structure, relation, " ".join(value.split()), origin)
