-- Store format 1. Read it through the views: these tables are the stored form and may change.

CREATE TABLE store_info (
    format_version INTEGER NOT NULL,
    views_digest VARCHAR  -- tells a later release that the stored views are not its own
);

CREATE TABLE problem_sets (
    problem_set VARCHAR NOT NULL,
    data_version VARCHAR NOT NULL,
    problem_count INTEGER NOT NULL,
    private BOOLEAN NOT NULL,  -- its keys must not be published
    simulated BOOLEAN NOT NULL
);

CREATE TABLE problems (
    problem_key INTEGER NOT NULL,  -- rises in the set's own order
    problem_set VARCHAR NOT NULL,
    problem_id VARCHAR NOT NULL,
    smiles VARCHAR NOT NULL,
    name VARCHAR,
    formula VARCHAR NOT NULL,
    difficulty VARCHAR NOT NULL,
    cluster VARCHAR NOT NULL,
    flags VARCHAR[] NOT NULL,
    heavy_atoms INTEGER NOT NULL,
    record VARCHAR NOT NULL  -- the whole problem, with its peaks, as JSON
);

-- One log, one file of predictions, one published result or one cohort.
CREATE TABLE runs (
    run_id INTEGER NOT NULL,
    run_key VARCHAR NOT NULL,  -- adding the same key again replaces the run
    problem_set VARCHAR NOT NULL,
    condition VARCHAR NOT NULL,
    solver VARCHAR NOT NULL,
    solver_kind VARCHAR NOT NULL,
    entry VARCHAR NOT NULL,  -- the solver with its settings: one row of a leaderboard
    model VARCHAR,
    prompt VARCHAR,
    temperature DOUBLE,
    effort VARCHAR,
    tools VARCHAR NOT NULL,
    library VARCHAR NOT NULL,
    circular BOOLEAN NOT NULL,
    origin VARCHAR NOT NULL,
    finished BOOLEAN NOT NULL,
    counted BOOLEAN NOT NULL,  -- website counts: no participants, retries mixed in, no wrong formulas
    source VARCHAR NOT NULL,
    data_version VARCHAR NOT NULL,
    numbering VARCHAR,
    family VARCHAR,  -- shared by a log and its retries, or by the parts of a cohort
    started_at TIMESTAMP,
    digest VARCHAR  -- of the file's content, or of a cohort's salt
);

-- Every sample of every log added so far. Those that were superseded still supersede older ones.
CREATE TABLE log_samples (
    run_key VARCHAR NOT NULL,
    finished BOOLEAN NOT NULL,
    started_at TIMESTAMP NOT NULL,
    family VARCHAR NOT NULL,
    problem_set VARCHAR NOT NULL,
    problem_id VARCHAR NOT NULL,
    attempt INTEGER NOT NULL,
    uuid VARCHAR
);

-- Each distinct answer to a problem is kept and graded once.
CREATE TABLE answers (
    answer_id INTEGER NOT NULL,
    problem_key INTEGER NOT NULL,
    form VARCHAR NOT NULL,
    expect VARCHAR NOT NULL,
    text VARCHAR NOT NULL
);

CREATE TABLE grades (
    answer_id INTEGER NOT NULL,
    grader_version VARCHAR NOT NULL,
    answer VARCHAR,
    smiles VARCHAR,
    structure_key VARCHAR,
    status VARCHAR,
    route VARCHAR,
    outcome VARCHAR,  -- NULL where the source says only "wrong"
    correct BOOLEAN NOT NULL,
    correct_stereo_free BOOLEAN,
    correct_strict BOOLEAN,
    formula_match BOOLEAN,
    error_kind VARCHAR,
    similarity DOUBLE,
    rank INTEGER,  -- of the first correct candidate
    candidates INTEGER NOT NULL  -- how many were given
);

-- Readings that the offline rules cannot repeat: a reviewer's overrides, and names found on the web.
CREATE TABLE rulings (
    answer VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    smiles VARCHAR,
    route VARCHAR NOT NULL
);

CREATE TABLE submissions (
    run_id INTEGER NOT NULL,
    problem_key INTEGER NOT NULL,
    answer_id INTEGER NOT NULL,
    participant VARCHAR,
    attempt INTEGER NOT NULL,
    weight BIGINT NOT NULL,
    published_correct BOOLEAN,
    submitted_at TIMESTAMP,
    seconds DOUBLE,
    input_tokens BIGINT,
    output_tokens BIGINT,
    cost DOUBLE,
    evidence VARCHAR,
    origin_id VARCHAR,  -- a log sample's uuid, or a digest of the path of a cohort's file
    stated_attempt INTEGER,  -- these two order a cohort's attempts when its files give no times
    position BIGINT
);
