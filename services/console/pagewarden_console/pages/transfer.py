"""Importing watches, and the API's reference."""

from fastapi import APIRouter, Request
from starlette.datastructures import UploadFile
from starlette.responses import Response

from pagewarden.errors import InvalidInputError
from pagewarden_console.api.schema import document
from pagewarden_console.desk import TeamDesk
from pagewarden_console.importing import carried_out, planned
from pagewarden_console.pages.forms import Form
from pagewarden_console.rendering import render

router = APIRouter()


@router.get("/import")
async def choose(request: Request, desk: TeamDesk) -> Response:
    return render(request, "import.html", plan=None, channels=list(await desk.administration.channels()))


@router.post("/import")
async def upload(request: Request, desk: TeamDesk, form: Form) -> Response:
    file = form.data.get("file")
    raw = (await file.read() if isinstance(file, UploadFile) else b"") or form["pasted"].encode()
    if not raw:
        raise InvalidInputError("Choose a file, or paste some addresses.")
    plan = await planned(
        desk, raw, form["every"], form.all("channel") + form.lines("webhook"), replace=bool(form["replace"])
    )
    is_real = form["step"] == "import"
    plan = await carried_out(desk, plan) if is_real else plan
    return render(
        request, "import.html", plan=plan, is_real=is_real, channels=list(await desk.administration.channels())
    )


@router.get("/api")
async def reference(request: Request, desk: TeamDesk) -> Response:
    calls = [
        (method, path, call) for path, methods in document(request)["paths"].items() for method, call in methods.items()
    ]
    return render(request, "api.html", calls=calls, address=desk.settings.public_url or str(request.base_url))
