-- Two solvers' counts of each right-formula wrong structure, on the problems where both have some.
WITH mistakes AS (
    SELECT problem_id, structure_key, n,
        {a} = $1 AND condition = $2 AS by_a, {b} = $3 AND condition = $4 AS by_b
    FROM answer_counts
    WHERE problem_set = $5 AND formula_match AND NOT correct
),
counts AS (
    SELECT problem_id, structure_key, sum(n * by_a::INT)::BIGINT AS a, sum(n * by_b::INT)::BIGINT AS b
    FROM mistakes
    WHERE by_a OR by_b
    GROUP BY ALL
)
SELECT counts.*, smiles AS key
FROM counts JOIN (FROM problems WHERE problem_set = $5) USING (problem_id)
QUALIFY sum(a) OVER (PARTITION BY problem_id) > 0 AND sum(b) OVER (PARTITION BY problem_id) > 0
ORDER BY ALL
