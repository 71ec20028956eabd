"""Fresh problems: simulated spectra of seeded or supplied molecules."""

from nmrbench.problems.generation.generating import Dropped, Generated, generate, generate_from
from nmrbench.problems.generation.molecules import read_molecules
from nmrbench.problems.generation.spectra import simulate_spectra

__all__ = ["Dropped", "Generated", "generate", "generate_from", "read_molecules", "simulate_spectra"]
