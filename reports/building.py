"""Building a site from a store."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nmrbench import analysis
from nmrbench.errors import InputError
from nmrbench.reports import citations, folders, jobs
from nmrbench.reports.boards import boards_of
from nmrbench.reports.cohorts import study_cohorts
from nmrbench.reports.disclosure import DEFAULT_MIN_GROUP, PRIVATE, Disclosure
from nmrbench.reports.figures import accuracy, errors, people
from nmrbench.reports.figures.model import Absent, Figure
from nmrbench.reports.main_pages import write_main_pages
from nmrbench.reports.people_tables import recorded_models
from nmrbench.reports.rendering import set_path, write_page
from nmrbench.reports.results import Results
from nmrbench.reports.sheets import MAX_PROBLEM_PAGES, Sheet, gather_sheets
from nmrbench.reports.solver_pages import write_solver_pages

Progress = Callable[[Sequence[Any], str], Iterable[Any]]

_PAGES_IN_A_JOB = 25


@dataclass(frozen=True)
class Site:
    """What was written."""

    index: Path
    pages: int
    figures: int
    absent: list[Absent]
    """The figures that the store has no data for."""
    withheld: list[str]
    """The entries that a public site leaves out."""


def _no_progress(items: Sequence[Any], description: str) -> Iterable[Any]:
    return items


def report(db: str | Path, out: str | Path, *, progress: Progress = _no_progress) -> Site:
    """Write the private report, which holds everything in the store."""
    return _build(db, Path(out), PRIVATE, progress)


def publish(
    db: str | Path,
    out: str | Path,
    *,
    min_group: int = DEFAULT_MIN_GROUP,
    responses: bool = False,
    reveal: Iterable[str] = (),
    progress: Progress = _no_progress,
) -> Site:
    """Write the public site. `reveal` names sets of your own whose problems and keys may be shown."""
    return _build(db, Path(out), Disclosure(True, min_group, responses, frozenset(reveal)), progress)


def _build(db: str | Path, out: Path, disclosure: Disclosure, progress: Progress) -> Site:
    out = out.expanduser()
    folders.check_target(out, disclosure.kind)
    with ExitStack() as stack:
        store = stack.enter_context(analysis.Store.open(db))
        jobs.start_workers()
        withheld = []
        if disclosure.public:
            hidden = store.query(f"FROM entries WHERE {disclosure.hidden_entries}")
            withheld = sorted(set(hidden["entry"] + " on " + hidden["problem_set"]))
            _check_revealed(store, disclosure)
            store = stack.enter_context(store.without(disclosure.hidden_entries))
        if not store.value("SELECT count(*) FROM submissions"):
            holds = "only simulated results and small groups of people" if withheld else "no attempts"
            raise InputError(f"{db} holds {holds}. Add some with `nmrbench add` or `nmrbench add-recorded`.")
        with folders.replacing(out, disclosure.kind) as site:
            figures, absent = _write_site(Results(store, disclosure), site, progress)
            pages = sum(1 for _ in site.rglob("*.html"))
    return Site(out.resolve() / "index.html", pages, figures, absent, withheld)


def _check_revealed(store: analysis.Store, disclosure: Disclosure) -> None:
    names = set(store.query("SELECT problem_set FROM problem_sets")["problem_set"])
    if unknown := sorted(disclosure.revealed - names):
        raise InputError(f"The store has no problem set {unknown[0]!r}. It has: {', '.join(sorted(names))}.")


def _write_site(results: Results, site: Path, progress: Progress) -> tuple[int, list[Absent]]:
    """The workers draw while this process queries, so work is handed over as soon as it is known."""
    public = results.disclosure.public
    shutil.copytree(Path(__file__).with_name("assets"), site / "assets", copy_function=shutil.copyfile)
    for folder in ("figures", "tables"):
        (site / folder).mkdir()
    pending: list[Future[Any]] = []
    drawn: dict[str, Future[tuple[int, int]]] = {}
    figures: list[Figure] = []

    def draw(more: Iterable[Figure]) -> None:
        for figure in more:
            figures.append(figure)
            drawn[figure.name] = jobs.submit_figure(figure, site / "figures")
            pending.append(drawn[figure.name])

    try:
        draw(citations.cited_figures())
        sheets: list[Sheet] = []
        for one in progress(results.sets, "Reading"):
            draw([*accuracy.accuracy_figures(results, one), *errors.error_figures(results, one)])
            in_set = gather_sheets(results, one)
            for start in range(0, len(in_set), _PAGES_IN_A_JOB):
                pending.append(
                    jobs.submit_pages(in_set[start : start + _PAGES_IN_A_JOB], site, public=public)
                )
            if one.shows_problems:
                write_page(
                    site,
                    set_path(one.name),
                    "set.html",
                    public=public,
                    one=one,
                    sheets=in_set,
                    most=MAX_PROBLEM_PAGES,
                )
            sheets += in_set
        cohorts = study_cohorts(results)
        for cohort in cohorts:
            draw(cohort.figures)
        boards = [board for one in results.sets for board in boards_of(one)]
        write_solver_pages(results, boards, sheets, site)
        recorded = list(recorded_models(results))
        for job in progress(pending, "Drawing"):
            job.result()
    finally:
        # No worker may still be writing when a failed build's folder is removed.
        wait([job for job in pending if not job.cancel()])

    kinds = {figure.kind for figure in figures}
    expected = {**accuracy.EXPECTED, **errors.EXPECTED, **people.EXPECTED}
    absent = [line for kind, line in expected.items() if kind not in kinds]
    sizes = {name: job.result() for name, job in drawn.items()}
    write_main_pages(results, site, boards, cohorts, recorded, figures, sizes, absent)
    return len(figures), absent
