-- Each participant's first attempt at each problem.
CREATE VIEW first_attempts AS
SELECT run_id, participant, problem_key, difficulty, correct, outcome
FROM submissions
JOIN problems USING (problem_key)
JOIN grades USING (answer_id)
WHERE attempt = 1 AND participant IS NOT NULL
    AND run_id IN (SELECT run_id FROM runs WHERE solver_kind IN ('human', 'simulated'));

-- Each participant's accuracy. The top quartile is at or above the cohort's 75th percentile, ties included.
CREATE VIEW participant_scores AS
WITH scores AS (
    SELECT run_id, participant, count(*) AS attempts, count_if(correct)::BIGINT AS n_correct,
        n_correct / attempts AS accuracy
    FROM first_attempts
    GROUP BY ALL
),
cuts AS (SELECT run_id, quantile_cont(accuracy, 0.75) AS cut FROM scores GROUP BY ALL)
SELECT
    problem_set, condition, solver AS cohort, solver_kind, participant, attempts, n_correct, accuracy,
    accuracy >= cut - 1e-12 AS top_quartile, run_id
FROM scores JOIN cuts USING (run_id) JOIN runs USING (run_id);

-- Shares of right, wrong and wrong-formula first attempts, for 'all' participants and the 'top_quartile'.
CREATE VIEW student_outcomes AS
WITH cells AS (
    SELECT
        problem_set, condition, cohort, solver_kind, top_quartile, difficulty, count(*) AS n,
        count_if(correct) AS n_right, count(*) FILTER (outcome = 'wrong_formula') AS n_formula
    FROM first_attempts JOIN participant_scores USING (run_id, participant)
    GROUP BY ALL
)
SELECT
    problem_set, condition, cohort, solver_kind, subset, coalesce(difficulty, 'all') AS difficulty,
    sum(n)::BIGINT AS attempts,
    sum(n_right) / sum(n) AS correct,
    sum(n - n_right - n_formula) / sum(n) AS wrong,
    sum(n_formula) / sum(n) AS wrong_formula
FROM cells
JOIN (VALUES ('all'), ('top_quartile')) AS subsets (subset) ON subset = 'all' OR top_quartile
GROUP BY problem_set, condition, cohort, solver_kind, subset, ROLLUP (cells.difficulty)
ORDER BY ALL;

-- Means across participants of their accuracies, with the standard error and a 95% t interval on these problems.
-- For 'split_half', the top quartile is chosen on half of each person's answers and scored on the other half.
CREATE VIEW student_means AS
WITH shuffled AS (
    SELECT problem_key, row_number() OVER (ORDER BY difficulty, md5(problem_id), problem_key) AS place
    FROM problems
),
dealt AS (
    -- Dealing in order of difficulty makes the halves alike.
    SELECT run_id, participant, difficulty, correct,
        row_number() OVER (PARTITION BY run_id, participant ORDER BY place) % 2 AS half
    FROM first_attempts JOIN shuffled USING (problem_key)
),
cells AS (
    SELECT run_id, participant, difficulty, half, count(*) AS n, count_if(correct)::BIGINT AS n_right
    FROM dealt
    GROUP BY ALL
),
halves AS (
    SELECT run_id, participant, half, sum(n_right) / sum(n) AS accuracy FROM cells GROUP BY ALL
),
cuts AS (SELECT run_id, half, quantile_cont(accuracy, 0.75) AS cut FROM halves GROUP BY ALL),
held_out AS (
    SELECT run_id, participant, 1 - half AS half
    FROM halves JOIN cuts USING (run_id, half)
    WHERE accuracy >= cut - 1e-12
),
chosen AS (
    SELECT 'all' AS subset, * REPLACE (0 AS half) FROM cells
    UNION ALL
    SELECT 'top_quartile', * REPLACE (0 AS half)
    FROM cells SEMI JOIN (FROM participant_scores WHERE top_quartile) USING (run_id, participant)
    UNION ALL
    SELECT 'split_half', * FROM cells SEMI JOIN held_out USING (run_id, participant, half)
),
scores AS (
    SELECT run_id, subset, participant, half, coalesce(difficulty, 'all') AS difficulty,
        sum(n_right) / sum(n) AS accuracy
    FROM chosen
    GROUP BY run_id, subset, participant, half, ROLLUP (chosen.difficulty)
),
people AS (
    -- Someone chosen on both halves is scored twice, but is one person in the standard error.
    SELECT run_id, subset, difficulty, participant, count(*) AS times, sum(accuracy) AS total
    FROM scores
    GROUP BY ALL
),
means AS (SELECT run_id, subset, difficulty, sum(total) / sum(times) AS centre FROM people GROUP BY ALL),
errors AS (
    SELECT
        run_id, subset, difficulty, count(*) AS participants, round(any_value(centre), 10) AS mean,
        round(sqrt(sum((total - times * centre) ** 2) * count(*) / nullif(count(*) - 1, 0)) / sum(times), 10) AS sem,
        nullif(count(*) - 1, 0) AS df,
        -- Student's 97.5% point: exact where it is steep, and then its series in 1 / df.
        coalesce([12.706, 4.303, 3.182, 2.776][df], 1.95996 + 2.3723 / df + 2.8225 / df ** 2 + 2.556 / df ** 3) AS t
    FROM people JOIN means USING (run_id, subset, difficulty)
    GROUP BY run_id, subset, difficulty
)
SELECT
    problem_set, condition, solver AS cohort, solver_kind, subset, difficulty, participants, mean, sem,
    greatest(mean - t * sem, 0) AS low, least(mean + t * sem, 1) AS high
FROM errors JOIN runs USING (run_id)
ORDER BY ALL;

-- Accuracy of first, second and later attempts (10 stands for 10 and up), and the share solved by then.
CREATE VIEW retries AS
WITH tries AS (
    SELECT run_id, participant, problem_key, least(attempt, 10) AS attempt, correct
    FROM submissions JOIN grades USING (answer_id)
    WHERE participant IS NOT NULL
        AND run_id IN (SELECT run_id FROM runs WHERE solver_kind IN ('human', 'simulated'))
),
totals AS (
    SELECT run_id, attempt, count(*) AS attempts, avg(correct::INT) AS accuracy FROM tries GROUP BY ALL
),
solved AS (
    SELECT run_id, attempt, count(*) AS n
    FROM (SELECT run_id, min(attempt) AS attempt FROM tries WHERE correct GROUP BY run_id, participant, problem_key)
    GROUP BY ALL
)
SELECT
    problem_set, condition, solver AS cohort, solver_kind, attempt, attempts, accuracy,
    sum(coalesce(n, 0)) OVER so_far / first(attempts) OVER so_far AS solved_by_then
FROM totals LEFT JOIN solved USING (run_id, attempt) JOIN runs USING (run_id)
WINDOW so_far AS (PARTITION BY run_id ORDER BY attempt)
ORDER BY ALL;
