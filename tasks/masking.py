"""A solver's references with a problem set's answers taken out."""

from pathlib import Path
from typing import TYPE_CHECKING

from nmrbench.agents.case import References
from nmrbench.problems import ProblemSet

if TYPE_CHECKING:
    from nmrbench.elucidation import Library
    from nmrbench.elucidation.knowledge import KnowledgeGraph


class MaskedReferences(References):
    """The whole set is masked for every sample, so what is missing says nothing of one sample's answer."""

    def __init__(self, problem_set: ProblemSet) -> None:
        super().__init__()
        self.__answers = [problem.smiles for problem in problem_set]

    def _load_library(self, file: Path | None) -> "Library":
        return super()._load_library(file).without(self.__answers)

    def _load_graph(self, organisms: Path | None) -> "KnowledgeGraph":
        return super()._load_graph(organisms).without(self.__answers)
