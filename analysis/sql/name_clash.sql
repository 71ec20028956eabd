-- A name whose attempts must not be pooled.
SELECT solver FROM runs
GROUP BY problem_set, solver
HAVING count(DISTINCT (solver_kind, counted)) > 1
LIMIT 1;
