-- Attempts are ordered by time, and then as their files state or list them. Counted rows have no order.
DELETE FROM submissions WHERE run_id = getvariable('run_id');

INSERT INTO submissions BY NAME
SELECT
    getvariable('run_id') AS run_id, *,
    CASE WHEN participant IS NULL THEN 1 ELSE greatest(stated_attempt, row_number() OVER (
        PARTITION BY participant, problem_key
        ORDER BY submitted_at, position >> 32, stated_attempt, position
    )) END AS attempt
FROM {rows};
