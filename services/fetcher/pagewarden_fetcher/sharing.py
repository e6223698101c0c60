"""One fetch for the checks of one address that are waiting together. No check gets a page from before it was due."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pagewarden.contracts.messages import FetchJob
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.digests import digest
from pagewarden.errors import NotYetError, PageError
from pagewarden_fetcher import metrics

_KEPT_FOR = 30.0
_READING_ERROR = 0.001  # the two clocks are not read at one instant
_MOST_BYTES = 16 * 2**20
_MOST_KEPT = 1000
_SHORTEST_WAIT, _LONGEST_WAIT = 0.1, 1.0


@dataclass(frozen=True, slots=True)
class _Moment:
    wall: float = field(default_factory=lambda: time.time())
    monotonic: float = field(default_factory=time.monotonic)

    def before(self, now: "_Moment") -> float:
        """Seconds, by the clock that says more: one may be set back, and the other stops while a laptop sleeps."""
        return max(now.wall - self.wall, now.monotonic - self.monotonic)

    def is_since(self, since: float, now: "_Moment") -> bool:
        return min(self.wall, now.wall - self.before(now) + _READING_ERROR) >= since


@dataclass(frozen=True, slots=True)
class _Fetched:
    began: _Moment
    ended: _Moment
    pages: list[Snapshot]
    error: PageError | None = None

    @property
    def size(self) -> int:
        return sum(len(page.body) + len(page.framed) for page in self.pages)


def share_key(job: FetchJob) -> str | None:
    """Equal for jobs that ask for the same page. A second look shares only with other second looks."""
    check, request = job.check, job.check.request
    if request.is_personalised or (check.hops and not (check.reason == "confirm" and check.earlier)):
        return None
    return digest(job.pool, request.url, str(request.max_pages), check.reason)


def fresh_since(job: FetchJob) -> float:
    """The earliest start of a fetch that may serve the job."""
    return job.check.earlier.at if job.check.earlier else job.fresh_since or job.check.started


class SharedFetches:
    def __init__(self) -> None:
        self._under_way: dict[str, _Moment] = {}
        self._kept: dict[str, _Fetched] = {}
        self._size = 0

    async def fetch(self, key: str, since: float, load: Callable[[], Awaitable[list[Snapshot]]]) -> list[Snapshot]:
        """What a fetch that began after `since` brought. While one is under way, the job frees its worker."""
        now, kept = _Moment(), self._kept.get(key)
        if kept and kept.began.is_since(since, now) and kept.ended.before(now) < _KEPT_FOR:
            metrics.SHARED_FETCHES.inc()
            if kept.error:
                raise kept.error.with_traceback(None)
            return kept.pages
        if (began := self._under_way.get(key)) and began.is_since(since, now):
            raise NotYetError(min(max(_SHORTEST_WAIT, began.before(now)), _LONGEST_WAIT), "its page is being fetched")
        self._under_way[key] = now
        try:
            pages = await load()
        except PageError as error:
            if error.failure.code != "host_busy":  # another job may have more time
                bare = PageError(error.failure.code, str(error), vendor=error.vendor)
                self._keep(key, _Fetched(now, _Moment(), [], bare))
            raise
        finally:
            if self._under_way.get(key) == now:
                del self._under_way[key]
        self._keep(key, _Fetched(now, _Moment(), pages))
        return pages

    def _keep(self, key: str, fetched: _Fetched) -> None:
        self._drop(key)
        self._kept[key] = fetched
        self._size += fetched.size
        while self._size > _MOST_BYTES or len(self._kept) > _MOST_KEPT:
            self._drop(next(iter(self._kept)))

    def _drop(self, key: str) -> None:
        if dropped := self._kept.pop(key, None):
            self._size -= dropped.size
