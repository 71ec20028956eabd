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
    -- Dealing in order of difficulty makes the halves alike. Numbers sort and join far faster than text.
    SELECT run_id, hash(run_id, participant) AS person, correct,
        difficulty::ENUM ('easy', 'moderate', 'hard', 'all') AS level,
        row_number() OVER (PARTITION BY person ORDER BY place) % 2 = 1 AS odd
    FROM first_attempts JOIN shuffled USING (problem_key)
),
cells AS MATERIALIZED (
    SELECT
        run_id, person, coalesce(level::VARCHAR, 'all') AS difficulty, avg(correct::INT) AS whole,
        avg(if(odd, correct::INT, NULL)) AS on_odd, avg(if(odd, NULL, correct::INT)) AS on_even
    FROM dealt
    GROUP BY run_id, person, ROLLUP (level)
),
cuts AS (
    SELECT
        run_id, quantile_cont(whole, 0.75) - 1e-12 AS cut_whole,
        quantile_cont(on_odd, 0.75) - 1e-12 AS cut_odd, quantile_cont(on_even, 0.75) - 1e-12 AS cut_even
    FROM cells
    WHERE difficulty = 'all'
    GROUP BY run_id
),
chosen AS (
    SELECT person, whole >= cut_whole AS top, on_odd >= cut_odd AS by_odd, on_even >= cut_even AS by_even
    FROM cells JOIN cuts USING (run_id)
    WHERE difficulty = 'all'
),
people AS (
    -- Someone chosen on both halves is scored twice, but is one person in the standard error.
    SELECT run_id, difficulty, 'all' AS subset, 1 AS times, whole AS total FROM cells
    UNION ALL
    SELECT run_id, difficulty, 'top_quartile', 1, whole FROM cells JOIN chosen USING (person) WHERE top
    UNION ALL
    SELECT
        run_id, difficulty, 'split_half',
        if(by_odd AND on_even NOT NULL, 1, 0) + if(by_even AND on_odd NOT NULL, 1, 0),
        coalesce(by_odd::INT * on_even, 0) + coalesce(by_even::INT * on_odd, 0)
    FROM cells JOIN chosen USING (person)
),
means AS (
    SELECT
        run_id, subset, difficulty, count(*) AS participants, sum(times) AS n, sum(total) / n AS centre,
        sum(total * total) - 2 * centre * sum(total * times) + centre * centre * sum(times * times) AS squares
    FROM people
    WHERE times > 0
    GROUP BY run_id, subset, difficulty
),
errors AS (
    SELECT
        run_id, subset, difficulty, participants, round(centre, 10) AS mean, nullif(participants - 1, 0) AS df,
        round(sqrt(greatest(round(squares, 9), 0) * participants / df) / n, 10) AS sem,
        -- Student's 97.5% point: exact where it is steep, and then its series in 1 / df.
        coalesce([12.706, 4.303, 3.182, 2.776][df], 1.95996 + 2.3723 / df + 2.8225 / df ** 2 + 2.556 / df ** 3) AS t
    FROM means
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
