"""The drawing that worker processes do. Only they import matplotlib and the engine."""

import gc
import importlib
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from nmrbench.parallel import process_pool, worker_count

if TYPE_CHECKING:
    from nmrbench.reports.figures.model import Figure
    from nmrbench.reports.sheets import Sheet


def start_workers() -> None:
    """Their imports take seconds, which can pass while the store is being read."""
    for _ in range(worker_count()):
        process_pool().submit(_import_drawing)


def submit_figure(figure: "Figure", folder: Path) -> Future[tuple[int, int]]:
    return process_pool().submit(_write_figure, figure, folder)


def submit_pages(sheets: "list[Sheet]", site: Path, *, public: bool) -> Future[None]:
    return process_pool().submit(_write_pages, sheets, site, public)


def _import_drawing() -> None:
    for module in ("figures.drawing", "problem_pages"):
        importlib.import_module(f"nmrbench.reports.{module}")
    # matplotlib sets off many collections, and each would walk every imported object.
    gc.freeze()


def _write_figure(figure: "Figure", folder: Path) -> tuple[int, int]:
    from nmrbench.reports.figures.drawing import write_figure

    return write_figure(figure, folder)


def _write_pages(sheets: "list[Sheet]", site: Path, public: bool) -> None:
    from nmrbench.reports.problem_pages import write_problem_pages

    write_problem_pages(sheets, site, public=public)
