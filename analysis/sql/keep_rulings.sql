CREATE TEMP TABLE ruled AS
SELECT DISTINCT ON (answer) answer, status, smiles, route
FROM grades
WHERE route IN ('override', 'pubchem', 'cir') AND status <> 'resolver_error';

DELETE FROM rulings WHERE answer IN (SELECT answer FROM ruled);
INSERT INTO rulings FROM ruled;
