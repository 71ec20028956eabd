"""Name to structure: OPSIN, synonyms and web resolvers."""
