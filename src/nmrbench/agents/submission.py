"""How our solvers hand in their structures."""

from collections.abc import Iterable

from inspect_ai.model import ModelOutput
from inspect_ai.solver import TaskState

from nmrbench.agents.wording import ranked_answer


def submit(state: TaskState, solver: str, structures: Iterable[str], remark: str = "") -> TaskState:
    """Ranked SMILES under the solver's own name, to be read as SMILES whatever the prompt asked for."""
    state.output = ModelOutput.from_content(solver, f"{remark}\n\n{ranked_answer(structures)}".strip())
    state.messages.append(state.output.message)
    state.metadata["answer_format"] = "smiles"
    return state
