"""The compiled inner loops. They work on plain arrays and know nothing of RDKit."""
