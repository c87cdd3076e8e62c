"""Turns errors into answers that name the cause: JSON under /api, else a page."""

from dataclasses import asdict, dataclass
from difflib import get_close_matches
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from cadscout.database.connection import CatalogError, SiteBusyError
from cadscout.errors import CadscoutError, InputError
from cadscout.web.rendering import render

STATUSES: dict[type[Exception], int] = {
    InputError: 400,
    SiteBusyError: 409,
    CatalogError: 503,
    CadscoutError: 422,
}
SHOWN_PROBLEMS = 3


@dataclass(slots=True)
class Fault:
    """The body of an error answer. `detail` names the cause."""

    detail: str


def wants_json(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def fault(request: Request, status: int, cause: str) -> Response:
    cause = cause.encode(errors="replace").decode()
    if wants_json(request):
        return JSONResponse(asdict(Fault(cause)), status)
    return render(request, "fault.html", status=status, phrase=HTTPStatus(status).phrase, cause=cause)


async def refuse_unknown_parameters(request: Request) -> None:
    """A mistyped filter would otherwise be ignored, and a program take everything for its matches."""
    if not (wants_json(request) and request.query_params):
        return
    operations = request.app.openapi()["paths"].get(request.scope["route"].path_format, {})
    if operation := operations.get(request.method.lower()):
        known = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
        if unknown := sorted(request.query_params.keys() - known):
            near = get_close_matches(unknown[0], known, 1)
            hint = f"did you mean {near[0]}?" if near else f"it takes {', '.join(known) or 'none'}"
            raise InputError(f"{request.scope['path']} has no parameter {unknown[0]!r}; {hint}")


def add_handlers(app: FastAPI) -> None:
    app.exception_handler(CadscoutError)(_from_library)
    app.exception_handler(HTTPException)(_from_route)
    app.exception_handler(RequestValidationError)(_from_validation)


async def _from_library(request: Request, error: CadscoutError) -> Response:
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    return fault(request, status, str(error))


async def _from_route(request: Request, error: HTTPException) -> Response:
    path = request.scope["path"]
    causes = {"Not Found": f"nothing is at {path}", "Method Not Allowed": f"{path} takes no {request.method}"}
    response = fault(request, error.status_code, causes.get(error.detail, str(error.detail)))
    response.headers.update(error.headers or {})
    return response


async def _from_validation(request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return fault(request, 415, "the body must be JSON, sent as `Content-Type: application/json`")
    problems = [
        "the body is not valid JSON"
        if problem["type"] == "json_invalid"
        else f"{'.'.join(map(str, problem['loc'][1:])) or problem['loc'][0]}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:SHOWN_PROBLEMS]
    ]
    return fault(request, 422, "; ".join(problems))
