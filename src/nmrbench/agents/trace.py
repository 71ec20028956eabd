"""What the NMRAgent loop asks of a model, and the record that it keeps of each round."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

TRACE_KEY = "nmrbench:trace"
"""Where a sample's store holds its `Trace`."""
TRACE_FORMAT = 1

Verdict = Literal["accept", "need_opt", "need_bigger_pool", "need_retry"]
Count = Annotated[int, Field(ge=1, le=100)]
Structures = Annotated[list[str], Field(max_length=20)]
# Atom and candidate numbers in replies count from 1, as the prompts show them.
Number = Annotated[int, Field(ge=1)]


def _plain_word(word: object) -> object:
    return "_".join(word.lower().replace("-", " ").split()) if isinstance(word, str) else word


class Plan(BaseModel):
    """The planner's reply."""

    analysis: str = ""
    retrieve: bool = True
    generate: bool = True
    optimise: bool = False
    retrieve_count: Count = 10
    generate_count: Count = 10
    proposals: Structures = []
    compound_class: str | None = None
    organism: str | None = None


class Review(BaseModel):
    """The verifier's reply."""

    verdict: Annotated[Verdict, BeforeValidator(_plain_word)]
    analysis: str = ""
    candidate: Number = 1
    smiles: str | None = None
    """A structure to accept or improve in place of a numbered candidate."""
    atoms: list[Number] = []
    proposals: Structures = []


class Step(BaseModel):
    """One tool call of the executor."""

    tool: str
    found: int = 0
    added: int = 0
    """The structures that were new to the pool."""
    note: str = ""
    failure: str | None = None


class ShownCandidate(BaseModel):
    smiles: str
    cost: float
    sources: list[str]
    fits: bool
    """Whether the engine's own check passes it."""


class Match(BaseModel):
    """One row of a peak-atom table. Atoms index `Chem.MolFromSmiles(smiles)`."""

    nucleus: str
    shift: float
    atoms: list[int]
    predicted: float | None
    residual: float | None
    problem: str | None


class Round(BaseModel):
    number: int
    plan: Plan = Plan()
    steps: list[Step] = []
    candidates: list[ShownCandidate] = []
    review: Review | None = None
    notes: list[str] = []
    """Where code overruled or stood in for the model."""


class Trace(BaseModel):
    """The rounds of one problem, and the evidence for the structure that was submitted."""

    format: int = TRACE_FORMAT
    accepted: bool = False
    stop: Literal["accepted", "rounds", "limit", "error"] = "error"
    smiles: str | None = None
    matches: list[Match] = []
    unused_atoms: list[int] = []
    rounds: list[Round] = []
