-- Give each row of `incoming` its problem and its answer, adding the answers that are new.
CREATE OR REPLACE TEMP VIEW posed AS
SELECT i.*, p.problem_key
FROM incoming AS i
JOIN problems AS p ON p.problem_id = i.problem_id AND p.problem_set = getvariable('problem_set');

INSERT INTO answers
SELECT (SELECT coalesce(max(answer_id), 0) FROM answers) + row_number() OVER (ORDER BY problem_key, form, expect, text), *
FROM (SELECT DISTINCT problem_key, form, expect, text FROM posed)
ANTI JOIN answers USING (problem_key, form, expect, text);

CREATE OR REPLACE TEMP VIEW staged AS
SELECT getvariable('run_id') AS run_id, posed.* EXCLUDE (problem_id, form, expect, text), answer_id
FROM posed JOIN answers USING (problem_key, form, expect, text);
