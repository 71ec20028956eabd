-- name: create
CREATE TABLE compounds (id INTEGER PRIMARY KEY, name TEXT, smiles TEXT, formula TEXT, cas TEXT, inchikey TEXT);
CREATE INDEX compounds_by_inchikey ON compounds (inchikey);
CREATE TABLE names (name TEXT, id INTEGER, PRIMARY KEY (name, id)) WITHOUT ROWID;

-- name: add_compound
INSERT INTO compounds VALUES (?, ?, ?, ?, ?, ?);

-- name: add_name
INSERT OR IGNORE INTO names VALUES (?, ?);

-- name: all
SELECT name, smiles, formula, cas, inchikey FROM compounds ORDER BY id;

-- name: by_name
SELECT c.name, smiles, formula, cas, inchikey FROM names JOIN compounds AS c USING (id) WHERE names.name = ? ORDER BY id;

-- name: by_inchikey
SELECT name, smiles, formula, cas, inchikey FROM compounds WHERE inchikey GLOB ? ORDER BY id;
