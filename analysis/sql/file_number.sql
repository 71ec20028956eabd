-- A file keeps its place in the order of a cohort's files, and a new one comes last.
SELECT coalesce(max(position >> 32) FILTER (origin_id = ?), max(position >> 32) + 1, 0) FROM submissions;
