"""A typed view of one collection."""

import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import structlog
from pydantic_core import to_json

from pagewarden.contracts.audit import Audited, Change
from pagewarden.contracts.document import Document
from pagewarden.errors import PagewardenError
from pagewarden.platform.clock import is_ahead
from pagewarden.platform.store.clock_marks import Marker, Sweep
from pagewarden.platform.store.facets import Faceted, Find, Place
from pagewarden.platform.store.interface import Row, Scan, Store
from pagewarden.platform.store.journal import Journal, is_deletion, mark_in, new_mark, with_mark
from pagewarden.platform.store.key_check import claim_key

_PAGE = 500
# The body of a document that can be rewound begins with the time of its write.
_WRITTEN_AT = re.compile(r'\{"written_at":(\d+\.\d+),')

log = structlog.get_logger()


D = TypeVar("D", bound=Document)


class LaterFormatError(PagewardenError):
    """A later release wrote the document. During an upgrade, one of its replicas can do the work."""


@dataclass(frozen=True, slots=True)
class Entry(Generic[D]):
    key: str
    stamp: int
    document: D
    seen_at: float
    mark: str | None = None  # of its last audited change


class Collection(Generic[D]):
    """Readers get a document that was written in the future as `Document.rewound` gives it.

    That is stored when it is read by its key, or, in a polled collection, by a sweep that `due` carries out.
    A sealed document is sealed and opened here, with the store's keys. Without the right one: MissingKeyError.
    Each change to an `Audited` document gets its entry in the audit trail here, in the name of the current actor.
    """

    def __init__(self, store: Store, shape: type[D]) -> None:
        self._store = store
        self._shape = shape
        self._name = shape.collection
        self._can_rewind = shape.rewound is not Document.rewound
        self._is_audited = issubclass(shape, Audited)
        self._journal = Journal(store)
        self._marker = Marker(store, self._name) if shape.is_polled else None
        self._sweep = Sweep(store, self._name, self._rewind) if shape.is_polled else None

    async def entry(self, key: str) -> Entry[D] | None:
        return await self.opened(await self._store.get(self._name, key))

    async def opened(self, row: Row | None) -> Entry[D] | None:
        """The entry in a row of this collection, such as one from the store's `get_many`."""
        if row and not self._shape.is_polled and await self._rewind(row):
            log.warning("a document was written in the future; its times are moved back", collection=self._name)
            row = await self._store.get(self._name, row.key)
        return self._entry(row) if row else None

    async def get(self, key: str) -> D | None:
        entry = await self.entry(key)
        return entry.document if entry else None

    async def put(self, key: str, document: D) -> None:
        if self._is_audited:
            await self.update(key, lambda _: document)
        else:
            await self._store.put(self._name, await self._row(key, document, time.time()))

    async def swap(self, key: str, document: D, seen: Entry[D] | None) -> Entry[D] | None:
        """Write unless someone else has since `seen` was read. Gives the new entry, or None on a lost race."""
        return await self._swap(key, document, seen, time.time())

    async def _swap(
        self, key: str, document: D, seen: Entry[D] | None, began: float, *, deletes: bool = False
    ) -> Entry[D] | None:
        """If the clock has gone back, the document may be built on what it said when `seen` was read, or at `began`."""
        now = time.time()
        if seen and is_ahead(seen.seen_at, now):
            return None
        expected, mark = (seen.stamp, seen.mark) if seen else (None, None)
        change = self._change(key, seen, None if deletes else document)
        if mark and (change or is_deletion(mark)):
            await self._journal.settle(mark)
        if change:
            row = await self._row(key, document, max(began, now), mark := new_mark(deletes=deletes))
            won = await self._journal.swap(self._name, row, expected, mark, change)
        else:
            row = await self._row(key, document, max(began, now), mark)
            won = await self._store.swap(self._name, row, expected)
        return Entry(key, row.stamp, document, now, mark) if won else None

    def _change(self, key: str, seen: Entry[D] | None, new: D | None) -> Change | None:
        shape: Any = self._shape
        return shape.change(key, seen and seen.document, new) if self._is_audited else None

    async def update(self, key: str, change: Callable[[D | None], D | None], guess: Entry[D] | None = None) -> D | None:
        """Apply the pure `change`, again after each lost race, and give what is stored. None means: leave it.

        `guess` is an entry that is likely to be stored still. If it is, that spares a read.
        """
        began = time.time()
        while True:
            seen = guess or await self.entry(key)
            old = seen.document if seen else None
            new = change(old)
            if new is not None and new is not old:
                if await self._swap(key, new, seen, began):
                    return new
            elif not guess:
                return old
            guess = None

    async def delete(self, key: str, seen: Entry[D] | None = None) -> bool:
        if self._is_audited and seen is None:
            while seen := await self.entry(key):
                if await self.delete(key, seen):
                    return True
            return False
        if seen and self._change(key, seen, None):
            return await self._swap(key, seen.document, seen, time.time(), deletes=True) is not None
        if seen and seen.mark:
            await self._journal.settle(seen.mark)
        return await self._store.delete(self._name, key, seen.stamp if seen else None)

    async def delete_prefix(self, prefix: str) -> int:
        if self._is_audited:
            return sum([await self.delete(entry.key) async for entry in self.each(prefix)])
        return await self._store.delete_prefix(self._name, prefix)

    async def page(
        self,
        prefix: str = "",
        *,
        after: str | None = None,
        limit: int = _PAGE,
        reverse: bool = False,
        containing: str = "",
    ) -> list[Entry[D]]:
        """`containing` keeps the documents that have that text in one of their strings or keys."""
        as_stored = to_json(containing)[1:-1].decode()
        rows = await self._store.scan(self._name, Scan(prefix, limit, after, reverse, as_stored))
        return [self._entry(row) for row in rows]

    async def each(self, prefix: str = "", *, containing: str = "") -> AsyncIterator[Entry[D]]:
        after = None
        while entries := await self.page(prefix, after=after, containing=containing):
            for entry in entries:
                yield entry
            after = entries[-1].key

    async def count(self, prefix: str = "") -> int:
        return await self._store.count(self._name, prefix)

    async def find(self, find: Find, limit: int) -> list[Place]:
        return await self._store.find(self._name, find, limit)

    async def tally(self, find: Find) -> int:
        return await self._store.tally(self._name, find)

    async def unindexed(self, prefix: str, limit: int) -> list[Entry[D]]:
        """The documents that `find` and `tally` do not see."""
        return [self._entry(row) for row in await self._store.unindexed(self._name, prefix, limit)]

    async def due(self, until: float, limit: int = _PAGE, besides: Sequence[str] = ()) -> list[Entry[D]]:
        if self._sweep:
            await self._sweep.advance()
        return [self._entry(row) for row in await self._store.due(self._name, until, limit, besides)]

    async def expire(self, now: float) -> None:
        """For collections whose due time is an expiry: delete what has reached it."""
        while rows := await self._store.due(self._name, now, _PAGE):
            for row in rows:
                if self._is_audited:
                    await self.delete(row.key, self._entry(row))
                else:
                    await self._store.delete(self._name, row.key, row.stamp)

    async def _rewind(self, row: Row) -> bool:
        """Whether the row was written in the future. If someone else writes first, they have read it rewound."""
        if not self._can_rewind or not _seconds_ahead(self._body(row), time.time()):
            return False
        entry = self._entry(row)
        await self.swap(row.key, entry.document, entry)
        return True

    async def _row(self, key: str, document: D, now: float, mark: str | None = None) -> Row:
        body = with_mark(document.model_dump_json(by_alias=True), mark)
        if self._can_rewind:
            body = f'{{"written_at":{now:.3f},{body[1:]}'
        if self._shape.is_sealed:
            await claim_key(self._store)
            body = self._store.keys.seal(self._name, key, body)
        if self._marker:
            await self._marker.cover(now)
        facets = document.facets() if isinstance(document, Faceted) else None
        return Row(key, secrets.randbits(63), self._shape.format(), document.due_at(), body, facets)

    def _entry(self, row: Row) -> Entry[D]:
        if row.format > self._shape.format():
            raise LaterFormatError(f"{self._name}/{row.key} was stored by a later release of Pagewarden; upgrade")
        body, now = self._body(row), time.time()
        document, seconds = self._shape.from_stored(body, row.format), _seconds_ahead(body, now)
        return Entry(row.key, row.stamp, document.rewound(seconds, now) if seconds else document, now, mark_in(body))

    def _body(self, row: Row) -> str:
        return self._store.keys.open(self._name, row.key, row.body) if self._shape.is_sealed else row.body


def _seconds_ahead(body: str, now: float) -> float:
    found = _WRITTEN_AT.match(body)
    return float(found[1]) - now if found and is_ahead(float(found[1]), now) else 0
