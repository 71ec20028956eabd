SELECT DISTINCT smiles, relation, value, source
FROM edges
WHERE smiles IN (SELECT unnest($compounds::VARCHAR[]))
ORDER BY ALL
