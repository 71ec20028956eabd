"""`nmrbench fetch`"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from nmrbench import downloads
from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.errors import InputError
from nmrbench.files import atomic_path

_USES = {"tuning": ["nmrextractor"], "scaffold_split": ["exp450", "molquest", "nmrarena"], "practice": []}


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Sets such as nmr_challenge or scaffold_split. Everything by default."),
    ] = None,
    to: Annotated[
        Path | None, typer.Option(help="Also copy the files here, to serve as NMRBENCH_MIRROR offline.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Download the published data and check every file's hash. Files already here are only checked."""
    by_folder: dict[str, list[downloads.Source]] = {}
    for source in downloads.sources().values():
        by_folder.setdefault(source.path.partition("/")[0], []).append(source)
    for name in names or ():
        if name not in by_folder and name not in _USES:
            raise InputError(
                f"There is no data named {name!r}. Choose from {', '.join([*by_folder, *_USES])}."
            )
    folders = dict.fromkeys(folder for name in names or by_folder for folder in _USES.get(name, [name]))
    wanted = [source for folder in folders for source in by_folder[folder]]
    paths = {source: _fetch(source, to) for source in with_progress(wanted, "Fetching")}
    if as_json:
        print_json([{**vars(source), "local_path": path} for source, path in paths.items()])
        return
    rows = []
    for folder in folders:
        sources = by_folder[folder]
        size = sum(paths[source].stat().st_size for source in sources)
        places = {paths[source].parents[source.path.count("/") - 1] for source in sources}
        licences = ", ".join(sorted({source.licence for source in sources}))
        rows.append(
            (folder, len(sources), f"{size / 1e6:.1f}", licences, ", ".join(sorted(map(str, places))))
        )
    print_table(("data", "files", "MB", "licence", "folder"), rows)


def _fetch(source: downloads.Source, mirror: Path | None) -> Path:
    path = downloads.fetch(source)
    if mirror is None:
        return path
    target = mirror.expanduser().resolve() / source.path
    if target != path:
        with atomic_path(target) as scratch:
            shutil.copyfile(path, scratch)
    return target
