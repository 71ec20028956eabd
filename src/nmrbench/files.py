"""Where derived files are cached, and how any file is written whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """The folder for downloads and indexes: `NMRBENCH_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("NMRBENCH_CACHE") or platformdirs.user_cache_dir("nmrbench")).expanduser()


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `target` only if the block finishes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
