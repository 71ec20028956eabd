-- Times are seconds since 1970. Nothing here can hold a name or an address.

CREATE TABLE study (
    definition TEXT NOT NULL,  -- JSON
    phase      TEXT NOT NULL DEFAULT 'open',
    invited    INTEGER NOT NULL DEFAULT 0  -- withdrawals leave no other trace than this count
);

-- The study's own copy, so that a later change to the problem set cannot change what was asked.
CREATE TABLE problems (
    id      TEXT PRIMARY KEY,
    problem TEXT NOT NULL  -- JSON
);

CREATE TABLE participants (
    id           TEXT PRIMARY KEY,
    code         TEXT NOT NULL UNIQUE,
    consented_at REAL
);

CREATE TABLE assignments (
    participant TEXT NOT NULL REFERENCES participants ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    problem     TEXT NOT NULL REFERENCES problems,
    optional    INTEGER NOT NULL,
    opened_at   REAL,
    PRIMARY KEY (participant, position)
) WITHOUT ROWID;

CREATE TABLE attempts (
    participant  TEXT NOT NULL,
    position     INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    answer       TEXT NOT NULL,
    smiles       TEXT NOT NULL,
    outcome      TEXT NOT NULL,  -- the grade at the time, on which feedback rests
    submitted_at REAL NOT NULL,
    PRIMARY KEY (participant, position, number),
    FOREIGN KEY (participant, position) REFERENCES assignments ON DELETE CASCADE
) WITHOUT ROWID;
