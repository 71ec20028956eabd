"""Files of answers to resolve, and the list of those that need a reviewer."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from nmrbench.chem.molecules import read_smiles
from nmrbench.errors import InputError
from nmrbench.names import Resolution, Route, Status
from nmrbench.tables import open_text, read_table, write_csv

_COLUMNS = {
    "answer": ("answer", "prediction", "response", "name", "text", "compound", "structure", "smiles"),
    "key": ("key", "key_smiles", "target", "true_smiles"),
}
_UNSETTLED = (Status.AMBIGUOUS, Status.UNRESOLVED, Status.RESOLVER_ERROR)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    key: str | None = None


def read_answers(path: Path, column: str | None = None) -> list[Answer]:
    """The answers in an Inspect log, a table, a molfile, or a text file with one on each line."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    suffix = path.suffix.lower()
    if suffix == ".eval":
        return _from_log(path)
    if suffix in ("", ".txt", ".smi", ".mol"):
        with open_text(path) as text:
            return [Answer(text.read())] if suffix == ".mol" else from_lines(text)
    table = read_table(path, _COLUMNS, required=("answer",), mapping={"answer": column} if column else None)
    keys = table.column("key") if "key" in table else [None] * len(table.lines)
    for key, line in dict(zip(keys, table.lines, strict=True)).items():
        if key and read_smiles(key) is None:
            raise InputError(f"{path}, line {line}: the key {key[:80]!r} is not valid SMILES.")
    return [Answer(text or "", key) for text, key in zip(table.column("answer"), keys, strict=True)]


def from_lines(lines: Iterable[str]) -> list[Answer]:
    return [Answer(line.strip()) for line in lines if line.strip()]


def write_review(path: Path, readings: Iterable[tuple[str, Resolution]]) -> int:
    """Write the unsettled answers, commonest first, as overrides with blank rulings. Returns their number.

    Keys are left out, so that a reviewer, like the resolver, rules on the answer alone.
    """
    if path.exists():
        raise InputError(f"{path} exists and may hold rulings. Choose a new file.")
    counts = Counter(
        (text, found)
        for text, found in readings
        if found.status in _UNSETTLED and found.route is not Route.OVERRIDE
    )
    rows = [
        (text, "", count, str(found.status), found.reason) for (text, found), count in counts.most_common()
    ]
    write_csv(path, ("answer", "ruling", "count", "status", "reason"), rows)
    return len(rows)


def _from_log(path: Path) -> list[Answer]:
    from inspect_ai.log import read_eval_log_samples

    try:
        samples = read_eval_log_samples(
            path, all_samples_required=False, exclude_fields={"events", "messages"}
        )
        scores = [score for sample in samples for score in (sample.scores or {}).values()]
    except (ValueError, KeyError, BadZipFile) as error:
        raise InputError(f"{path} is not an Inspect log.") from error
    return [Answer(text) for score in scores for text in (score.metadata or {}).get("candidates", ())]
