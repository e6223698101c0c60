"""Records each check's result, and then lets out the events that the record holds."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import orjson
import structlog
from pydantic import ValidationError
from pydantic_core import to_json

from pagewarden.contracts.envelope import envelope
from pagewarden.contracts.events import BaseEvent, Checked, Notice
from pagewarden.contracts.messages import Check, Deleted, FetchJob, Finished, Memo, Result, Sighting, Ticket
from pagewarden.contracts.reading import FieldReading
from pagewarden.contracts.summary import Change
from pagewarden.contracts.watch import Watch
from pagewarden.errors import PageError
from pagewarden.platform.bus.publisher import Publisher
from pagewarden.platform.bus.runtime import GAVE_UP
from pagewarden.platform.settings import SystemSettings
from pagewarden.platform.store import Collection, LaterFormatError, Store
from pagewarden.records.known_page import KnownPage
from pagewarden.records.state import Point, WatchState
from pagewarden.records.summaries import change_in_history, summary_of
from pagewarden.records.watch import WatchRecord, state_key, watch_key
from pagewarden_notifier.deciding.accepting import after_accepting
from pagewarden_notifier.deciding.decisions import NeedsConfirmation, checked_event, decide
from pagewarden_notifier.deciding.edits import carried_over
from pagewarden_notifier.deciding.history import edit_between, only_noise, point_of, request_digests
from pagewarden_notifier.deciding.last_change import change_between
from pagewarden_notifier.deciding.listed_items import is_only_for_children
from pagewarden_notifier.delivering.outbox import Outbox
from pagewarden_notifier.metrics import count_check

E = TypeVar("E", bound=BaseEvent)

# An event must fit in one message of the bus, and an alert may hold all that left a list and all that came.
MAX_VALUES_BYTES = 450 * 1024
# The event stream is trimmed to leave a quarter of it free, and an event must fit there.
_SHARE_OF_A_STREAM = 15 / 64
# By kind, the long value that a reading can do without.
_EXTRAS = {"page": "links", "article": "text"}
_RETRY_AFTER = 30.0

log = structlog.get_logger()


class Recorder:
    def __init__(
        self,
        store: Store,
        publisher: Publisher,
        settings: SystemSettings,
        wake: Callable[[], None],
        emit: Callable[[BaseEvent], Awaitable[None]] | None = None,
    ) -> None:
        self._store = store
        self._watches = Collection(store, WatchRecord)
        self._states = Collection(store, WatchState)
        self._known_pages = Collection(store, KnownPage)
        self._history = Collection(store, Point)
        self._outbox = Outbox(store)
        self._publisher = publisher
        self._emit = emit or publisher.emit
        self._settings = settings
        self._wake = wake

    async def handle(self, message: Result | Deleted) -> Finished | FetchJob | None:
        if isinstance(message, Deleted):
            key = state_key(message.team, message.watch, message.incarnation)
            await self._states.delete(key)
            await self._known_pages.delete(key)
            await self._history.delete_prefix(f"{key}/")
            return None
        result = _within_limit(message, min(MAX_VALUES_BYTES, int(self._settings.stream_size * _SHARE_OF_A_STREAM)))
        if result.check.ticket is None:
            await self._answer(result)
            return None
        return await self._record(result, result.check.ticket)

    async def give_up(self, message: Result | Deleted) -> Finished | FetchJob | None:
        """Even a result that cannot be recorded ends its check."""
        if isinstance(message, Deleted):
            return None
        failed = Result.failed(message.check, GAVE_UP, "http")
        ticket = message.check.ticket
        if ticket is None:
            await self._answer(failed)
            return None
        record = None
        with suppress(LaterFormatError, ValidationError):  # that may be why it cannot be recorded
            record = await self._watches.get(watch_key(failed.check.scope.team, ticket.watch))
        return await self._end_unrecorded(failed, ticket, record)

    async def expire_history(self) -> None:
        await self._history.expire(time.time())

    async def _answer(self, result: Result) -> None:
        if result.check.reply and result.sighting:
            await self._publisher.answer(
                result.check.reply, orjson.dumps(envelope(result.check, result.sighting, time.time()))
            )

    async def _record(self, result: Result, ticket: Ticket) -> Finished | FetchJob:
        check = result.check
        # The state first: one that a deletion has just taken away must not pass for a new watch's.
        wanted = [
            (WatchState.collection, state_key(check.scope.team, ticket.watch, ticket.incarnation)),
            (WatchRecord.collection, watch_key(check.scope.team, ticket.watch)),
        ]
        while True:
            state_row, watch_row = await self._store.get_many(wanted)
            seen, entry = await self._states.opened(state_row), await self._watches.opened(watch_row)
            record = entry.document if entry else None
            if record is None or record.watch is None or record.incarnation != ticket.incarnation:
                return await self._end_unrecorded(result, ticket, record)
            state = seen.document if seen else WatchState()
            if ticket.turn < state.turn:
                return _finished(check, ticket)
            if ticket.turn == state.turn:
                break  # a repeat: the first may have died before its events were out
            if check.request not in (record.watch.request, record.watch.request_to_check):
                return await self._end_unrecorded(result, ticket, record)  # the edited watch's own check follows
            stored, state = state, after_accepting(state, ticket)
            before = carried_over(state, record.watch)
            decided = self._decide(record.watch, before, result)
            if isinstance(decided, FetchJob):
                return decided
            change = change_between(record.watch, before, decided)
            state = decided.model_copy(
                update={
                    "turn": ticket.turn,
                    "accepted": state.accepted,
                    "outbox": [_addressed(event, record, ticket) for event in decided.outbox],
                    "asked_with": request_digests(record.watch),
                    "edit": edit_between(stored, before, record.watch, accepted=state.accepted > stored.accepted),
                    "only_noise": [] if change else only_noise(record.watch, before, decided),
                    "summary": summary_of(decided, change or await self._earlier_change(record, before)),
                }
            )
            if await self._states.swap(record.state_key, state, seen):
                count_check(state, unchanged=result.sighting is None)
                break
        await self._let_out(record, record.watch, state)
        memo = state.last and state.last.memo
        recheck_at = time.time() + _RETRY_AFTER if result.retry else state.recheck_at
        return _finished(check, ticket).model_copy(
            update={"next_pool": result.next_pool, "memo": memo, "recheck_at": recheck_at, "summary": state.summary}
        )

    async def _earlier_change(self, record: WatchRecord, before: WatchState) -> Change | None:
        if before.summary:
            return before.summary.change
        return await change_in_history(self._store, record.state_key) if before.known else None

    def _decide(self, watch: Watch, state: WatchState, result: Result) -> WatchState | FetchJob:
        check, now = result.check, time.time()
        sighting = result.sighting or _seen_again(state, result.memo, now)
        if sighting is None:
            return FetchJob.first(check.again("check", None))
        decided = decide(watch, state, check, sighting, now, self._settings.failures_before_notice)
        if isinstance(decided, NeedsConfirmation):
            return FetchJob(
                check=check.again("confirm", sighting), pool="browser" if sighting.method == "browser" else "http"
            )
        return decided

    async def _let_out(self, record: WatchRecord, watch: Watch, state: WatchState) -> None:
        """Every step can be repeated. `checked` is the last event, so whoever sees it has seen the alerts."""
        for event in state.outbox:
            if isinstance(event, Notice) and await self._outbox.add(record.state_key, event, watch):
                self._wake()
        if state.noteworthy:
            point = point_of(state, self._settings.history_retention)
            await self._history.put(f"{record.state_key}/{state.turn:012d}", point)
        for event in state.outbox:
            await self._emit(event)
            if event.type != "checked":
                log.info("event published", type=event.type, id=event.id)

    async def _end_unrecorded(self, result: Result, ticket: Ticket, record: WatchRecord | None) -> Finished | FetchJob:
        if result.sighting is None:  # there are no values to report
            return FetchJob.first(result.check.again("check", None))
        event = checked_event(result.check, result.sighting, time.time())
        await self._emit(_addressed(event, record, ticket) if record else event)
        return _finished(result.check, ticket)


def _addressed(event: E, record: WatchRecord, ticket: Ticket) -> E:
    """The event with its watch's labels, and if it ends the check, with the ids of the requests that it answers."""
    answered = [each for asked, each in record.request_ids.items() if asked <= ticket.asked]
    ids = {"request_id": answered[-1], "request_ids": answered} if answered and isinstance(event, Checked) else {}
    return event.model_copy(update={"labels": record.labels, **ids})


def _finished(check: Check, ticket: Ticket) -> Finished:
    return Finished(team=check.scope.team, ticket=ticket, started=check.started)


def _seen_again(state: WatchState, memo: Memo | None, now: float) -> Sighting | None:
    """The reading of a page that has not changed, if it is still at hand."""
    last = state.last
    return last.model_copy(update={"at": now, "memo": memo or last.memo}) if last and last.memo else None


def _within_limit(result: Result, limit: int) -> Result:
    sighting = result.sighting
    if sighting is None:
        return result
    reading = sighting.reading
    if len(to_json(reading if result.check.request.debug else reading.values)) <= limit:
        return result
    is_listed = is_only_for_children(result)
    if (extra := "items" if is_listed else _EXTRAS.get(reading.entity or "")) and reading.values.get(extra):
        lighter = reading.model_copy(update={"fields": reading.fields | {extra: FieldReading(outcome="unverified")}})
        # Addresses that are not kept must be read again at the next check, even from the same page.
        sighting = sighting.model_copy(update={"reading": lighter, "memo": None if is_listed else sighting.memo})
        return _within_limit(result.model_copy(update={"sighting": sighting}), limit)
    error = PageError("too_large", f"the page's values come to more than {limit // 1024} KiB")
    return Result.failed(result.check, error, sighting.method)
