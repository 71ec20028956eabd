-- Answers to one problem stand together, so that the grader prepares each key once.
SELECT form, expect, answer_id, text, smiles
FROM answers JOIN problems USING (problem_key) ANTI JOIN grades USING (answer_id)
ORDER BY form, expect, problem_key, answer_id;
