-- Remove whatever no attempt refers to, so that a replaced or withdrawn answer is really gone.
DELETE FROM submissions WHERE run_id NOT IN (SELECT run_id FROM runs);
DELETE FROM runs WHERE run_id NOT IN (SELECT DISTINCT run_id FROM submissions);
DELETE FROM answers WHERE answer_id NOT IN (SELECT DISTINCT answer_id FROM submissions);
DELETE FROM grades WHERE answer_id NOT IN (SELECT answer_id FROM answers);
DELETE FROM problem_sets WHERE problem_set NOT IN (SELECT problem_set FROM runs);
DELETE FROM problems WHERE problem_set NOT IN (SELECT problem_set FROM problem_sets);
