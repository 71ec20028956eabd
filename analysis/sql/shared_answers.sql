SELECT text, expect, count(*) AS problems
FROM answers ANTI JOIN grades USING (answer_id)
WHERE form = 'answer'
GROUP BY ALL
HAVING problems > 2
ORDER BY ALL;
