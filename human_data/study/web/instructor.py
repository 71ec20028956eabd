"""The instructor's pages."""

import io
import shlex
import signal
from pathlib import Path
from typing import Annotated

import loky
from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse

from nmrbench.human_data.study import oversight
from nmrbench.human_data.study.model import Phase
from nmrbench.human_data.study.records import export_study
from nmrbench.human_data.study.web import pages
from nmrbench.human_data.study.web.access import ThisSite, require_instructor

router = APIRouter(dependencies=[Depends(require_instructor)])


@router.get("/instructor")
def progress(site: ThisSite) -> HTMLResponse:
    study = site.store.study
    return pages.page(
        "progress",
        study.name,
        progress=oversight.progress(site.store),
        protocol=study.protocol,
        problem_set=study.problem_set,
        folder=shlex.quote(str(site.store.file.parent)),
    )


@router.get("/instructor-mistakes")
def mistakes(site: ThisSite, page: Annotated[int, Query(ge=1)] = 1) -> HTMLResponse:
    # In a process of its own, so that explaining mistakes does not slow the class. Ctrl-C is for the server.
    worker = loky.get_reusable_executor(1, timeout=120, initializer=_ignore_interrupts)
    return HTMLResponse(worker.submit(_mistakes_page, site.store.file, site.store.study.name, page).result())


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _mistakes_page(file: Path, title: str, page: int) -> str:
    problems, page_count = oversight.common_mistakes(file, page)
    return pages.render("mistakes", title=title, problems=problems, page=page, page_count=page_count)


@router.get("/instructor-codes")
def codes(request: Request, site: ThisSite) -> HTMLResponse:
    participants = site.store.participants()
    return pages.page(
        "codes", site.store.study.name, participants=participants, shared=request.app.state.address
    )


@router.get("/instructor-answers.csv")
def answers(site: ThisSite) -> Response:
    text = io.StringIO()
    export_study(site.store.file, text)
    headers = {"Content-Disposition": 'attachment; filename="answers.csv"'}
    return Response(text.getvalue(), media_type="text/csv", headers=headers)


@router.post("/instructor-phase")
def set_phase(phase: Annotated[Phase, Body(embed=True)], site: ThisSite) -> dict[str, str]:
    site.store.set_phase(phase)
    return {"next": "instructor"}
