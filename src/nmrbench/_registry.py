"""The entry point through which Inspect finds our tasks, solvers, tools and scorers.

Every `inspect` command loads it, so these modules import the chemistry only when they are used.
"""

from nmrbench.agents import solvers, tools
from nmrbench.scorers import inspect_scorer
from nmrbench.tasks import custom, literature, nmr_challenge, practice, scaffold_split

__all__ = [
    "custom",
    "inspect_scorer",
    "literature",
    "nmr_challenge",
    "practice",
    "scaffold_split",
    "solvers",
    "tools",
]
