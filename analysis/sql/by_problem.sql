-- Each group's share of right first attempts on each problem. `accuracies.py` fills in the braces.
SELECT
    {keys}, problem_id, cluster, sum(weight)::BIGINT AS attempts, sum(weight * correct::INT) / sum(weight) AS share,
    bool_or(solver_kind IN ('human', 'simulated')) AS has_people
FROM (SELECT *, heavy_atoms // 5 * 5 AS size FROM attempts)
WHERE NOT retry AND {where}
GROUP BY ALL
ORDER BY ALL
