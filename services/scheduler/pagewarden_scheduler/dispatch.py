"""Sends due watches to be checked, and ends their leases. Any number of schedulers can do so at once."""

import asyncio
import collections
import time
from collections.abc import Callable, Mapping

import structlog
from prometheus_client import Counter, Histogram

from pagewarden.contracts.messages import Deleted, Finished, Result
from pagewarden.errors import NoRoomError, PageError
from pagewarden.platform import traces
from pagewarden.platform.bus.publisher import Publisher
from pagewarden.platform.logs import name_check
from pagewarden.platform.settings import SystemSettings
from pagewarden.platform.store import Collection, Entry, LaterFormatError, Store
from pagewarden.platform.store.fair_due import FairDue
from pagewarden.platform.store.last_written import LastWritten
from pagewarden.records.recipe_repository import RecipeRepository
from pagewarden.records.watch import WatchRecord, state_key, watch_key
from pagewarden_scheduler.lead import Lead
from pagewarden_scheduler.reconciler import remind
from pagewarden_scheduler.transitions import after_finish, check_id, next_job

_BATCH = 100
_PAUSE_WITHOUT_ROOM = 0.05
# Seconds. What is due for longer shows that the leading scheduler is behind or gone, and any other sends it.
_LEFT_TO_THE_LEAD = 2.0
# Downtime of the whole system costs one lease. More mean that a service is missing, and the watch must not look well.
_MOST_LAPSES = 2
_ABANDONED = PageError("timeout", "no service finished this check; one is down, or its queue is far behind")

LATENESS = Histogram(
    "pagewarden_lateness_seconds",
    "From when a check was due to when its result was recorded",
    buckets=(0.25, 1, 5, 15, 60, 300, 900, 3600),
)
DISPATCHED = Counter("pagewarden_dispatched", "Checks sent, for the first time or after their lease ran out", ["cause"])

log = structlog.get_logger()


class Dispatcher:
    run_soon: Callable[[], None]

    def __init__(self, store: Store, publisher: Publisher, settings: SystemSettings) -> None:
        self._store = store
        self._watches = Collection(store, WatchRecord)
        self._due = FairDue(self._watches, _BATCH)
        self._leased = LastWritten[WatchRecord]()
        self._recipes = RecipeRepository(store)
        self._publisher = publisher
        self._settings = settings
        self._lead = Lead(store)
        self._is_woken = False

    def wake(self) -> None:
        """A check has been asked for here, so it leaves from here at once."""
        self._is_woken = True
        self.run_soon()

    async def dispatch_due(self) -> bool:
        """True if more may be due."""
        is_woken, self._is_woken = self._is_woken, False
        is_first = await self._lead.is_ours() or is_woken
        due = await self._due.take(time.time() - (0 if is_first else _LEFT_TO_THE_LEAD))
        records = [entry.document for entry in due]
        recipes = await self._recipes_in_use(records)
        urls = collections.Counter(each.watch.url for each in records if each.watch)
        now = time.time()  # the same for all, so that any one's fetch may serve the others
        sending = (self._dispatch(entry, now, recipes, urls) for entry in due)
        outcomes = await asyncio.gather(*sending, return_exceptions=True)
        for outcome in outcomes:
            if outcome and not isinstance(outcome, NoRoomError):  # a check that finds no room stays due
                raise outcome
        if any(outcomes):
            await asyncio.sleep(_PAUSE_WITHOUT_ROOM)  # or each request would have the same batch tried again
        return len(due) >= _BATCH and not all(outcomes)

    async def _recipes_in_use(self, records: list[WatchRecord]) -> set[str]:
        """A recipe that cannot be opened must not hold up the batch. Its pages go on to the extractor instead."""
        try:
            return await self._recipes.current(each.memo.recipe for each in records if each.memo and each.memo.recipe)
        except (LaterFormatError, ValueError):
            return set()

    async def _dispatch(
        self, entry: Entry[WatchRecord], now: float, recipes: set[str], urls: Mapping[str, int]
    ) -> None:
        """`recipes` are the versions in use, and `urls` says how many watches of each address are due."""
        record, watch = entry.document, entry.document.watch
        if watch is None:
            # Said again, in case a check in flight at the deletion wrote its state afterwards.
            await self._publisher.send(Deleted(team=record.team, watch=record.id, incarnation=record.incarnation))
            await self._watches.delete(entry.key, entry)
            return
        if record.memo and record.memo.recipe and record.memo.recipe not in recipes:
            record = record.model_copy(update={"memo": None})
        job = next_job(record, watch, now, self._settings.lease, is_shared=urls[watch.url] > 1)
        assert job.check.ticket
        # The job goes first: a crash or a lost race in between sends the same check again, which the bus drops.
        lapses = record.lapses + (record.lease_until is not None)
        message = job if lapses < _MOST_LAPSES else Result.failed(job.check, _ABANDONED, job.pool)
        leased = record.model_copy(update={"lease_until": job.check.ticket.lease_until, "lapses": lapses})
        name_check(job.check)
        with traces.span("scheduler", record.traceparent, job.check.id):
            await self._publisher.send(message, is_new_work=True)
            traces.note(outcome="done")
            if written := await self._watches.swap(entry.key, leased, entry):
                self._leased.keep(written)
                DISPATCHED.labels("lease_expired" if record.lease_until else "due").inc()
                log.info("handled", service="scheduler", next=job.queue)

    async def finish(self, finished: Finished) -> None:
        key = state_key(finished.team, finished.ticket.watch, finished.ticket.incarnation)
        structlog.contextvars.bind_contextvars(check=check_id(key, finished.ticket.turn))
        now, watch = time.time(), watch_key(finished.team, finished.ticket.watch)
        record = await self._watches.update(
            watch,
            lambda old: old and after_finish(old, finished, now, self._settings.min_interval),
            guess=self._leased.take(watch),
        )
        if record and finished.listing and finished.listing != record.reconciled:
            await remind(self._store, record.team, record.id)
        if (
            record
            and record.parent
            and (own := record.membership)
            and own.gone == self._settings.failures_before_notice
        ):
            await remind(self._store, record.team, record.parent)
        LATENESS.observe(max(0, now - finished.ticket.due))
        if record and record.asked > record.served:
            self.wake()
