"""Name to structure: OPSIN, synonyms and web resolvers."""

from nmrbench.names.known import Compound, known_compounds
from nmrbench.names.resolution import Expect, Resolution, Route, Status


def resolve_name(text: str, expect: Expect = "name") -> Resolution:
    """Read a name, SMILES or other identifier, offline. `expect` settles texts such as "CO" that can be either."""
    from nmrbench.names.resolver import resolve_name

    return resolve_name(text, expect)


__all__ = ["Compound", "Expect", "Resolution", "Route", "Status", "known_compounds", "resolve_name"]
