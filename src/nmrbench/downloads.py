"""Published files: pinned by URL and hash, and taken from the mirror, the cache or their publisher."""

import csv
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nmrbench.errors import DataUnavailableError
from nmrbench.files import cache_dir

DEFAULT_MIRROR = "../shared/data"


@dataclass(frozen=True)
class Source:
    """One published file."""

    path: str
    """Its place under the mirror or the cache."""
    url: str
    sha256: str
    licence: str


@cache
def sources() -> dict[str, Source]:
    """Every file that the product may download, by path."""
    with Path(__file__).with_name("pinned_files.csv").open(encoding="utf-8", newline="") as rows:
        return {row["path"]: Source(**row) for row in csv.DictReader(rows)}


def fetch(file: str | Source) -> Path:
    """A local copy of a published file whose hash has just been checked."""
    source = sources()[file] if isinstance(file, str) else file
    mirrored = Path(os.environ.get("NMRBENCH_MIRROR") or DEFAULT_MIRROR).expanduser() / source.path
    cached = cache_dir() / "data" / source.path
    for copy in (mirrored, cached):
        if copy.is_file() and hashlib.sha256(copy.read_bytes()).hexdigest() == source.sha256:
            return copy.resolve()
    damage = f" The copy at {mirrored} is damaged." if mirrored.is_file() else ""
    if os.environ.get("NMRBENCH_OFFLINE", "0") not in ("", "0"):
        raise _unavailable(source, f"NMRBENCH_OFFLINE forbids downloads.{damage}")
    try:
        return _download(source, cached)
    except ValueError:
        raise _unavailable(source, f"the download does not match its hash.{damage}") from None
    except OSError as error:
        raise _unavailable(source, f"the download failed ({type(error).__name__}).{damage}") from None


def _download(source: Source, target: Path) -> Path:
    import pooch

    # pooch checks the hash on a scratch file, and only then moves it into place.
    downloader = pooch.HTTPDownloader(timeout=30)
    return Path(pooch.retrieve(source.url, source.sha256, target.name, target.parent, downloader=downloader))


def _unavailable(source: Source, reason: str) -> DataUnavailableError:
    return DataUnavailableError(
        f"Cannot get {source.path} from {source.url}: {reason} "
        f"To work without a network, set NMRBENCH_MIRROR to a folder that holds it at that path."
    )
