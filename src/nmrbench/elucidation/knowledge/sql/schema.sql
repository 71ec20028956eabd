-- A compound is one constitution: its SMILES is canonical and has no stereochemistry.
CREATE TABLE compounds (smiles VARCHAR, formula VARCHAR, fingerprint BIT);

-- An edge joins a compound to a name, substructure, pathway, superclass, class, organism or taxon.
CREATE TABLE edges (smiles VARCHAR, relation VARCHAR, value VARCHAR, source VARCHAR);
