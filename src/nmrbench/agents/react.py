"""A ReAct agent on Inspect's `react()`."""

from inspect_ai.agent import AgentPrompt, AgentState, AgentSubmit, as_solver, react
from inspect_ai.model import ChatMessageUser
from inspect_ai.solver import Generate, TaskState
from inspect_ai.tool import ToolDef, ToolError

from nmrbench.agents.case import Case
from nmrbench.agents.settings import ReactSettings
from nmrbench.agents.tools import nmr_tools
from nmrbench.agents.wording import describe, prompt_text, ranked_answer
from nmrbench.chem import read_smiles


async def run_react(state: TaskState, generate: Generate, case: Case, settings: ReactSettings) -> TaskState:
    steps = 0

    async def carry_on(_: AgentState) -> bool | str:
        nonlocal steps
        steps += 1
        return prompt_text("last_step") if steps == settings.steps - 1 else steps < settings.steps

    agent = react(
        name="react_agent",
        prompt=AgentPrompt(prompt_text("react").format(steps=settings.steps), None, None, None),
        tools=nmr_tools(settings.tools),
        submit=AgentSubmit(tool=ToolDef(_submit, name="submit"), answer_only=True),
        on_continue=carry_on,
    )
    state.messages = [ChatMessageUser(content=describe(case.evidence))]
    state.metadata["answer_format"] = "smiles"
    return await as_solver(agent)(state, generate)


async def _submit(candidates: list[str]) -> str:
    """Hand in your answer. This ends the task.

    Args:
        candidates: Up to ten SMILES, the likeliest first.
    """
    invalid = [text[:80] for text in candidates if read_smiles(text) is None]
    if invalid or not candidates:
        raise ToolError(f"Submit one or more valid SMILES. These are not valid: {invalid}.")
    return ranked_answer(text.strip() for text in candidates)
