"""Each site's recipes, and their versions."""

from urllib.parse import quote

from fastapi import APIRouter, Request
from starlette.responses import Response

from pagewarden_console.desk import TeamDesk
from pagewarden_console.pages.forms import go_to
from pagewarden_console.rendering import render
from pagewarden_console.sites import Sites

router = APIRouter(prefix="/sites")

_PAGE = 50


@router.get("")
async def listing(request: Request, desk: TeamDesk, q: str = "", after: str | None = None) -> Response:
    return render(request, "sites.html", page=await Sites(desk).page(q, after, _PAGE), q=q, after=after)


@router.get("/{recipe}")
async def one(request: Request, desk: TeamDesk, recipe: str, said: str = "") -> Response:
    return render(request, "recipe.html", recipe=await Sites(desk).get(recipe), said=said)


@router.post("/{recipe}/{version}")
async def roll_back(desk: TeamDesk, recipe: str, version: int) -> Response:
    await Sites(desk).roll_back(recipe, version)
    return go_to(desk, f"/sites/{quote(recipe)}?said=rollback")
