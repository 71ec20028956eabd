-- The rows of the authors' mixed model: one cohort's first attempts, and the chosen models' attempts.
WITH cohort AS (
    SELECT participant FROM participant_scores
    WHERE problem_set = $problem_set AND condition = $condition AND cohort = $cohort
        AND (top_quartile OR NOT $top_quartile)
),
chosen AS (
    SELECT solver, difficulty, problem_id, correct::INT AS correct, weight, entry || coalesce(participant, '') AS solver_id
    FROM attempts
    WHERE problem_set = $problem_set AND condition = $condition AND NOT retry
        AND (solver = $cohort AND participant IN (FROM cohort) OR list_contains($others::VARCHAR[], solver))
),
counts AS (SELECT * REPLACE (sum(weight)::BIGINT AS weight) FROM chosen GROUP BY ALL),
-- A model with one setting, or with its settings pooled, is a fixed effect and no draw from a population.
varied AS (SELECT solver FROM counts GROUP BY solver HAVING min(solver_id) <> max(solver_id))
SELECT * REPLACE (CASE WHEN solver IN (FROM varied) THEN solver_id END AS solver_id)
FROM counts
ORDER BY ALL
