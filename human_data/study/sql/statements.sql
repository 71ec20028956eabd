-- name: add_study
INSERT INTO study (definition) VALUES (?);

-- name: add_problem
INSERT INTO problems VALUES (?, ?);

-- name: add_participant
INSERT INTO participants (id, code) VALUES (?, ?);

-- name: add_assignment
INSERT INTO assignments (participant, position, problem, optional) VALUES (?, ?, ?, ?);

-- name: add_attempt
INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: count_invitation
UPDATE study SET invited = invited + 1;

-- name: set_phase
UPDATE study SET phase = ?;

-- name: consent
UPDATE participants SET consented_at = ? WHERE id = ? AND consented_at IS NULL;

-- name: open_assignment
UPDATE assignments SET opened_at = ? WHERE participant = ? AND position = ? AND opened_at IS NULL;

-- name: erase_participant
DELETE FROM participants WHERE id = ?;

-- name: definition
SELECT definition FROM study;

-- name: phase
SELECT phase FROM study;

-- name: invited
SELECT invited FROM study;

-- name: problems
SELECT problem FROM problems ORDER BY rowid;

-- name: participants
SELECT id, code, consented_at IS NOT NULL FROM participants ORDER BY rowid;

-- name: participant_with_code
SELECT id, code, consented_at IS NOT NULL FROM participants WHERE code = ?;

-- name: assignments
SELECT participant, position, problem, optional, opened_at, number, answer, smiles, outcome, submitted_at
FROM assignments LEFT JOIN attempts USING (participant, position)
WHERE participant BETWEEN ? AND ? AND position BETWEEN ? AND ?
ORDER BY participant, position, number;
