-- On how many problems each solver is always or never right, and what its top mistake is like.
SELECT
    solver,
    count(*) FILTER (n_correct = attempts) AS always_right,
    count(*) FILTER (n_correct = 0) AS never_right,
    count(*) FILTER (formula_match) AS top_mistake_isomer,
    count(*) FILTER (outcome = 'wrong_formula') AS top_mistake_wrong_formula
FROM solver_problem_scores
LEFT JOIN top_mistakes USING (problem_set, condition, solver, problem_id)
WHERE problem_set = $problem_set AND condition = $condition
GROUP BY solver
ORDER BY solver;
