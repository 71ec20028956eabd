-- One row for each attempt by a model or a person. A counted row stands for `weight` attempts.
CREATE VIEW attempts AS
SELECT
    r.problem_set, p.problem_id, p.difficulty, r.condition, r.solver, r.solver_kind, r.entry,
    s.participant, s.attempt, s.weight,
    r.solver_kind IN ('human', 'simulated') AND s.attempt > 1 AS retry,
    g.answer, g.smiles, g.outcome, g.correct, g.error_kind, s.published_correct,
    CASE WHEN g.status IS NULL THEN 'source' ELSE 'nmrbench' END AS graded_by,
    g.correct_stereo_free, g.correct_strict, g.formula_match, g.similarity, g.rank, g.candidates,
    g.status, g.route, g.structure_key,
    r.model, r.prompt, r.temperature, r.effort,
    r.condition LIKE '%formula%' AS formula_given,
    regexp_extract(r.condition, '^(1H\+13C|1H|13C)') AS spectra,
    p.cluster, p.heavy_atoms,
    s.input_tokens, s.output_tokens, s.cost, s.seconds, s.submitted_at,
    r.origin, r.source, r.data_version, g.grader_version, r.run_id, s.answer_id
FROM submissions AS s
JOIN runs AS r USING (run_id)
JOIN problems AS p USING (problem_key)
JOIN grades AS g USING (answer_id);

-- The raw text of each attempt, and an agent's evidence as JSON.
CREATE VIEW responses AS
SELECT
    r.problem_set, p.problem_id, r.condition, r.solver, r.solver_kind, r.entry, s.participant, s.attempt,
    s.weight, g.outcome, g.smiles, a.form, nullif(a.text, '') AS response, s.evidence
FROM submissions AS s
JOIN runs AS r USING (run_id)
JOIN problems AS p USING (problem_key)
JOIN answers AS a USING (answer_id)
JOIN grades AS g USING (answer_id);

-- How often each run gave each graded answer. People's retries are left out.
CREATE VIEW answer_counts AS
WITH counts AS (
    SELECT run_id, problem_key, answer_id, sum(weight)::BIGINT AS n
    FROM submissions
    WHERE attempt = 1 OR run_id IN (SELECT run_id FROM runs WHERE solver_kind NOT IN ('human', 'simulated'))
    GROUP BY ALL
)
SELECT
    r.problem_set, r.condition, r.solver, r.solver_kind, r.entry, r.prompt, r.temperature, r.effort,
    r.finished, r.counted, p.problem_id, p.difficulty, p.heavy_atoms, c.n, g.* EXCLUDE (answer_id)
FROM counts AS c
JOIN runs AS r USING (run_id)
JOIN problems AS p USING (problem_key)
JOIN grades AS g USING (answer_id);

-- One row for each solver with its settings: where it came from, what it could use, and whether it is ranked.
CREATE VIEW entries AS
WITH coverage AS (
    SELECT
        problem_set, condition, entry,
        count(DISTINCT problem_id) AS problems,
        count(DISTINCT problem_id) FILTER (finished) AS finished_problems,
        sum(n)::BIGINT AS attempts,
        max(candidates) AS max_candidates,
        max(grader_version) AS grader_version
    FROM answer_counts
    GROUP BY ALL
),
people AS (
    SELECT problem_set, condition, entry, count(DISTINCT participant) AS participants
    FROM submissions JOIN runs USING (run_id)
    WHERE solver_kind IN ('human', 'simulated')
    GROUP BY ALL
),
facts AS (
    SELECT
        problem_set, condition, entry,
        min(solver) AS solver, min(solver_kind) AS solver_kind, min(model) AS model, min(prompt) AS prompt,
        min(temperature) AS temperature, min(effort) AS effort, max(tools) AS tools, max(library) AS library,
        bool_or(circular) AS circular, bool_or(counted) AS counted, min(origin) AS origin,
        min(source) AS source, max(data_version) AS data_version, count(*) AS runs
    FROM runs
    GROUP BY ALL
)
SELECT
    f.*, c.grader_version, c.problems, s.problem_count, c.attempts,
    coalesce(h.participants, 0) AS participants, c.max_candidates,
    s.private, s.simulated OR f.solver_kind = 'simulated' AS simulated,
    c.finished_problems >= s.problem_count AS complete,
    CASE
        WHEN f.solver_kind = 'simulated' THEN 'simulated'
        WHEN f.circular THEN 'circular'
        WHEN f.counted THEN 'counts with retries'
        WHEN NOT complete THEN if(f.solver_kind = 'human', 'not all problems', 'incomplete')
    END AS unranked_because
FROM facts AS f
JOIN coverage AS c USING (problem_set, condition, entry)
JOIN problem_sets AS s USING (problem_set)
LEFT JOIN people AS h USING (problem_set, condition, entry)
ORDER BY problem_set, condition, entry;

-- The authors' counts of right answers beside ours, for recorded answers.
CREATE VIEW published_verdicts AS
WITH by_problem AS (
    SELECT
        problem_set, solver, problem_id, difficulty,
        sum(weight) AS n,
        sum(weight * published_correct::INT) AS theirs,
        sum(weight * correct::INT) AS ours
    FROM attempts
    WHERE published_correct IS NOT NULL
    GROUP BY ALL
)
SELECT
    problem_set, solver, coalesce(difficulty, 'all') AS difficulty,
    sum(n)::BIGINT AS attempts, sum(theirs)::BIGINT AS published_correct, sum(ours)::BIGINT AS our_correct,
    count(*) FILTER (theirs = n) AS always_right, count(*) FILTER (theirs = 0) AS never_right
FROM by_problem
GROUP BY problem_set, solver, ROLLUP (by_problem.difficulty)
ORDER BY ALL;

-- Each recorded answer that we grade otherwise than its authors did.
CREATE VIEW grade_disagreements AS
SELECT
    a.problem_set, a.solver, a.problem_id, a.weight, a.published_correct, a.correct, a.outcome,
    a.correct_strict, a.answer, a.smiles, p.smiles AS key_smiles
FROM attempts AS a
JOIN problems AS p USING (problem_set, problem_id)
WHERE a.published_correct <> a.correct
ORDER BY ALL;
