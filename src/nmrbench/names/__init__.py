"""Name to structure: OPSIN, synonyms and web resolvers."""

from nmrbench.names.known import Compound, known_compounds
from nmrbench.names.resolution import Expect, Resolution, Route, Status
from nmrbench.names.resolver import Resolver, resolve_name

__all__ = [
    "Compound",
    "Expect",
    "Resolution",
    "Resolver",
    "Route",
    "Status",
    "known_compounds",
    "resolve_name",
]
