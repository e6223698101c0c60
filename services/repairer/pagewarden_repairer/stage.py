"""The repairer's step in a check."""

from pagewarden.messages import RepairJob
from pagewarden.page import Page
from pagewarden.paging import joined
from pagewarden.reading import read_page
from pagewarden.routing import Routed, Router
from pagewarden.store import Store


class RepairStage:
    def __init__(self, store: Store, router: Router) -> None:
        self._router = router

    async def handle(self, job: RepairJob) -> Routed:
        pages = [Page(snapshot) for snapshot in job.snapshots]
        reading = joined([read_page(page, job.check.request) for page in pages])
        return await self._router.route(job, pages[0], reading)
