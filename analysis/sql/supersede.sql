-- A retry repeats its task's samples, and a merged log repeats its shards' under the same uuids.
-- The finished, and then the latest, log's copy stands, in whatever order the logs were added.
DELETE FROM submissions WHERE rowid IN (
    WITH samples AS (
        SELECT s.rowid AS row, problem_key, attempt, origin_id, family, entry,
            dense_rank() OVER (ORDER BY finished DESC, started_at DESC, run_key) AS precedence
        FROM submissions AS s JOIN runs USING (run_id)
        WHERE origin = 'run here'
    )
    SELECT row FROM samples
    QUALIFY precedence > min(precedence) OVER (PARTITION BY family, problem_key, attempt)
        OR origin_id IS NOT NULL AND precedence > min(precedence) OVER (PARTITION BY origin_id)
);

-- Recorded answers stay apart from a run of the same solver here.
UPDATE runs AS r SET entry = solver || CASE
    WHEN EXISTS (
        FROM runs AS other
        WHERE other.origin <> 'recorded' AND other.entry = r.solver
            AND other.problem_set = r.problem_set AND other.condition = r.condition
    ) THEN ' (recorded)' ELSE '' END
WHERE origin = 'recorded';
