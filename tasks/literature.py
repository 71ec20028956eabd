"""Compounds from recent papers: Exp450, MolQuest and NMRArena."""

from inspect_ai import Task, task


@task
def literature(
    set: str = "exp450",
    difficulty: str | list[str] = "all",
    spectra: str = "1H+13C",
    formula: bool = True,
    reactants: bool = False,
    prompt: str = "base",
    answer: str = "smiles",
    ranked: bool = True,
    **mistyped: object,
) -> Task:
    """Rank structures for the problems of one literature set: exp450, molquest or nmrarena."""
    given = dict(locals())
    from nmrbench.tasks.building import build_task
    from nmrbench.tasks.parameters import LiteratureParameters

    parameters = LiteratureParameters.of(given)
    return build_task("literature", parameters.set, parameters)
