"""The one interface that both stores implement. Every write is atomic for one document, and no more."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pagewarden.platform.store.facets import Facets, Find, Place
from pagewarden.platform.store.keys import Keys


class Row(NamedTuple):
    key: str
    stamp: int  # new at every write, so that a stale writer is noticed even after a delete
    format: int
    due: float | None
    body: str  # JSON text: users choose field names, and any name must be storable
    facets: Facets | None = None  # only ever written, by `put` and `swap`


class Scan(NamedTuple):
    """Rows whose key begins with `prefix`, in the order of their keys, continuing past the key `after`."""

    prefix: str
    limit: int
    after: str | None = None
    reverse: bool = False
    containing: str = ""  # text that the body must hold, letter for letter


class Store(Protocol):
    """Raises UnavailableError when the database is out of reach; a write may then have happened or not."""

    keys: Keys  # for those who use the store: its own methods take and give a body as it is stored

    async def get(self, collection: str, key: str) -> Row | None: ...

    async def get_many(self, wanted: Sequence[tuple[str, str]]) -> list[Row | None]:
        """`get` for each collection and key, in one round trip. Collections are read in the order of first mention."""

    async def put(self, collection: str, row: Row) -> None:
        """Write, whatever is there."""

    async def put_many(self, collection: str, rows: Sequence[Row]) -> None:
        """`put` for each row, in few round trips. After a failure, any of them may have been written."""

    async def swap(self, collection: str, row: Row, expected: int | None) -> bool:
        """Write only if the stored stamp is `expected`, or if nothing is stored and it is None."""

    async def delete(self, collection: str, key: str, expected: int | None = None) -> bool:
        """Delete; with `expected`, only if that is the stored stamp."""

    async def delete_prefix(self, collection: str, prefix: str) -> int: ...

    async def scan(self, collection: str, scan: Scan) -> list[Row]: ...

    async def count(self, collection: str, prefix: str) -> int: ...

    async def due(self, collection: str, until: float, limit: int, besides: Sequence[str] = ()) -> list[Row]:
        """Rows due at or before `until`, earliest first, except those whose keys begin with one of `besides`."""

    async def find(self, collection: str, find: Find, limit: int) -> list[Place]:
        """Among the indexed rows. In the order of keys, each place has an empty value."""

    async def tally(self, collection: str, find: Find) -> int:
        """How many rows `find` would give without a limit."""

    async def unindexed(self, collection: str, prefix: str, limit: int) -> list[Row]:
        """Rows that were last written without facets."""

    async def collections(self) -> list[str]:
        """The names, in order, of the collections that hold a row."""

    async def identity(self, *, make: bool) -> str | None:
        """A random name that tells this store from others; None until someone asks to `make` it.

        It is in no collection, so a backup leaves it out, and a restore leaves it alone.
        """

    async def scrub(self) -> None:
        """Clears what was replaced or deleted out of the store's files, if they are ours to rewrite."""

    async def ping(self) -> None: ...

    async def close(self) -> None: ...


def prefix_end(prefix: str) -> str:
    """A bound above every key that begins with `prefix`."""
    return prefix + "\U0010ffff"
