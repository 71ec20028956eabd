-- Each entry's share of right answers on each problem. The accuracies below are means of these shares.
CREATE VIEW problem_scores AS
SELECT
    problem_set, condition, solver, solver_kind, entry, prompt, temperature, effort,
    problem_id, difficulty, heavy_atoms,
    sum(n)::BIGINT AS attempts,
    sum(n * correct::INT)::BIGINT AS n_correct,
    n_correct / attempts AS accuracy
FROM answer_counts
GROUP BY ALL;

-- The same with a solver's settings pooled, and its share among answers that have the right formula.
CREATE VIEW solver_problem_scores AS
SELECT
    problem_set, condition, solver, solver_kind, counted, problem_id, difficulty, heavy_atoms,
    sum(n)::BIGINT AS attempts,
    sum(n * correct::INT)::BIGINT AS n_correct,
    n_correct / attempts AS accuracy,
    n_correct / sum(n) FILTER (formula_match OR correct OR outcome IS NULL) AS accuracy_right_formula
FROM answer_counts
GROUP BY ALL;

-- Accuracy of each solver, with its settings pooled.
CREATE VIEW accuracy_by_solver AS
SELECT
    problem_set, condition, solver, solver_kind, count(*) AS problems,
    sum(attempts)::BIGINT AS attempts, sum(n_correct)::BIGINT AS n_correct, avg(accuracy) AS accuracy
FROM solver_problem_scores
GROUP BY ALL
ORDER BY problem_set, condition, accuracy DESC, solver;

-- Accuracy on easy, moderate and hard problems.
CREATE VIEW accuracy_by_difficulty AS
SELECT
    problem_set, condition, solver, solver_kind, difficulty, count(*) AS problems,
    sum(attempts)::BIGINT AS attempts, sum(n_correct)::BIGINT AS n_correct, avg(accuracy) AS accuracy
FROM solver_problem_scores
GROUP BY ALL
ORDER BY ALL;

-- Accuracy in bins of five heavy atoms: `size` 10 holds molecules of 10 to 14.
CREATE VIEW accuracy_by_size AS
SELECT
    problem_set, condition, solver, solver_kind, heavy_atoms // 5 * 5 AS size, count(*) AS problems,
    sum(attempts)::BIGINT AS attempts, avg(accuracy) AS accuracy
FROM solver_problem_scores
GROUP BY ALL
ORDER BY ALL;

-- Accuracy with and without the formula, and from each choice of spectra.
CREATE VIEW accuracy_by_condition AS
SELECT
    problem_set, solver, condition,
    regexp_extract(condition, '^(1H\+13C|1H|13C)') AS spectra, condition LIKE '%formula%' AS formula_given,
    problems, attempts, accuracy
FROM accuracy_by_solver
ORDER BY ALL;

-- Accuracy at each value of the `setting` prompt, temperature or effort, by difficulty and over 'all'.
CREATE VIEW accuracy_by_setting AS
WITH settings AS (
    UNPIVOT (SELECT * REPLACE (temperature::VARCHAR AS temperature) FROM problem_scores)
    ON prompt, temperature, effort INTO NAME setting VALUE value
),
by_problem AS (
    SELECT
        problem_set, condition, solver, setting, value, difficulty, problem_id,
        sum(attempts) AS n, sum(n_correct) / n AS share
    FROM settings
    GROUP BY ALL
)
SELECT
    problem_set, condition, solver, setting, value, coalesce(difficulty, 'all') AS difficulty,
    count(*) AS problems, sum(n)::BIGINT AS attempts, avg(share) AS accuracy
FROM by_problem
GROUP BY problem_set, condition, solver, setting, value, ROLLUP (by_problem.difficulty)
ORDER BY ALL;

-- Each entry's accuracy, other accuracies, shares of outcomes, and mean tokens, cost and time of an attempt.
CREATE VIEW entry_scores AS
WITH shares AS (
    SELECT *, n / sum(n) OVER (PARTITION BY problem_set, condition, entry, problem_id) AS w FROM answer_counts
),
scores AS (
    SELECT
        problem_set, condition, entry,
        sum(n * correct::INT)::BIGINT AS n_correct,
        weighted_avg(correct::INT, w) AS accuracy,
        weighted_avg(CASE WHEN difficulty = 'easy' THEN correct::INT END, w) AS easy,
        weighted_avg(CASE WHEN difficulty = 'moderate' THEN correct::INT END, w) AS moderate,
        weighted_avg(CASE WHEN difficulty = 'hard' THEN correct::INT END, w) AS hard,
        CASE WHEN max(candidates) > 1 THEN weighted_avg(coalesce(rank <= 5, false)::INT, w) END AS top_5,
        CASE WHEN max(candidates) > 1 THEN weighted_avg(coalesce(rank <= 10, false)::INT, w) END AS top_10,
        -- These are unknown where some verdicts came without their answers.
        CASE WHEN count(correct_stereo_free) = count(*) THEN weighted_avg(correct_stereo_free::INT, w) END
            AS accuracy_stereo_free,
        CASE WHEN count(correct_strict) = count(*) THEN weighted_avg(correct_strict::INT, w) END
            AS accuracy_strict,
        CASE WHEN count(outcome) = count(*) THEN weighted_avg(coalesce(similarity, 0), w) END AS similarity,
        weighted_avg((outcome IS NOT DISTINCT FROM 'wrong_stereo')::INT, w) AS wrong_stereo,
        weighted_avg((outcome IS NOT DISTINCT FROM 'wrong_isomer')::INT, w) AS wrong_isomer,
        weighted_avg((outcome IS NOT DISTINCT FROM 'wrong_formula')::INT, w) AS wrong_formula,
        weighted_avg((outcome IS NOT DISTINCT FROM 'ambiguous')::INT, w) AS ambiguous,
        weighted_avg((outcome IS NOT DISTINCT FROM 'unresolved')::INT, w) AS unresolved,
        weighted_avg((outcome IS NOT DISTINCT FROM 'no_answer')::INT, w) AS no_answer,
        weighted_avg((outcome IS NOT DISTINCT FROM 'truncated')::INT, w) AS truncated,
        weighted_avg((outcome IS NOT DISTINCT FROM 'error')::INT, w) AS error,
        weighted_avg((outcome IS NULL)::INT, w) AS wrong_unspecified
    FROM shares
    GROUP BY problem_set, condition, entry
),
usage AS (
    SELECT
        problem_set, condition, entry,
        avg(input_tokens) AS input_tokens, avg(output_tokens) AS output_tokens,
        avg(cost) AS cost, avg(seconds) AS seconds
    FROM submissions JOIN runs USING (run_id)
    GROUP BY ALL
)
-- Parallel sums differ in their last bits, and one store must give one report.
SELECT
    problem_set, condition, entry, n_correct,
    round(COLUMNS(* EXCLUDE (problem_set, condition, entry, n_correct)), 10) AS '\0'
FROM scores JOIN usage USING (problem_set, condition, entry)
ORDER BY problem_set, condition, entry;

-- Accuracy against the mean cost of an attempt in US dollars, where tokens or cost are known.
CREATE VIEW accuracy_by_cost AS
SELECT
    problem_set, condition, entry, accuracy, cost, cost / nullif(accuracy, 0) AS cost_per_correct,
    input_tokens, output_tokens, seconds
FROM entry_scores
WHERE cost IS NOT NULL OR output_tokens IS NOT NULL
ORDER BY problem_set, condition, cost, entry;

-- Spearman correlation of two solvers' accuracies over the problems that they share.
CREATE VIEW difficulty_correlations AS
WITH pairs AS (
    SELECT
        a.problem_set, a.solver AS solver_a, a.condition AS condition_a,
        b.solver AS solver_b, b.condition AS condition_b, a.accuracy AS x, b.accuracy AS y
    FROM solver_problem_scores AS a
    JOIN solver_problem_scores AS b USING (problem_set, problem_id)
    WHERE (a.solver, a.condition) < (b.solver, b.condition)
),
cells AS (SELECT *, count(*) AS n FROM pairs GROUP BY ALL),
ranks AS (
    -- Tied values share the middle of their ranks.
    SELECT
        *,
        sum(n) OVER (pair ORDER BY x) - sum(n) OVER (pair ORDER BY x DESC) AS rank_x,
        sum(n) OVER (pair ORDER BY y) - sum(n) OVER (pair ORDER BY y DESC) AS rank_y
    FROM cells
    WINDOW pair AS (PARTITION BY problem_set, solver_a, condition_a, solver_b, condition_b)
)
SELECT
    problem_set, solver_a, condition_a, solver_b, condition_b, sum(n)::BIGINT AS problems,
    sum(n * rank_x * rank_y) / nullif(sqrt(sum(n * rank_x * rank_x) * sum(n * rank_y * rank_y)), 0) AS spearman
FROM ranks
GROUP BY ALL
ORDER BY ALL;
