"""The extractor's step in a check: it runs the site's recipe, verifies every value, and never changes the recipe."""

from pagewarden.messages import Check, ExtractJob, RepairJob
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.paging import joined
from pagewarden.recipes.hearing import untaught
from pagewarden.recipes.memory import Memory
from pagewarden.routing import Routed, Router
from pagewarden.store import Store


class ExtractStage:
    def __init__(self, store: Store, router: Router) -> None:
        self._memory = Memory(store)
        self._router = router

    async def handle(self, job: ExtractJob) -> Routed | RepairJob:
        pages, readings = [Page(snapshot) for snapshot in job.snapshots], []
        for page in pages:
            if (reading := await self._verified(job.check, page)) is None:
                return RepairJob(check=job.check, snapshots=job.snapshots, at=job.at, body_digest=job.body_digest)
            readings.append(reading)
        return await self._router.route(job, pages[0], joined(readings))

    async def _verified(self, check: Check, page: Page) -> Reading | None:
        recalled = await self._memory.recall(check, page)
        recipe, note = recalled.recipe, recalled.note
        if recalled.seen is None or untaught(recipe, check.request):
            return None
        confirmed = await self._memory.confirm(check, page, recalled)
        if isinstance(confirmed, Reading):
            return confirmed
        if confirmed == "redesigned":  # a hearing here would only be repeated there
            return None
        sitting = await self._memory.hear(check, page, recalled)
        if (revision := sitting.revision) is None:
            return sitting.reading
        # The repairer hears of a missing value once. After that it is looked for here, whenever the page changes.
        given_up = {name for name, heard in note.fields.items() if not heard.value} if note else set()
        if revision.base is None or revision.changes or not given_up.issuperset(sitting.hearing.unsettled):
            return None
        return await self._memory.conclude(sitting, recipe, revision.base)
