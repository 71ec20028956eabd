-- For each problem, each entry's few most frequent texts. A bare structure is not worth quoting.
WITH texts AS (
    SELECT problem_id, entry, outcome, response, sum(weight)::BIGINT AS n
    FROM responses
    WHERE problem_set = $problem_set AND solver_kind NOT IN ('human', 'simulated', 'algorithm')
        AND form <> 'ranked' AND contains(response, ' ')
    GROUP BY ALL
),
placed AS (
    SELECT *, row_number() OVER (PARTITION BY problem_id, entry ORDER BY n DESC, outcome, response) AS place
    FROM texts
)
SELECT problem_id, entry, outcome, n, left(response, $longest) AS text, length(response) > $longest AS is_cut
FROM placed
WHERE place <= $of_each_entry
QUALIFY row_number() OVER (PARTITION BY problem_id ORDER BY place, entry) <= $of_each_problem
ORDER BY problem_id, entry, place;
