-- A verdict that came without its answer is taken as given. It has no status, which marks it as the source's.
INSERT INTO grades BY NAME
SELECT
    answer_id, ? AS grader_version, form = 'right' AS correct, 0 AS candidates,
    if(correct, 'correct', NULL) AS outcome, if(correct, true, NULL) AS correct_stereo_free,
    if(correct, true, NULL) AS formula_match, if(correct, 1, NULL) AS similarity, if(correct, 1, NULL) AS rank
FROM answers ANTI JOIN grades USING (answer_id)
WHERE form IN ('right', 'wrong');
