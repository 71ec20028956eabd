-- Add the staged rows that the cohort's other files do not already hold, and number everyone's attempts again.
CREATE OR REPLACE TEMP TABLE merged AS
SELECT problem_key, answer_id, participant, weight, published_correct, submitted_at, seconds, origin_id,
    stated_attempt, position
FROM submissions
WHERE run_id = getvariable('run_id');

CREATE OR REPLACE TEMP TABLE fresh AS
WITH held AS (
    SELECT problem_key, answer_id, participant, weight, submitted_at, count(*) AS copies FROM merged GROUP BY ALL
)
SELECT s.* EXCLUDE (run_id)
FROM staged AS s
LEFT JOIN held AS h
    ON s.problem_key = h.problem_key AND s.answer_id = h.answer_id AND s.weight = h.weight
    AND s.participant IS NOT DISTINCT FROM h.participant AND s.submitted_at IS NOT DISTINCT FROM h.submitted_at
QUALIFY row_number() OVER (
    PARTITION BY s.problem_key, s.answer_id, s.participant, s.weight, s.submitted_at ORDER BY s.position
) > coalesce(h.copies, 0);
