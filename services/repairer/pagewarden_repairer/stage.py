"""The repairer's step in a check."""

from pagewarden.messages import RepairJob
from pagewarden.page import Page
from pagewarden.paging import joined
from pagewarden.routing import Routed, Router
from pagewarden.store import Store
from pagewarden_repairer.workshop import Workshop


class RepairStage:
    def __init__(self, store: Store, router: Router) -> None:
        self._workshop = Workshop(store)
        self._router = router

    async def handle(self, job: RepairJob) -> Routed:
        pages = [Page(snapshot) for snapshot in job.snapshots]
        readings = [await self._workshop.repair(job.check, pages[0])]
        for page in [] if readings[0].error else pages[1:]:
            readings.append(await self._workshop.repair(job.check, page))
        return await self._router.route(job, pages[0], joined(readings))
