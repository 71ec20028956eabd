"""`nmrbench generate`: simulate fresh problems."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from nmrbench import problems
from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.errors import InputError
from nmrbench.files import check_not_an_input

_DEFAULT_COUNT = 30
_FORMATS = (".jsonl", ".parquet", ".csv", ".xlsx")


def command(
    out: Annotated[Path, typer.Option(help="A .jsonl, .parquet, .csv or .xlsx file.")] = Path(
        "simulated.jsonl"
    ),
    count: Annotated[
        int | None, typer.Option(help=f"Problems on known compounds: {_DEFAULT_COUNT} by default.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Fixes the molecules and the noise.")] = 0,
    smiles: Annotated[
        list[str] | None, typer.Option(help="A molecule of your own. Repeat it for more.")
    ] = None,
    molecules: Annotated[Path | None, typer.Option(help="A table or list of your own molecules.")] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(help="A set or problem file whose molecules must not be used.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Simulate 1H and 13C lists, and keep the problems in which no isomer fits as well as the answer."""
    from nmrbench.problems import generation

    if out.expanduser().exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite.")
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"--out must end in {', '.join(_FORMATS)}.")
    check_not_an_input(out, molecules, *exclude or ())
    supplied = [*(smiles or []), *(generation.read_molecules(molecules.expanduser()) if molecules else [])]
    if count is not None and (smiles or molecules):
        raise InputError("--count draws known compounds, so it does not go with molecules of your own.")
    known = [problem.smiles for name in exclude or [] for problem in problems.load(name)]
    if smiles or molecules:
        made = generation.generate_from(supplied, seed, exclude=known, progress=with_progress)
    else:
        count = _DEFAULT_COUNT if count is None else count
        made = generation.generate(count, seed, exclude=known, progress=with_progress)
    if made.problems:
        problems.write(made.problems, out)
    levels = Counter(problem.difficulty.value for problem in made.problems)
    if as_json:
        print_json(
            {"file": out, "simulated": True, "problems": levels, "dropped": list(map(asdict, made.dropped))}
        )
    elif made.dropped and (smiles or molecules):
        print_table(("dropped", "reason"), ((each.smiles, each.reason) for each in made.dropped))
    if not made.problems:
        raise InputError("No molecule gave a problem, so nothing was written.")
    if not as_json:
        tiers = ", ".join(f"{number} {level}" for level, number in levels.items())
        print(f"Wrote {levels.total()} simulated problems ({tiers}) to {out}. Dropped {len(made.dropped)}.")
        print(f"Run them with: inspect eval nmrbench/custom -T file={out}")
