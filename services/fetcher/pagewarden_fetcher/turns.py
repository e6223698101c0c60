"""One request at a time to a host, with its delay between them, across every process that shares the store."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NoReturn

import structlog

from pagewarden.contracts.durations import format_duration
from pagewarden.errors import NotYetError, PageError, UnavailableError
from pagewarden.platform.store import Collection, Entry, Store
from pagewarden.platform.store.last_written import LastWritten
from pagewarden_fetcher import metrics
from pagewarden_fetcher.hosts import CLAIM, LEASE, Booking, Host

log = structlog.get_logger()

RENEW_EVERY = LEASE / 4
_ALMOST_NOW = 0.25  # a host that opens within this many seconds is waited for, and the job keeps its worker
_QUEUE_SECONDS = 1.0  # the most work that queues inside one process for one host, which bounds the workers it holds
_PATIENCE = 2.0  # after this long in that queue, a job takes a number after all
_RUN_SECONDS = 0.2  # with no delay, a process serves its own queue for this long without telling the store
_FIRST_POLL, _SLOWEST_POLL = 0.005, 0.1
_BOOKING_GRACE = 600.0  # a job may come back late from the bus


@dataclass(frozen=True, slots=True)
class Job:
    ticket: str  # the same each time that the job comes back
    deadline: float


@dataclass(slots=True)
class _Queue:
    """The jobs of this process that hold, or briefly wait for, one host."""

    name: str
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    size: int = 0
    seen: Entry[Host] | None = None
    turns: int = 0  # served since this process took the host; 0 when it does not hold it
    later_bookings: int = 0  # those of them, after the first, that came from the line
    answered: bool = False

    @property
    def host(self) -> Host:
        return self.seen.document if self.seen else Host()

    @property
    def held_for(self) -> float:
        """A clock that has gone back counts as time passed, so that the store is soon read again."""
        return abs(time.time() - self.host.held_since)


@dataclass(slots=True)
class Turn:
    """The holder notes here what the host's next visitor must respect."""

    queue: _Queue
    delay: float
    answered: bool = False
    objection: str | None = None
    retry_after: float | None = None


class HostTurns:
    def __init__(self, store: Store) -> None:
        self._hosts = Collection(store, Host)
        self._bookings = Collection(store, Booking)
        self._process = secrets.token_hex(8)
        self._queues: dict[str, _Queue] = {}
        self._left = LastWritten[Host]()
        self._is_alone = True  # the last host to which this process came back was as it had left it

    async def take(self, name: str, delay: float, job: Job, *, patience: float | None = None) -> Turn:
        """Give the turn, or raise NotYetError or PageError("host_busy").

        A job that is already under way gives a `patience`: it passes the line and waits here for up to that long.
        """
        queue = self._queues.setdefault(name, _Queue(name))
        queue.size += 1
        try:
            await self._enter(queue, delay, job, patience)
        except BaseException:
            await self._leave(queue)
            raise
        return Turn(queue, delay)

    async def give_back(self, turn: Turn) -> None:
        queue = turn.queue
        queue.answered |= turn.answered
        in_a_run = queue.size > 1 and queue.held_for < _RUN_SECONDS
        try:
            if turn.delay or turn.objection or not in_a_run:
                await self._release(turn)
        finally:
            queue.lock.release()
            await self._leave(queue)

    async def renew(self) -> None:
        """Show that the holders in this process are alive. Call it every RENEW_EVERY seconds."""

        def renewed(host: Host) -> Host:
            return host.renewed(time.time()) if host.holder == self._process else host

        for queue in list(self._queues.values()):
            if queue.turns and queue.held_for > RENEW_EVERY:
                await self._change(queue, renewed)

    async def expire(self) -> None:
        await self._hosts.expire(time.time())
        await self._bookings.expire(time.time())

    async def _enter(self, queue: _Queue, delay: float, job: Job, patience: float | None) -> None:
        ahead = queue.size - 1
        left = self._left.take(queue.name)
        if left and self._is_alone and not ahead and await self._take_as_left(queue, left, delay):
            return
        if not queue.turns:
            queue.seen = await self._hosts.entry(queue.name)
        if left and queue.seen:
            self._is_alone = queue.seen.stamp == left.stamp
        key = f"{queue.name}/{job.ticket}"
        booking = await self._bookings.get(key) if queue.host.bookings_expire > time.time() else None
        may_wait = patience is not None or _is_almost_due(queue.host, booking, ahead, delay)
        if not (may_wait and await self._wait(queue, delay, patience or _PATIENCE, booked=bool(booking))):
            await self._send_away(queue, key, delay, job, booking)
        if booking:
            try:
                await self._bookings.delete(key)
            except BaseException:
                queue.lock.release()
                raise

    async def _take_as_left(self, queue: _Queue, left: Entry[Host], delay: float) -> bool:
        """Takes a free host without reading it first. That fails if another process has been there since."""
        host, now = left.document, time.time()
        if host.is_held(now) or now < max(host.free_at, host.claimed_until, host.bookings_expire):
            return False
        await queue.lock.acquire()
        try:
            if taken := await self._hosts.swap(queue.name, host.taken(self._process, now, delay, booked=False), left):
                queue.seen, queue.turns = taken, 1
        finally:
            if not queue.turns:
                queue.lock.release()
        return taken is not None

    async def _wait(self, queue: _Queue, delay: float, seconds: float, *, booked: bool) -> bool:
        """Whether the job got the turn, and with it the queue's lock."""
        until = time.time() + seconds
        try:
            async with asyncio.timeout(seconds):
                await queue.lock.acquire()
        except TimeoutError:
            return False
        won = False
        try:
            queue.later_bookings += bool(queue.turns and booked)
            won = bool(queue.turns) or await self._contend(queue, delay, until, booked=booked)
            queue.turns += won
        finally:
            if not won:
                queue.lock.release()
        return won

    async def _contend(self, queue: _Queue, delay: float, until: float, *, booked: bool) -> bool:
        """Win the host from other processes. A waiter claims the next turn, so that a busy holder cannot keep it."""
        poll = _FIRST_POLL
        while True:
            host, now = queue.host, time.time()
            if max(now, host.free_at) > until:
                return False
            ours_next = not host.is_claimed_by_another(self._process, now)
            if ours_next and not host.is_held(now) and now >= host.free_at:
                if await self._swap(queue, host.taken(self._process, now, delay, booked=booked)):
                    return True
            else:
                if ours_next and host.claimed_until < now + CLAIM / 2:
                    await self._swap(queue, host.claimed(self._process, now))
                await asyncio.sleep(min(host.free_at - now, _SLOWEST_POLL) if host.free_at > now else poll)
                poll = min(poll * 1.5, _SLOWEST_POLL)
            queue.seen = await self._hosts.entry(queue.name)

    async def _send_away(self, queue: _Queue, key: str, delay: float, job: Job, booking: Booking | None) -> NoReturn:
        expires = job.deadline + _BOOKING_GRACE
        while True:
            host, now = queue.host, time.time()
            changed, number = _placed(host, booking, now, delay, expires)
            wait = max(changed.turn_at(number, now, delay) - now, _ALMOST_NOW)
            if too_late := now + wait > job.deadline:
                changed = host.abandoned() if booking else host
            if changed is host or await self._swap(queue, changed):
                break
            queue.seen = await self._hosts.entry(queue.name)
        cause = host.cause_of_wait(now, delay)
        if too_late:
            if booking:
                await self._bookings.delete(key)
            raise busy(queue.name, delay, f"its next free turn is {wait:.0f}s away: {cause}")
        if changed is not host:
            await self._bookings.put(key, Booking(number=number, expires=expires))
        metrics.HOST_WAITS.inc()
        raise NotYetError(wait, f"waiting for {queue.name}: {cause}")

    async def _release(self, turn: Turn) -> None:
        queue = turn.queue
        turns, later_bookings, answered = queue.turns, queue.later_bookings, queue.answered
        queue.turns, queue.later_bookings, queue.answered = 0, 0, False

        def released(host: Host) -> Host:
            now = time.time()
            if host.holder == self._process:
                host = host.released(now, turn.delay, turns, later_bookings)
            if turn.objection:
                return host.backed_off(now, turn.objection, turn.retry_after)
            return host.forgiven() if answered else host

        # The page is in hand, and the lease frees the host by itself.
        with suppress(UnavailableError):
            await self._change(queue, released)
        if turn.objection:
            metrics.HOST_BACKOFFS.inc()
            seconds = round(queue.host.free_at - time.time())
            log.warning("host_backed_off", host=queue.name, cause=turn.objection, seconds=seconds)

    async def _leave(self, queue: _Queue) -> None:
        try:
            if queue.size == 1 and queue.turns:  # the host was kept for a job that has gone
                async with queue.lock:
                    await self._release(Turn(queue, 0))
        finally:
            queue.size -= 1
            if not queue.size:
                del self._queues[queue.name]
                if queue.seen:
                    self._left.keep(queue.seen)

    async def _swap(self, queue: _Queue, host: Host) -> bool:
        written = await self._hosts.swap(queue.name, host, queue.seen)
        queue.seen = written or queue.seen
        return written is not None

    async def _change(self, queue: _Queue, change: Callable[[Host], Host]) -> None:
        while not await self._swap(queue, change(queue.host)):
            queue.seen = await self._hosts.entry(queue.name)


def _is_almost_due(host: Host, booking: Booking | None, ahead: int, delay: float) -> bool:
    """Whether a job, with `ahead` others before it in this process, should keep its worker and wait."""
    now = time.time()
    if not ahead and host.is_unused(now):
        return True
    if max(ahead - 1, 0) * host.cautious_pace(now, delay) > _QUEUE_SECONDS:
        return False
    if booking and booking.number < host.front(now, delay) + 1:  # it is next and has waited already, so it gets longer
        return host.opens_at(now, delay) <= now + _QUEUE_SECONDS
    return host.turn_at(booking.number if booking else host.issued, now, delay) <= now + _ALMOST_NOW


def _placed(host: Host, booking: Booking | None, now: float, delay: float, expires: float) -> tuple[Host, float]:
    """The host with the job in its line, and the job's number."""
    if booking is None:
        return host.booked(expires)
    if booking.number <= host.front(now, delay) - 1:
        return host.reinstated(now, delay)
    return host, booking.number


def busy(name: str, delay: float, cause: str) -> PageError:
    metrics.HOST_BUSY.inc()
    log.warning("host_busy", host=name, delay=delay, cause=cause)
    gap = format_duration(timedelta(seconds=delay))
    return PageError("host_busy", f"{name} takes one request at a time, {gap} apart, and {cause}")
