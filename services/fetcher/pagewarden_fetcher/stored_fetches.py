"""One fetch over all replicas, for watches of one address that fell due together. The page passes through the store."""

import base64
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import ClassVar, Self

from pydantic import Field, RootModel, TypeAdapter

from pagewarden.contracts.document import Document
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.contracts.wire import pack, unpack
from pagewarden.errors import NotYetError, UnavailableError
from pagewarden.platform.store import Collection, Store
from pagewarden_fetcher import metrics

# Both how long a page is of use, and how long others wait for a replica that may have died.
_KEPT_FOR = 30.0
_PAUSE = 0.25
_LARGEST = 8 * 2**20  # compressed; MongoDB's documents hold 16 MiB
_PAGES = TypeAdapter(list[Snapshot])


class StoredFetch(Document, frozen=True):
    """Keyed by `share_key`, so it is never of a page that may be personal."""

    collection: ClassVar[str] = "shared_fetches"

    since: float = Field(description="The fetch began at this time or later")
    expires: float
    packed: str = Field("", repr=False, description="The pages as on the bus, in Base64. Empty while it is under way")

    def due_at(self) -> float:
        return self.expires

    def rewound(self, seconds: float, now: float) -> Self:
        return self.model_copy(update={"expires": now})


class StoredFetches:
    def __init__(self, store: Store) -> None:
        self._fetches = Collection(store, StoredFetch)

    async def fetch(self, key: str, since: float, load: Callable[[], Awaitable[list[Snapshot]]]) -> list[Snapshot]:
        """What a fetch that began after `since` brought. While one is under way, the job frees its worker."""
        seen, now = await self._fetches.entry(key), time.time()
        other = seen.document if seen and seen.document.since >= since and now < seen.document.expires else None
        if other and other.packed:
            metrics.SHARED_FETCHES.inc()
            return unpack(base64.b64decode(other.packed), _PAGES)
        begun = StoredFetch(since=since, expires=now + _KEPT_FOR)
        if other or not (claim := await self._fetches.swap(key, begun, seen)):
            raise NotYetError(_PAUSE, "its page is being fetched")
        packed = b""
        try:
            packed = pack(RootModel[list[Snapshot]](pages := await load()))
        finally:
            with suppress(UnavailableError):  # the claim runs out by itself
                if 0 < len(packed) <= _LARGEST:
                    done = {"expires": time.time() + _KEPT_FOR, "packed": base64.b64encode(packed).decode()}
                    await self._fetches.swap(key, begun.model_copy(update=done), claim)
                else:
                    await self._fetches.delete(key, claim)
        return pages

    async def expire(self) -> None:
        await self._fetches.expire(time.time())
