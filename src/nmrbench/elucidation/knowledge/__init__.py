"""What advises an agent and never overrides the spectra: a knowledge graph and a memory of cases."""

from nmrbench.elucidation.knowledge.graph import Entry, Fact, KnowledgeGraph
from nmrbench.elucidation.knowledge.memory import CaseMemory, ConfirmedCase, Recollection

__all__ = ["CaseMemory", "ConfirmedCase", "Entry", "Fact", "KnowledgeGraph", "Recollection"]
