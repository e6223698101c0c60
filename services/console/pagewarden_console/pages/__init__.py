"""The pages. Each form works without scripts, except pointing at an element."""

from fastapi import APIRouter

from pagewarden_console.pages import editing, entering, settings, sites, teaching, transfer, trying, watches

router = APIRouter(include_in_schema=False)
router.include_router(entering.router)
for part in (trying, watches, editing, teaching, sites, transfer, settings):
    router.include_router(part.router, prefix="/t/{team}")
