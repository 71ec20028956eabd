"""Simulated problems that ship with the package and need no download."""

from inspect_ai import Task, task


@task
def practice(
    difficulty: str | list[str] = "all",
    spectra: str = "1H+13C",
    formula: bool = True,
    prompt: str = "base",
    answer: str = "name",
    ranked: bool = False,
    **mistyped: object,
) -> Task:
    """Name small molecules from simulated spectra. The engine's score here is circular."""
    given = dict(locals())
    from nmrbench.tasks.building import build_task
    from nmrbench.tasks.parameters import Parameters

    parameters = Parameters.of(given)
    return build_task("practice", "practice", parameters)
