"""The application, and how its errors reach a person."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from nmrbench.errors import InputError, NmrbenchError
from nmrbench.human_data.study.answering import NotAcceptedError
from nmrbench.human_data.study.store import StudyStore
from nmrbench.human_data.study.web import access, assets, instructor, pages, participant
from nmrbench.human_data.study.web.limits import MAX_BODY_BYTES, Guard

_log = logging.getLogger(__name__)


def create_app(store: StudyStore, address: str | None = None) -> FastAPI:
    """Serve a writable store. `address` is the one to print on code slips, if not the instructor's own."""
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        # Traces would hold participants' addresses.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site = access.Site(store)
    app.state.assets = assets.load_assets()
    app.state.address = address
    for module in (participant, access, assets, instructor):
        app.include_router(module.router)
    for error in (HTTPException, RequestValidationError, NmrbenchError):
        app.add_exception_handler(error, _explain)
    app.add_middleware(Guard)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        status, message = 400, "The request is not in the form that this page takes."
    elif isinstance(error, InputError | NotAcceptedError):
        status, message = 422 if isinstance(error, InputError) else 409, str(error)
    else:
        _log.error("%s", error)
        status, message = (
            503,
            "The server could not do that. Try again, and tell your instructor if it lasts.",
        )
    path, title = request.scope["path"], request.app.state.site.store.study.name
    if request.method != "GET" or path.count("/") > 1:
        return JSONResponse({"detail": message}, status, headers)
    if status == 401:
        # The front page is no error to a visitor who has yet to sign in.
        status = 200 if path in ("/", "/instructor") else 401
        return pages.page("sign_in", title, status, instructor=path.startswith("/instructor"))
    if status == 403:
        return RedirectResponse("./", 303)
    return pages.page("notice", title, status, heading="This page cannot be shown", message=message)
