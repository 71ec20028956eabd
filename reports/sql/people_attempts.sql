-- What people submitted to each problem, with retries apart from first attempts.
WITH tallies AS (
    SELECT problem_id, solver AS cohort, solver_kind = 'simulated' AS simulated, outcome,
        CASE WHEN participant IS NULL THEN 'any' WHEN retry THEN 'retry' ELSE 'first' END AS turn,
        coalesce(smiles, left(answer, 200)) AS answer, sum(weight)::BIGINT AS n
    FROM attempts
    WHERE problem_set = $problem_set AND solver_kind IN ('human', 'simulated')
    GROUP BY ALL
)
FROM tallies
QUALIFY row_number() OVER (PARTITION BY problem_id, cohort, turn ORDER BY n DESC, answer, outcome) <= $of_each_cohort
ORDER BY problem_id, cohort, turn, n DESC, answer, outcome;
