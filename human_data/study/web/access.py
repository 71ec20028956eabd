"""Who is asking. A request names no participant: its cookie alone decides whose answers it reaches."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Annotated

import anyio
from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response

from nmrbench.human_data.study.codes import normalise_code
from nmrbench.human_data.study.model import Participant
from nmrbench.human_data.study.store import StudyStore
from nmrbench.human_data.study.web.batching import Batches
from nmrbench.human_data.study.web.limits import Allowance

router = APIRouter()


class Site:
    """One served study."""

    def __init__(self, store: StudyStore) -> None:
        self.store = store
        self.batches = Batches(store)
        self.allowances: defaultdict[str, Allowance] = defaultdict(Allowance)
        self.turns: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    def cookie(self, role: str) -> str:
        # Browsers share cookies between ports, and two studies may be served side by side.
        return f"nmrbench_{role}_{self.store.study.id[:8]}"

    def is_instructor(self, code: str) -> bool:
        return secrets.compare_digest(code.encode(), self.store.study.instructor_secret.encode())

    def recognise(self, code: str) -> Participant:
        """Wrong codes share one allowance. A right code never draws on it, so it cannot be locked out."""
        participant = self.store.participant_with(code)
        self.allowances[participant.id if participant else "strangers"].spend()
        if participant is None:
            raise HTTPException(401, "That code is not known. Check it against the one that you were given.")
        return participant


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]


async def _signed_in(request: Request, site: ThisSite) -> AsyncIterator[Participant]:
    code = request.cookies.get(site.cookie("participant"))
    if not code:
        raise HTTPException(401, "You are signed out. Reload the page and enter your code.")
    participant = site.recognise(code)
    if request.headers.get("x-participant", participant.id) != participant.id:
        raise HTTPException(409, "Someone else has signed in on this browser. Reload the page.")
    # One request at a time, so that nobody can keep every thread busy.
    async with site.turns[participant.id]:
        yield participant


SignedIn = Annotated[Participant, Depends(_signed_in, scope="function")]


async def _consented(participant: SignedIn) -> Participant:
    if not participant.consented:
        raise HTTPException(403, "Please read and agree to the consent text first.")
    return participant


Consented = Annotated[Participant, Depends(_consented)]


async def require_instructor(request: Request, site: ThisSite) -> None:
    if not site.is_instructor(request.cookies.get(site.cookie("instructor"), "")):
        raise HTTPException(401, "This needs the instructor's secret.")


@router.post("/sign-in")
async def sign_in(
    code: Annotated[str, Body(embed=True, max_length=200)],
    request: Request,
    response: Response,
    site: ThisSite,
) -> dict[str, str]:
    code = normalise_code(code)
    role = "instructor" if site.is_instructor(code) else "participant"
    if role == "participant":
        site.recognise(code)
    # It ends with the browser's session, since classroom computers are shared.
    response.set_cookie(site.cookie(role), code, httponly=True, secure=request.url.scheme == "https")
    return {"next": "instructor" if role == "instructor" else "./"}


@router.post("/sign-out")
async def sign_out(response: Response, site: ThisSite) -> dict[str, str]:
    for role in ("participant", "instructor"):
        response.delete_cookie(site.cookie(role))
    return {"next": "./"}
