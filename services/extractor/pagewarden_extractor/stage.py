"""The extractor's step in a check: it runs the site's recipe, verifies every value, and never changes the recipe."""

from prometheus_client import Counter

from pagewarden.checking.extraction_service import ExtractionService, Stored, open_pages
from pagewarden.checking.paging import joined
from pagewarden.checking.routing import Routed, Router
from pagewarden.contracts.messages import Check, ExtractJob, RepairJob
from pagewarden.contracts.reading import Reading
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.recipes.memory import new_examples
from pagewarden.platform.store import Store

READINGS = Counter("pagewarden_readings", "Pages that the extractor took, by what read them", ["by"])


class ExtractStage:
    def __init__(self, store: Store, router: Router) -> None:
        self._service = ExtractionService(store)
        self._router = router

    async def handle(self, job: ExtractJob) -> Routed | RepairJob:
        pages, readings = await open_pages(job), []
        for page in pages:
            if (reading := await self._verified(job, page)) is None:
                READINGS.labels("repair").inc()
                return RepairJob(check=job.check, snapshots=job.snapshots, at=job.at, body_digest=job.body_digest)
            readings.append(reading)
        return await self._router.route(job, pages[0], joined(readings))

    async def _verified(self, job: ExtractJob, page: Page) -> Reading | None:
        """None if the page must go to the repairer."""
        check = job.check
        stored = await self._service.load(check, page)
        if stored.entry is None or new_examples(stored.recipe, check.request):
            return None
        cache = stored.record and stored.record.cache
        if cache and cache.digest != job.differs_from and (reading := await self._service.cached(check, page, stored)):
            READINGS.labels("cache").inc()
        elif reading := await self._extracted(check, page, stored):
            READINGS.labels("extraction").inc()
        return reading

    async def _extracted(self, check: Check, page: Page, stored: Stored) -> Reading | None:
        result = await self._service.extract(check, page, stored)
        extraction, revision = result.extraction, result.revision
        if revision is None:
            return extraction.reading
        # The repairer gets a missing value once. After that it is looked for here, whenever the page changes.
        before = extraction.previous.fields if extraction.previous else {}
        is_newly_missed = any(name not in before or before[name].has_value for name in extraction.missed)
        if revision.base is None or revision.changes or is_newly_missed:
            return None
        return await self._service.save(check, stored, extraction, stored.recipe, revision.base)
