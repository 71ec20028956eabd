-- Each solver's wrong answers to each problem, most common first. Ties share a rank.
-- `isomer_rank` counts only structures with the right formula, which are all that the website stores.
CREATE VIEW wrong_answers AS
WITH mistakes AS (
    SELECT
        problem_set, condition, solver, solver_kind, problem_id, difficulty,
        -- Stereoisomers of a wrong constitution are one mistake.
        coalesce(structure_key, 'text:' || lower(answer)) AS structure_key,
        min(smiles) AS smiles, first(answer ORDER BY n DESC, answer) AS answer,
        min(outcome) AS outcome, min(error_kind) AS error_kind,
        coalesce(bool_or(formula_match), false) AS formula_match, sum(n)::BIGINT AS n
    FROM answer_counts
    WHERE outcome IN ('wrong_stereo', 'wrong_isomer', 'wrong_formula', 'unresolved')
    GROUP BY ALL
)
SELECT
    *,
    n / sum(n) OVER problem AS share,
    rank() OVER (problem ORDER BY n DESC) AS rank,
    CASE WHEN formula_match THEN rank() OVER (problem ORDER BY formula_match DESC, n DESC) END AS isomer_rank
FROM mistakes
WINDOW problem AS (PARTITION BY problem_set, condition, solver, problem_id)
ORDER BY problem_set, condition, solver, problem_id, rank, structure_key;

-- Each solver's most common wrong answer to each problem. A tie goes to the right formula, then to a structure.
CREATE VIEW top_mistakes AS
SELECT * EXCLUDE (rank, isomer_rank), count(*) OVER problem > 1 AS tied
FROM wrong_answers
WHERE rank = 1
WINDOW problem AS (PARTITION BY problem_set, condition, solver, problem_id)
QUALIFY row_number() OVER (problem ORDER BY formula_match DESC, smiles NULLS LAST, structure_key) = 1
ORDER BY problem_set, condition, solver, problem_id;

-- Where a model's top mistake stands among a cohort's wrong structures with the right formula.
CREATE VIEW mistake_ranks AS
WITH seen AS (
    -- A cohort that gave only verdicts says nothing of what was never submitted.
    SELECT problem_set, condition AS cohort_condition, solver AS cohort, solver_kind AS cohort_kind, problem_id
    FROM answer_counts
    WHERE solver_kind IN ('human', 'simulated')
    GROUP BY ALL
    HAVING count(status) > 0
)
SELECT
    m.problem_set, m.condition, m.solver, c.cohort, c.cohort_kind, c.cohort_condition, m.problem_id,
    m.smiles, m.answer, m.error_kind, m.n, m.tied, h.isomer_rank AS human_rank, h.n AS human_n,
    CASE
        WHEN m.smiles IS NULL THEN 'invalid'
        WHEN NOT m.formula_match THEN 'wrong_formula'
        WHEN h.isomer_rank IS NULL THEN 'never_submitted'
        WHEN h.isomer_rank <= 2 THEN 'rank_' || h.isomer_rank
        WHEN h.isomer_rank <= 5 THEN 'rank_3_to_5'
        ELSE 'rarer'
    END AS category
FROM top_mistakes AS m
JOIN seen AS c USING (problem_set, problem_id)
LEFT JOIN wrong_answers AS h
    ON h.problem_set = m.problem_set AND h.problem_id = m.problem_id AND h.structure_key = m.structure_key
    AND h.solver = c.cohort AND h.condition = c.cohort_condition
WHERE m.solver_kind NOT IN ('human', 'simulated')
ORDER BY ALL;

-- The number of problems in each of those categories.
CREATE VIEW mistake_rank_counts AS
SELECT problem_set, condition, solver, cohort, cohort_kind, cohort_condition, category, count(*) AS problems
FROM mistake_ranks
GROUP BY ALL
ORDER BY ALL;

-- Kinds of error. Use `share_right_formula` against website counts, which hold no wrong formulas.
CREATE VIEW error_kinds AS
WITH kinds AS (
    SELECT problem_set, condition, solver, solver_kind, error_kind, sum(n)::BIGINT AS n
    FROM answer_counts
    WHERE error_kind IS NOT NULL AND NOT correct
    GROUP BY ALL
)
SELECT
    *,
    n / sum(n) OVER one_solver AS share,
    CASE WHEN error_kind <> 'wrong_formula' THEN n / sum(n) FILTER (error_kind <> 'wrong_formula') OVER one_solver END
        AS share_right_formula
FROM kinds
WINDOW one_solver AS (PARTITION BY problem_set, condition, solver)
ORDER BY ALL;

-- A cohort's success on the problems that a model solves 'always', 'sometimes' or 'never'.
CREATE VIEW human_success AS
SELECT
    m.problem_set, m.condition, m.solver,
    h.solver AS cohort, h.solver_kind AS cohort_kind, h.condition AS cohort_condition,
    CASE m.n_correct WHEN m.attempts THEN 'always' WHEN 0 THEN 'never' ELSE 'sometimes' END AS model_solves,
    count(*) AS problems,
    round(avg(h.accuracy), 10) AS mean, min(h.accuracy) AS lowest, max(h.accuracy) AS highest,
    round(avg(h.accuracy_right_formula), 10) AS mean_right_formula
FROM solver_problem_scores AS m
JOIN solver_problem_scores AS h USING (problem_set, problem_id)
WHERE m.solver_kind NOT IN ('human', 'simulated') AND h.solver_kind IN ('human', 'simulated')
GROUP BY ALL
ORDER BY ALL;

-- The answers that name no single structure, commonest first, as a table to fill in for `regrade --overrides`.
CREATE VIEW unsettled_answers AS
SELECT answer, '' AS ruling, sum(weight)::BIGINT AS count, outcome
FROM attempts
WHERE outcome IN ('ambiguous', 'unresolved') AND route IS DISTINCT FROM 'override' AND answer IS NOT NULL
GROUP BY answer, outcome
ORDER BY count DESC, answer, outcome;
