-- A key that is a salt is matched by its organic ion, so it is left to the grader.
INSERT INTO grades BY NAME
WITH given AS MATERIALIZED (SELECT * REPLACE (bits::BIT AS bits), bit_count(bits::BIT) AS n FROM answer_facts),
keys AS MATERIALIZED (
    SELECT problem_key, f.formula, bits::BIT AS bits, bit_count(bits::BIT) AS n
    FROM key_facts AS f JOIN problems AS p ON p.smiles = f.text
    WHERE NOT is_salt::BOOLEAN
),
pairs AS (
    SELECT answer_id, text, g.smiles, status, route, structure_key, g.n + k.n AS total, bit_count(g.bits & k.bits) AS common
    FROM (FROM answers ANTI JOIN grades USING (answer_id) WHERE form = 'answer')
    JOIN given AS g USING (text, expect)
    JOIN keys AS k USING (problem_key)
    WHERE g.formula <> k.formula
)
SELECT
    answer_id, ? AS grader_version, text AS answer, smiles, status, route, structure_key, 1 AS candidates,
    'wrong_formula' AS outcome, 'wrong_formula' AS error_kind, common / (total - common) AS similarity,
    false AS correct, false AS correct_stereo_free, false AS correct_strict, false AS formula_match
FROM pairs;
