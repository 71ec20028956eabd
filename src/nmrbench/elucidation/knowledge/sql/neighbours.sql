SELECT
    smiles,
    formula,
    bit_count(fingerprint & $fingerprint::BIT) / bit_count(fingerprint | $fingerprint::BIT) AS similarity
FROM compounds
ORDER BY similarity DESC, smiles
LIMIT $limit
