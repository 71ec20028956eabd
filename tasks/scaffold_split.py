"""The literature problems whose scaffolds the engine has never seen."""

from inspect_ai import Task, task


@task
def scaffold_split(
    difficulty: str | list[str] = "all",
    spectra: str = "1H+13C",
    formula: bool = True,
    prompt: str = "base",
    answer: str = "smiles",
    ranked: bool = True,
    **mistyped: object,
) -> Task:
    """Rank structures for sound problems whose scaffolds are in no training or tuning data."""
    given = dict(locals())
    from nmrbench.tasks.building import build_task
    from nmrbench.tasks.parameters import Parameters

    parameters = Parameters.of(given)
    return build_task("scaffold_split", "scaffold_split", parameters)
