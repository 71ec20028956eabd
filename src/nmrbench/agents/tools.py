"""The tools of the ReAct agent, registered so that any agent on an nmrbench task can use them.

They read the running sample's evidence and never its target.
"""

from collections.abc import Awaitable
from typing import TYPE_CHECKING

from inspect_ai.tool import Tool, ToolError, tool

from nmrbench.agents.case import current_case
from nmrbench.agents.settings import TOOL_SETS, SetupError, ToolSet

if TYPE_CHECKING:
    from nmrbench.agents.actions import Actions


def nmr_tools(tool_set: ToolSet = "full") -> list[Tool]:
    """The "light" tools, which only check the model's own ideas, or the "full" engine."""
    if tool_set not in TOOL_SETS:
        raise SetupError(f"The tool sets are {' and '.join(TOOL_SETS)}, not {tool_set!r}.")
    return [globals()[name]() for name in TOOL_SETS[tool_set]]


def _actions() -> "Actions":
    from nmrbench.agents.actions import Actions

    return Actions(current_case())


async def _answer(action: Awaitable[str]) -> str:
    """A failure goes to the model, which can act on it, and does not end the sample."""
    from nmrbench.agents.executor import TOOL_FAILURES

    try:
        return await action
    except TOOL_FAILURES as failure:
        raise ToolError(str(failure)) from failure


@tool
def check_formula() -> Tool:
    async def execute(smiles: str) -> str:
        """Give a structure's molecular formula, and say how it differs from the problem's.

        Args:
            smiles: The structure.
        """
        return await _answer(_actions().check_formula(smiles))

    return execute


@tool
def resolve_name() -> Tool:
    async def execute(name: str) -> str:
        """Turn a systematic or common chemical name into SMILES.

        Args:
            name: The name of one compound.
        """
        return await _answer(_actions().resolve_name(name))

    return execute


@tool
def predict_shifts() -> Tool:
    async def execute(smiles: str) -> str:
        """Predict a structure's 1H and 13C shifts, atom by atom, with their expected errors.

        Args:
            smiles: The structure.
        """
        return await _answer(_actions().predict_shifts(smiles))

    return execute


@tool
def verify_structure() -> Tool:
    async def execute(smiles: str) -> str:
        """Match a structure to the problem's spectra: each peak's atoms and residual, and what is left over.

        Args:
            smiles: The structure.
        """
        return await _answer(_actions().verify(smiles))

    return execute


@tool
def search_structures() -> Tool:
    async def execute(formula: str | None = None, effort: float = 1.0, seed: int = 0) -> str:
        """Search for the ten structures that fit the problem's spectra best. A lower cost is a better fit.

        Args:
            formula: A formula to assume. Leave it out to use the problem's.
            effort: A factor on the search time, from 0.1 to 4.
            seed: Another seed gives another search.
        """
        return await _answer(_actions().search(formula, effort, seed))

    return execute


@tool
def retrieve_structures() -> Tool:
    async def execute(formula: str | None = None) -> str:
        """Rank the known compounds of a library by their fit to the spectra. It may lack the answer.

        Args:
            formula: A formula to assume. Leave it out to use the problem's.
        """
        return await _answer(_actions().retrieve(formula))

    return execute


@tool
def rank_structures() -> Tool:
    async def execute(structures: list[str]) -> str:
        """Rank your own candidates by their fit to the problem's spectra.

        Args:
            structures: From 1 to 50 SMILES.
        """
        return await _answer(_actions().rank(structures))

    return execute


@tool
def optimise_structure() -> Tool:
    async def execute(smiles: str, atoms: list[int] | None = None) -> str:
        """Rebuild a region of a structure to fit the spectra better, keeping its formula.

        Args:
            smiles: The structure.
            atoms: The region, numbered as verify_structure numbers the same SMILES. Leave it out for all.
        """
        return await _answer(_actions().optimise(smiles, atoms or []))

    return execute


@tool
def edit_structure() -> Tool:
    async def execute(smiles: str, atoms: list[int] | None = None) -> str:
        """Try single small edits of a structure, such as moving a substituent, and rank them by fit.

        Args:
            smiles: The structure.
            atoms: Where to edit, numbered as verify_structure numbers the same SMILES. Leave it out for all.
        """
        return await _answer(_actions().edit(smiles, atoms or []))

    return execute


@tool
def query_knowledge() -> Tool:
    async def execute(
        formula: str | None = None,
        compound_class: str | None = None,
        organism: str | None = None,
        substructure: str | None = None,
        near: str | None = None,
    ) -> str:
        """Look up known compounds with their names, classes and organisms. It may lack the answer.

        Args:
            formula: Only compounds with this formula.
            compound_class: Part of the name of a natural-product class or pathway.
            organism: Part of the name of a source organism or its family.
            substructure: The name of a functional group or ring, such as lactone.
            near: A SMILES whose most similar compounds are wanted. Use it without the other arguments.
        """
        return await _answer(
            _actions().query_knowledge(formula, compound_class, organism, substructure, near)
        )

    return execute
