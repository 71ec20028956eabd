-- Each agent's first attempt at each problem.
SELECT problem_id, entry, outcome, evidence
FROM responses
WHERE problem_set = $problem_set AND evidence IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY problem_id, entry ORDER BY attempt, condition, evidence) = 1
ORDER BY problem_id, entry;
