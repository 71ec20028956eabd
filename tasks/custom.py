"""A user's own problems."""

from inspect_ai import Task, task


@task
def custom(
    file: str | None = None,
    difficulty: str | list[str] = "all",
    spectra: str = "1H+13C",
    formula: bool = True,
    reactants: bool = False,
    prompt: str = "base",
    answer: str = "smiles",
    ranked: bool = False,
    **mistyped: object,
) -> Task:
    """Pose the problems in a CSV, Excel, JSON Lines or Parquet file."""
    given = dict(locals())
    from nmrbench.tasks.building import build_task
    from nmrbench.tasks.parameters import CustomParameters

    parameters = CustomParameters.of(given)
    return build_task("custom", parameters.file, parameters)
