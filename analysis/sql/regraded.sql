SELECT problem_set, entry, earlier.outcome, attempts.outcome, sum(weight)::BIGINT
FROM attempts JOIN earlier USING (answer_id)
WHERE earlier.outcome <> attempts.outcome
GROUP BY ALL
ORDER BY ALL;
