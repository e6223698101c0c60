"""Errors as HTTP answers: JSON for the API, a page for people."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from pagewarden.errors import InvalidInputError, NotFoundError, PagewardenError, UnavailableError
from pagewarden_console.rendering import render

_KINDS = {
    InvalidInputError: (422, "invalid_request"),
    NotFoundError: (404, "not_found"),
    UnavailableError: (503, "unavailable"),
}


class ProblemError(PagewardenError):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class Fault(BaseModel):
    code: str
    field: str | None
    message: str


class Problem(BaseModel):
    error: Fault


def described(error: PagewardenError) -> tuple[int, Fault]:
    status, code = (
        (error.status, error.code) if isinstance(error, ProblemError) else _KINDS.get(type(error), (409, "refused"))
    )
    return status, Fault(code=code, field=getattr(error, "field", None), message=str(error))


def problem_response(request: Request, error: PagewardenError) -> Response:
    status, fault = described(error)
    if request.scope["path"].startswith("/api/"):
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse(Problem(error=fault).model_dump(), status, challenge)
    if status == 401:
        return RedirectResponse("/", 303)
    return render(request, "problem.html", status, fault=fault)
