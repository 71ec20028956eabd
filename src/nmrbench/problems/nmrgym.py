"""NMRGym's exchange format: JSON Lines of {id, smiles} for targets and {id, candidates} for predictions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from typing_extensions import TypedDict

from nmrbench.errors import InputError
from nmrbench.files import atomic_path
from nmrbench.problems.model import Problem


class _Scored(TypedDict):
    smiles: str | None


_CANDIDATES = TypeAdapter(list[str | _Scored | None])


def write_targets(problems: Iterable[Problem], path: str | Path) -> None:
    _write(({"id": problem.id, "smiles": problem.smiles} for problem in problems), path)


def write_predictions(candidates: Mapping[str, Sequence[str]], path: str | Path) -> None:
    """Each problem's SMILES, best first."""
    _write(({"id": id, "candidates": list(ranked)} for id, ranked in candidates.items()), path)


def read_candidates(cell: str | None) -> list[str]:
    """One prediction's candidates: a JSON list of SMILES or of objects with `smiles`, or one SMILES.

    An empty entry keeps its place, so that the ranks below it stay as they were.
    """
    if not cell:
        return []
    try:
        items = _CANDIDATES.validate_json(cell)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid" and not cell.startswith(('["', "['", "[{")):
            return [cell]
        raise InputError(f"the candidates must be a JSON list of SMILES, not {cell[:60]!r}.") from None
    return [(item["smiles"] if isinstance(item, dict) else item) or "" for item in items]


def read_predictions(path: str | Path) -> dict[str, list[str]]:
    """Each problem's candidates, best first, by id."""
    from nmrbench.tables import BadRow, list_bad_rows, read_table

    table = read_table(path, {"id": (), "candidates": ()}, required=("id", "candidates"), keep_bad_rows=True)
    predictions: dict[str, list[str]] = {}
    bad_rows = list(table.bad_rows)
    for line, id, cell in zip(
        table.lines.tolist(), table.column("id"), table.column("candidates"), strict=True
    ):
        try:
            if not id or id in predictions:
                raise InputError(f"the id {id!r} is repeated." if id else "there is no id.")
            predictions[id] = read_candidates(cell)
        except InputError as error:
            bad_rows.append(BadRow(line, str(error)))
    if bad_rows:
        raise InputError(list_bad_rows(Path(path), bad_rows))
    return predictions


def _write(records: Iterable[object], path: str | Path) -> None:
    with atomic_path(Path(path).expanduser()) as scratch, scratch.open("wb") as file:
        file.writelines(to_json(record) + b"\n" for record in records)
