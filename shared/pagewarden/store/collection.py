"""A typed view of one collection."""

import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from pagewarden.errors import PagewardenError
from pagewarden.store.interface import Row, Scan, Store

_PAGE = 500


class Document(BaseModel, frozen=True):
    """Something stored. Raise `format` when its meaning changes, and give `Collection` a migration then."""

    collection: ClassVar[str]
    format: ClassVar[int] = 1

    def due_at(self) -> float | None:
        """When, in Unix time, the collection's owner must look at this document again: to act, or to expire it."""
        return None


D = TypeVar("D", bound=Document)


@dataclass(frozen=True, slots=True)
class Entry(Generic[D]):
    key: str
    stamp: int
    document: D


class Collection(Generic[D]):
    def __init__(self, store: Store, shape: type[D]) -> None:
        self._store = store
        self._shape = shape
        self._name = shape.collection

    async def entry(self, key: str) -> Entry[D] | None:
        row = await self._store.get(self._name, key)
        return self._entry(row) if row else None

    async def get(self, key: str) -> D | None:
        entry = await self.entry(key)
        return entry.document if entry else None

    async def put(self, key: str, document: D) -> None:
        await self._store.put(self._name, self._row(key, document))

    async def swap(self, key: str, document: D, seen: Entry[D] | None) -> Entry[D] | None:
        """Write unless someone else has since `seen` was read. Gives the new entry, or None on a lost race."""
        row = self._row(key, document)
        won = await self._store.swap(self._name, row, seen.stamp if seen else None)
        return Entry(key, row.stamp, document) if won else None

    async def update(self, key: str, change: Callable[[D | None], D | None]) -> D | None:
        """Apply the pure `change`, again after each lost race, and give what is stored. None means: leave it."""
        while True:
            seen = await self.entry(key)
            old = seen.document if seen else None
            new = change(old)
            if new is None or new is old:
                return old
            if await self.swap(key, new, seen):
                return new

    async def delete(self, key: str, seen: Entry[D] | None = None) -> bool:
        return await self._store.delete(self._name, key, seen.stamp if seen else None)

    async def delete_prefix(self, prefix: str) -> int:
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

    async def due(self, until: float, limit: int = _PAGE) -> list[Entry[D]]:
        return [self._entry(row) for row in await self._store.due(self._name, until, limit)]

    async def expire(self, now: float) -> None:
        """For collections whose due time is an expiry: delete what has reached it."""
        while rows := await self._store.due(self._name, now, _PAGE):
            for row in rows:
                await self._store.delete(self._name, row.key, row.stamp)

    def _row(self, key: str, document: D) -> Row:
        body = document.model_dump_json(by_alias=True)
        return Row(key, secrets.randbits(63), self._shape.format, document.due_at(), body)

    def _entry(self, row: Row) -> Entry[D]:
        if row.format > self._shape.format:
            raise PagewardenError(f"{self._name}/{row.key} was stored by a later release of Pagewarden; upgrade")
        return Entry(row.key, row.stamp, self._shape.model_validate_json(row.body))
