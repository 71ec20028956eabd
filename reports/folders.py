"""Replacing a site's folder in one step, and never a folder that holds something else."""

import ctypes
import json
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from nmrbench.errors import InputError

SiteKind = Literal["private report", "public site"]

MARKER = "nmrbench-site.json"
FORMAT = 1
_GENERATED = ("assets", "figures", "problems", "solvers", "tables")
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def check_target(target: Path, kind: SiteKind) -> None:
    """Refuse a target that is not new, empty or an earlier site of the same kind."""
    if Path.cwd().is_relative_to(target.resolve()):
        raise InputError(
            f"The site would replace {target}, which you are working in. Give --out a new folder."
        )
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    try:
        marker = json.loads((target / MARKER).read_bytes())
        found, is_newer = marker["kind"], marker["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{target} exists and is not a site that nmrbench wrote, so it was left as it is. "
            f"Give --out a new or empty folder."
        ) from None
    if is_newer:
        raise InputError(f"{target} was written by a newer nmrbench. Upgrade, or give --out another folder.")
    # A folder that is being served must never come to hold the keys.
    if found != kind:
        raise InputError(f"{target} holds a {found}. Give --out another folder for the {kind}.")


@contextmanager
def replacing(target: Path, kind: SiteKind) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` if the block finishes.

    What the user put beside the earlier site's pages, such as `CNAME` or `.git`, is kept.
    """
    check_target(target, kind)
    target = target.resolve()
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:12]}")
    scratch.mkdir(parents=True)
    try:
        if kind == "private report":
            (scratch / ".gitignore").write_text("# This report holds answer keys.\n*\n", encoding="utf-8")
        yield scratch
        (scratch / MARKER).write_text(json.dumps({"format": FORMAT, "kind": kind}) + "\n", encoding="utf-8")
        if target.exists():
            _keep_additions(target, scratch)
            _exchange(scratch, target)
        else:
            scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _keep_additions(old: Path, new: Path) -> None:
    for entry in old.iterdir():
        if entry.name in _GENERATED or entry.suffix == ".html" or (new / entry.name).exists():
            continue
        if entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, new / entry.name, symlinks=True)
        else:
            shutil.copy2(entry, new / entry.name, follow_symlinks=False)


def _exchange(new: Path, old: Path) -> None:
    """Swap two folders: in one system call on Linux, and elsewhere by renames that can be undone."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if swap and swap(_AT_FDCWD, bytes(new), _AT_FDCWD, bytes(old), _RENAME_EXCHANGE) == 0:
        return
    aside = old.rename(new.with_name(f"{new.name}.old"))
    try:
        new.rename(old)
    except BaseException:
        aside.rename(old)
        raise
    aside.rename(new)
