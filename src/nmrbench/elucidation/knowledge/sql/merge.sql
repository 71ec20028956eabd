INSERT INTO compounds FROM part.compounds EXCEPT FROM compounds;
INSERT INTO edges FROM part.edges;
DETACH part;
