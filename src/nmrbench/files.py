"""Where derived files are cached, and how any file is written whole or not at all."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from nmrbench.errors import InputError


def cache_dir() -> Path:
    """The folder for downloads and indexes: `NMRBENCH_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("NMRBENCH_CACHE") or platformdirs.user_cache_dir("nmrbench")).expanduser()


def check_not_an_input(output: Path | None, *inputs: str | Path | None) -> None:
    """An input may also be a name that is no file."""
    for each in inputs:
        if output and each and output.exists() and os.path.exists(each) and output.samefile(each):  # noqa: PTH110
            raise InputError(f"{output} is also an input, and would be lost. Write to another file.")


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `target` only if the block finishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        # A full disk names no file, or one that the user has never heard of.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or error.filename == str(scratch):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(target)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)
