"""People's answers: importers, published figures and the study server."""
