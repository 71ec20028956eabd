"""`add`: logs, predictions and studies, from files or folders."""

import re
from collections.abc import Iterable
from pathlib import Path

from nmrbench.analysis.importing.predictions import AddOptions, add_predictions
from nmrbench.analysis.importing.records import (
    Attempt,
    Form,
    ImportReport,
    Origin,
    Posed,
    Progress,
    Run,
    SolverKind,
    no_progress,
)
from nmrbench.analysis.importing.writer import Writer, writing
from nmrbench.errors import InputError
from nmrbench.human_data.study import is_study, read_study

_JSON_LOG = re.compile(rb'\s*\{\s*"version"\s*:\s*\d+\s*,\s*"status"')


def add(
    db: str | Path,
    paths: Iterable[str | Path] | str | Path,
    options: AddOptions | None = None,
    *,
    progress: Progress = no_progress,
) -> ImportReport:
    """Add them all, or none. A folder is a study, or is searched for logs and the paper's result files."""
    named = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)]
    found = list(dict.fromkeys(file for path in named for file in _expand(path)))
    with writing(db, progress) as writer:
        for path in progress(found, "Reading"):
            if is_study(path):
                _add_study(writer, path)
            elif _is_log(path):
                _add_log(writer, path, required=path in named)
            else:
                add_predictions(writer, path, options or AddOptions())
    return writer.report


def _expand(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_dir() or is_study(path):
        return [path]
    files = [file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")]
    found = [file for file in files if _is_log(file) or file.match("*-results-T*.csv")]
    if not found:
        raise InputError(
            f"{path} is not a study and holds no Inspect logs. Name files of predictions one by one."
        )
    return found


def _is_log(path: Path) -> bool:
    if path.suffix != ".json":
        return path.suffix == ".eval"
    with path.open("rb") as file:
        return _JSON_LOG.match(file.read(200)) is not None


def _add_log(writer: Writer, path: Path, *, required: bool) -> None:
    # Inspect takes a second to import, and only logs need it.
    from nmrbench.analysis.importing.logs import UnusableLogError, add_log

    try:
        add_log(writer, path)
    except UnusableLogError as error:
        if required:
            raise
        writer.report.left_out.append(str(error))


def _add_study(writer: Writer, path: Path) -> None:
    study = read_study(path)
    key, name = f"study:{study.id}", study.name
    if writer.store.value("SELECT count(*) FROM runs WHERE solver = ? AND run_key <> ?", [name, key]):
        name = f"{name} {study.id[:6]}"
        writer.report.notes.append(f"The name {study.name!r} is taken, so this study is {name!r}.")
    if not study.submissions:
        writer.report.notes.append(f"The study {name!r} has no answers.")
    attempts = [
        Attempt(
            each.problem_id,
            Form.ANSWER,
            each.smiles,
            "smiles",
            participant=each.participant,
            attempt=each.attempt,
            submitted_at=each.submitted_at,
            seconds=each.seconds,
        )
        for each in study.submissions
    ]
    run = Run(key, study.condition, name, SolverKind.HUMAN, Origin.IMPORTED, "study")
    writer.replace(run, Posed(study.problem_set, study.data_version, study.problems, study.private), attempts)
