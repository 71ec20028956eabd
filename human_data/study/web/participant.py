"""A participant's pages. All lie at the top level, so their relative links work under any prefix.

They use the store from the event loop: its calls are short and take turns anyway. Only reading a name,
which can be slow, leaves the loop.
"""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from nmrbench.chem import Nucleus
from nmrbench.human_data.study import answering
from nmrbench.human_data.study.model import Assignment, Participant
from nmrbench.human_data.study.web import pages
from nmrbench.human_data.study.web.access import Consented, SignedIn, Site, ThisSite

router = APIRouter()

Position = Annotated[int, Path(ge=1, le=10_000)]


class Answer(BaseModel):
    answer: str
    drawn: bool = False
    """Whether it is the editor's SMILES, and not typed text."""

    async def read(self) -> str:
        return await run_in_threadpool(answering.read_answer, self.answer, drawn=self.drawn)


class Preview(BaseModel):
    smiles: str
    svg: str


class Receipt(BaseModel):
    """Sent only once the attempt is on disk."""

    attempt: int
    new: bool
    verdict: answering.Verdict
    accepts_answers: bool
    html: str


@router.get("/")
async def home(participant: SignedIn, site: ThisSite) -> HTMLResponse:
    study = site.store.study
    if not participant.consented:
        return pages.page("consent", study.name, participant=participant.id, protocol=study.protocol)
    standings = answering.standings(site.store, participant.id)
    return pages.page("overview", study.name, participant=participant.id, standings=standings)


@router.post("/consent")
async def consent(participant: SignedIn, site: ThisSite) -> dict[str, str]:
    site.store.consent(participant.id)
    return {"next": "./"}


@router.post("/withdraw")
async def withdraw(participant: SignedIn, site: ThisSite, response: Response) -> dict[str, str]:
    site.store.erase(participant.id)
    response.delete_cookie(site.cookie("participant"))
    return {"next": "withdrawn"}


@router.get("/withdrawn")
async def withdrawn(site: ThisSite) -> HTMLResponse:
    message = "Your answers have been erased from the study, and your code no longer works."
    return pages.page("notice", site.store.study.name, heading="You have withdrawn", message=message)


@router.get("/problem-{position}")
async def problem(position: Position, participant: Consented, site: ThisSite) -> HTMLResponse:
    site.store.mark_opened(_assignment(site, participant, position))
    standings = answering.standings(site.store, participant.id)
    return pages.page(
        "problem",
        site.store.study.name,
        participant=participant.id,
        standings=standings,
        standing=standings[position - 1],
    )


@router.get("/problem-{position}/spectrum")
async def spectrum(
    position: Position,
    nucleus: Nucleus,
    width: Annotated[int, Query(ge=1, le=200_000)],
    participant: Consented,
    site: ThisSite,
) -> Response:
    problem = _assignment(site, participant, position).problem
    # A ladder of widths lets a class share the cached drawings.
    rung = max((each for step in range(32) if (each := int(280 * 1.2**step)) <= width), default=280)
    svg = pages.spectrum(problem.h if nucleus == "1H" else problem.c, nucleus, rung)
    return Response(svg, media_type="image/svg+xml")


@router.post("/preview")
async def preview(answer: Answer, _: Consented) -> Preview:
    smiles = await answer.read()
    return Preview(smiles=smiles, svg=pages.molecule(smiles))


@router.post("/problem-{position}/attempts")
async def attempt(position: Position, answer: Answer, participant: Consented, site: ThisSite) -> Receipt:
    assignment = _assignment(site, participant, position)
    smiles = await answer.read()
    verdict = answering.judge(assignment, smiles)
    standing, new = await site.batches.commit(
        lambda: answering.save(site.store, assignment, answer.answer, smiles, verdict)
    )
    latest = standing.assignment.attempts[-1]
    return Receipt(
        attempt=latest.number,
        new=new,
        verdict=standing.verdict(latest),
        accepts_answers=standing.accepts_answers,
        html=pages.render("_attempts", standing=standing),
    )


def _assignment(site: Site, participant: Participant, position: int) -> Assignment:
    for assignment in site.store.assignments(participant.id, position):
        return assignment
    raise HTTPException(404, f"You have no problem {position}.")
