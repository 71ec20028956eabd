INSERT INTO compounds
SELECT DISTINCT smiles, formula, fingerprint::BIT FROM nodes;

INSERT INTO edges
SELECT smiles, relation, value, source FROM facts JOIN nodes USING (structure)
UNION
SELECT smiles, 'substructure', unnest(substructures), 'substructure search' FROM nodes;
