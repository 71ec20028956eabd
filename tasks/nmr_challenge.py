"""The 112 keyed problems of NMR-Challenge for LLMs (Sharlin et al.), from NMR-Challenge.com."""

from inspect_ai import Task, task


@task
def nmr_challenge(
    difficulty: str | list[str] = "all",
    spectra: str = "1H+13C",
    formula: bool = True,
    prompt: str = "base",
    answer: str = "name",
    ranked: bool = False,
    **mistyped: object,
) -> Task:
    """Name small molecules from their spectra, under any of the paper's conditions."""
    given = dict(locals())
    from nmrbench.tasks.building import build_task
    from nmrbench.tasks.parameters import Parameters

    parameters = Parameters.of(given)
    return build_task("nmr_challenge", "nmr_challenge", parameters)
