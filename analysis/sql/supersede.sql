-- A retry repeats its task's samples, and a merged log repeats its shards' under the same uuids.
-- The finished, and then the latest, log's copy stands, in whatever order the logs were added.
INSERT INTO log_samples
SELECT run_key, finished, started_at, family, problem_set, problem_id, attempt, origin_id
FROM submissions JOIN runs USING (run_id) JOIN problems USING (problem_key, problem_set)
WHERE origin = 'run here' AND run_key NOT IN (SELECT run_key FROM log_samples);

DELETE FROM submissions AS s
USING (
    WITH ranked AS (
        SELECT *, dense_rank() OVER (ORDER BY finished DESC, started_at DESC, run_key) AS precedence
        FROM log_samples
    ),
    repeated AS (
        SELECT run_key, problem_set, problem_id, attempt FROM ranked
        QUALIFY precedence > min(precedence) OVER (PARTITION BY family, problem_set, problem_id, attempt)
            OR uuid IS NOT NULL AND precedence > min(precedence) OVER (PARTITION BY uuid)
    )
    SELECT run_id, problem_key, attempt
    FROM repeated JOIN runs USING (run_key, problem_set) JOIN problems USING (problem_set, problem_id)
) AS old
WHERE s.run_id = old.run_id AND s.problem_key = old.problem_key AND s.attempt = old.attempt;

-- Recorded answers stay apart from a run of the same solver here.
UPDATE runs AS r SET entry = solver || CASE
    WHEN EXISTS (
        FROM runs AS other
        WHERE other.origin <> 'recorded' AND other.entry = r.solver
            AND other.problem_set = r.problem_set AND other.condition = r.condition
    ) THEN ' (recorded)' ELSE '' END
WHERE origin = 'recorded';
