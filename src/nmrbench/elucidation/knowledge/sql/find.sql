-- The compounds that meet every given demand, the best documented first.
WITH candidates AS (
    SELECT smiles, formula FROM compounds WHERE $formula IS NULL OR formula = $formula
)
SELECT smiles, formula, NULL AS similarity
FROM candidates JOIN edges USING (smiles)
GROUP BY smiles, formula
HAVING ($class IS NULL OR bool_or(
        relation IN ('pathway', 'superclass', 'class') AND contains(lower(value), lower($class))))
    AND ($organism IS NULL OR bool_or(
        relation IN ('organism', 'taxon') AND contains(lower(value), lower($organism))))
    AND ($substructure IS NULL OR bool_or(relation = 'substructure' AND value = lower($substructure)))
ORDER BY count(DISTINCT source) DESC, smiles
