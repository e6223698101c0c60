"""One fetch for the checks of one address that are waiting together. No check gets a page from before it began."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pagewarden.errors import NotYetError, PageError
from pagewarden.messages import FetchJob, digest
from pagewarden.snapshot import Snapshot
from pagewarden_fetcher import metrics

_KEPT_FOR = 30.0
_MOST_BYTES = 16 * 2**20
_MOST_KEPT = 1000
_SHORTEST_WAIT, _LONGEST_WAIT = 0.1, 1.0


@dataclass(frozen=True, slots=True)
class _Fetched:
    began: float
    ended: float
    pages: list[Snapshot]
    error: PageError | None = None

    @property
    def size(self) -> int:
        return sum(len(page.body) for page in self.pages)


def share_key(job: FetchJob) -> str | None:
    """Equal for jobs that would send the same requests. A second look must be a request of its own."""
    request, validators = job.check.request, job.memo and job.memo.validators
    if job.check.hops or request.is_personalised:
        return None
    return digest(job.pool, request.url, str(request.max_pages), repr(validators))


class SharedFetches:
    def __init__(self) -> None:
        self._under_way: dict[str, float] = {}
        self._kept: dict[str, _Fetched] = {}
        self._size = 0

    async def fetch(self, key: str, since: float, load: Callable[[], Awaitable[list[Snapshot]]]) -> list[Snapshot]:
        """What a fetch that began after `since` brought. While one is under way, the job frees its worker."""
        now, kept = time.time(), self._kept.get(key)
        if kept and kept.began >= since and now - kept.ended < _KEPT_FOR:
            metrics.SHARED_FETCHES.inc()
            if kept.error:
                raise kept.error.with_traceback(None)
            return kept.pages
        if (began := self._under_way.get(key, 0)) >= since:
            raise NotYetError(min(max(_SHORTEST_WAIT, now - began), _LONGEST_WAIT), "its page is being fetched")
        self._under_way[key] = now
        try:
            pages = await load()
        except PageError as error:
            if error.failure.code != "host_busy":  # another job may have more time
                bare = PageError(error.failure.code, str(error), vendor=error.vendor)
                self._keep(key, _Fetched(now, time.time(), [], bare))
            raise
        finally:
            if self._under_way.get(key) == now:
                del self._under_way[key]
        self._keep(key, _Fetched(now, time.time(), pages))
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
