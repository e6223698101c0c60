"""Channels, secrets, tokens and the signing key."""

import time
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from pagewarden.names import Name
from pagewarden.records.delivery import rotate_signing_key, signing_key
from pagewarden.tokens import NewToken, Tokens
from pagewarden_console.api.operating import list_channels, list_secrets
from pagewarden_console.desk import Desk, OperatorDesk, TeamDesk
from pagewarden_console.pages.forms import Form, go_to
from pagewarden_console.rendering import render

router = APIRouter(prefix="/settings")


@router.get("")
async def overview(request: Request, desk: TeamDesk, said: str = "") -> Response:
    return await _page(request, desk, said, None)


@router.post("/channels")
async def set_channel(desk: OperatorDesk, form: Form) -> Response:
    await desk.administration.set_channel(form["name"], form["url"], form["title"], form["body"])
    return go_to(desk, "/settings?said=stored")


@router.post("/channels/{name}/{action}")
async def act_on_channel(desk: OperatorDesk, name: Name, action: Literal["test", "remove"]) -> Response:
    await (desk.administration.test_channel if action == "test" else desk.administration.delete_channel)(name)
    return go_to(desk, f"/settings?said={action}")


@router.post("/secrets")
async def set_secret(desk: OperatorDesk, form: Form) -> Response:
    await desk.administration.set_secret(form["name"], form["value"], form["hosts"].replace(",", " ").split())
    return go_to(desk, "/settings?said=stored")


@router.post("/secrets/{name}/remove")
async def delete_secret(desk: OperatorDesk, name: Name) -> Response:
    await desk.administration.delete_secret(name)
    return go_to(desk, "/settings?said=remove")


@router.post("/tokens")
async def create_token(request: Request, desk: OperatorDesk, form: Form) -> Response:
    token = await Tokens(desk.store).create(None if form["owner"] == "operator" else desk.team, form["name"])
    return await _page(request, desk, "", token)


@router.post("/tokens/{token}/revoke")
async def revoke_token(desk: OperatorDesk, token: Name) -> Response:
    await Tokens(desk.store).revoke(token)
    return go_to(desk, "/settings?said=revoke")


@router.post("/rotate")
async def rotate(desk: OperatorDesk) -> Response:
    await rotate_signing_key(desk.store, desk.team, time.time())
    return go_to(desk, "/settings?said=rotate")


async def _page(request: Request, desk: Desk, said: str, new_token: NewToken | None) -> Response:
    return render(
        request,
        "settings.html",
        channels=await list_channels(desk),
        secrets=await list_secrets(desk),
        tokens=await Tokens(desk.store).all() if desk.is_operator else [],
        key=(await signing_key(desk.store, desk.team)).current,
        new_token=new_token,
        said=said,
    )
