SELECT
    problem_set, condition, solver, entry, solver_kind, problems, problem_count, participants, attempts,
    n_correct, complete
FROM entries JOIN entry_scores USING (problem_set, condition, entry)
ORDER BY problem_set, condition, accuracy DESC, entry;
