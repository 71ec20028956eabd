-- What participants add to the variance of a mean that is already clustered by problem: the two-way formula
-- of Cameron, Gelbach and Miller (2011), with each squared residual corrected for its leverage.
WITH chosen AS (
    SELECT {keys}, problem_id, cluster, participant, weight, correct::INT AS y,
        solver_kind IN ('human', 'simulated') AND participant IS NOT NULL AS is_person
    FROM (SELECT *, heavy_atoms // 5 * 5 AS size FROM attempts)
    WHERE NOT retry AND {where}
),
by_problem AS (
    SELECT {by}, problem_id, sum(weight)::BIGINT AS n, sum(weight * y) / n AS share FROM chosen GROUP BY ALL
),
scales AS (
    SELECT *, 1 / (n * count(*) OVER (PARTITION BY {by})) AS unit, avg(share) OVER (PARTITION BY {by}) AS mean,
        dense_rank() OVER (ORDER BY {by}) AS group_id
    FROM by_problem
),
cells AS (
    SELECT group_id, participant, cluster, sum(unit * (y - mean)) AS residual, sum(unit) AS leverage
    FROM chosen JOIN scales ON {same_group} AND chosen.problem_id = scales.problem_id
    WHERE is_person
    GROUP BY ALL
),
people AS (
    SELECT group_id, sum(leverage) AS leverage, sum(residual) ** 2 - sum(residual ** 2) AS products
    FROM cells
    GROUP BY group_id, participant
),
totals AS (
    SELECT
        group_id, count(*) AS participants,
        round(greatest(coalesce(sum(products / (1 - leverage)) FILTER (leverage < 0.999), 0), 0), 14) AS person_variance,
        round(sum(leverage) ** 2 / sum(leverage ** 2), 8) AS person_count
    FROM people
    GROUP BY ALL
)
SELECT {by}, participants, person_variance, person_count
FROM totals JOIN (SELECT DISTINCT {by}, group_id FROM scales) USING (group_id)
