-- name: create
CREATE TABLE compounds (id INTEGER PRIMARY KEY, name TEXT, smiles TEXT, formula TEXT, cas TEXT, inchikey TEXT);
CREATE INDEX compounds_by_inchikey ON compounds (inchikey);
CREATE TABLE names (spelling TEXT, id INTEGER, place INTEGER, PRIMARY KEY (spelling, id)) WITHOUT ROWID;
CREATE TABLE stems (spelling TEXT, id INTEGER, PRIMARY KEY (spelling, id)) WITHOUT ROWID;

-- name: add_compound
INSERT OR IGNORE INTO compounds VALUES (?, ?, ?, ?, ?, ?);

-- name: add_name
INSERT OR IGNORE INTO names VALUES (?, ?, ?);

-- name: add_stem
INSERT OR IGNORE INTO stems VALUES (?, ?);

-- name: all
SELECT name, smiles, formula, cas, inchikey FROM compounds ORDER BY id;

-- name: by_name
SELECT name, smiles, formula, cas, inchikey, place FROM names JOIN compounds USING (id)
WHERE spelling = ? ORDER BY place, id;

-- name: by_stem
SELECT name, smiles, formula, cas, inchikey FROM stems JOIN compounds USING (id) WHERE spelling = ? ORDER BY id;

-- name: by_inchikey
SELECT name, smiles, formula, cas, inchikey FROM compounds WHERE inchikey = ? ORDER BY id;
