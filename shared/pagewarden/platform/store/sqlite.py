"""The embedded store: one SQLite file that several processes on one machine can share."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeVar

from pagewarden.errors import InvalidInputError, UnavailableError
from pagewarden.platform.store import sqlite_facets
from pagewarden.platform.store.facets import BY_KEY, Find, Place
from pagewarden.platform.store.interface import Row, Scan, prefix_end
from pagewarden.platform.store.keys import Keys

T = TypeVar("T")

# Statements take microseconds, less than a hand-over to a thread, so they run on the event loop.
# Only the wait for another process's lock is long, and that is spent asleep.
_LOCK_WAIT = 10.0
_ROWS_AT_ONCE = 150  # older builds of SQLite take 999 values in a statement
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS documents (
    collection TEXT NOT NULL, key TEXT NOT NULL, stamp INTEGER NOT NULL, format INTEGER NOT NULL, due REAL,
    body TEXT NOT NULL, UNIQUE (collection, key));
CREATE INDEX IF NOT EXISTS by_due ON documents (collection, due) WHERE due IS NOT NULL;
"""
_SELECT = "SELECT key, stamp, format, due, body FROM documents WHERE collection = ?"
_INSERT = "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (collection, key)"
_SET = "SET stamp = ?, format = ?, due = ?, body = ?"
_IN_RANGE = "AND key >= ? AND key < ?"


class SqliteStore:
    def __init__(self, path: Path | None, keys: Keys | None = None) -> None:
        """With no path, it is kept in memory."""
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                path.touch(mode=0o600)  # it holds secrets
            self._db = sqlite3.connect(path or ":memory:", timeout=0, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise InvalidInputError(f"cannot keep data in {path}: {error}", "PAGEWARDEN_HOME") from error
        self.keys = keys or Keys()
        self._path = path
        self._prepared = False
        self._faceted: set[str] = set()

    async def _run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        return await self._when_unlocked(partial(self._db.execute, statement, values))

    async def _when_unlocked(self, work: Callable[[], T]) -> T:
        pause, deadline = 0.001, time.monotonic() + _LOCK_WAIT
        while True:
            try:
                if not self._prepared:
                    self._db.executescript(_SCHEMA)
                    self._prepared = True
                return work()
            except sqlite3.DatabaseError as error:
                if not getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise UnavailableError(f"the store {self._path} cannot be used: {error}") from error
            await asyncio.sleep(pause)
            pause = min(pause * 2, 0.05)

    async def _prepare_facets(self, collection: str) -> None:
        if collection not in self._faceted:
            await self._when_unlocked(partial(sqlite_facets.prepare, self._db, collection))
            self._faceted.add(collection)

    async def _write(self, collection: str, row: Row, statement: str, values: Sequence[object]) -> bool:
        """Whether the statement wrote the row. Its facets are written with it, or not at all."""
        if (facets := row.facets) is None:
            return (await self._run(statement, values)).rowcount == 1

        def write() -> bool:
            with sqlite_facets.transaction(self._db):
                sqlite_facets.index(self._db, collection, row, facets)
                if not (is_written := self._db.execute(statement, values).rowcount == 1):
                    self._db.rollback()
            return is_written

        await self._prepare_facets(collection)
        return await self._when_unlocked(write)

    async def get(self, collection: str, key: str) -> Row | None:
        found = (await self._run(f"{_SELECT} AND key = ?", (collection, key))).fetchall()
        return Row(*found[0]) if found else None

    async def get_many(self, wanted: Sequence[tuple[str, str]]) -> list[Row | None]:
        return [await self.get(collection, key) for collection, key in wanted]

    async def put(self, collection: str, row: Row) -> None:
        await self._write(collection, row, f"{_INSERT} DO UPDATE {_SET}", (collection, *row[:5], *row[1:5]))

    async def put_many(self, collection: str, rows: Sequence[Row]) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            insert = "INSERT OR REPLACE INTO documents VALUES " + ", ".join(["(?, ?, ?, ?, ?, ?)"] * len(some))
            await self._run(insert, [value for row in some for value in (collection, *row[:5])])

    async def swap(self, collection: str, row: Row, expected: int | None) -> bool:
        if expected is None:
            return await self._write(collection, row, f"{_INSERT} DO NOTHING", (collection, *row[:5]))
        update = f"UPDATE documents {_SET} WHERE collection = ? AND key = ? AND stamp = ?"
        return await self._write(collection, row, update, (*row[1:5], collection, row.key, expected))

    async def delete(self, collection: str, key: str, expected: int | None = None) -> bool:
        delete = "DELETE FROM documents WHERE collection = ? AND key = ? AND stamp = coalesce(?, stamp)"
        return (await self._run(delete, (collection, key, expected))).rowcount == 1

    async def delete_prefix(self, collection: str, prefix: str) -> int:
        delete = f"DELETE FROM documents WHERE collection = ? {_IN_RANGE}"
        return (await self._run(delete, (collection, prefix, prefix_end(prefix)))).rowcount

    async def scan(self, collection: str, scan: Scan) -> list[Row]:
        prefix, limit, after, reverse, containing = scan
        low, high = prefix, prefix_end(prefix)
        if after is not None:
            low, high = (low, min(high, after)) if reverse else (max(low, after + "\x01"), high)
        select = f"{_SELECT} {_IN_RANGE} AND instr(body, ?) ORDER BY key {'DESC' if reverse else 'ASC'} LIMIT ?"
        return [Row(*found) for found in await self._run(select, (collection, low, high, containing, limit))]

    async def count(self, collection: str, prefix: str) -> int:
        select = f"SELECT count(*) FROM documents WHERE collection = ? {_IN_RANGE}"
        return int((await self._run(select, (collection, prefix, prefix_end(prefix)))).fetchall()[0][0])

    async def due(self, collection: str, until: float, limit: int, besides: Sequence[str] = ()) -> list[Row]:
        select = f"{_SELECT} AND due <= ? {'AND NOT (key >= ? AND key < ?) ' * len(besides)}ORDER BY due LIMIT ?"
        bounds = [bound for prefix in besides for bound in (prefix, prefix_end(prefix))]
        return [Row(*found) for found in await self._run(select, (collection, until, *bounds, limit))]

    async def find(self, collection: str, find: Find, limit: int) -> list[Place]:
        await self._prepare_facets(collection)
        wanted, values, start = sqlite_facets.conditions(collection, find)
        select = f"SELECT place FROM places WHERE {wanted} ORDER BY place {'DESC' if find.reverse else 'ASC'} LIMIT ?"
        places = [Place.from_text(text.removeprefix(start)) for (text,) in await self._run(select, (*values, limit))]
        return [Place("", place.key) for place in places] if find.order == BY_KEY else places

    async def tally(self, collection: str, find: Find) -> int:
        await self._prepare_facets(collection)
        wanted, values, _ = sqlite_facets.conditions(collection, find)
        return int((await self._run(f"SELECT count(*) FROM places WHERE {wanted}", values)).fetchall()[0][0])

    async def unindexed(self, collection: str, prefix: str, limit: int) -> list[Row]:
        await self._prepare_facets(collection)
        keys = f"SELECT key FROM unindexed WHERE collection = ? {_IN_RANGE} ORDER BY key LIMIT ?"
        values = (collection, collection, prefix, prefix_end(prefix), limit)
        return [Row(*found) for found in await self._run(f"{_SELECT} AND key IN ({keys}) ORDER BY key", values)]

    async def collections(self) -> list[str]:
        return [name for (name,) in await self._run("SELECT DISTINCT collection FROM documents ORDER BY 1")]

    async def identity(self, *, make: bool) -> str | None:
        await self._run("CREATE TABLE IF NOT EXISTS identity (only INTEGER PRIMARY KEY, name TEXT NOT NULL)")
        while not (found := (await self._run("SELECT name FROM identity")).fetchall()) and make:
            await self._run("INSERT OR IGNORE INTO identity VALUES (1, ?)", (secrets.token_hex(4),))
        return str(found[0][0]) if found else None

    async def scrub(self) -> None:
        if self._path:
            await asyncio.to_thread(_rewrite, self._path)

    async def ping(self) -> None:
        (await self._run("SELECT 1")).fetchall()

    async def close(self) -> None:
        self._db.close()


def _rewrite(path: Path) -> None:
    """Builds the file anew, which leaves no free pages, and empties its write-ahead log. Writers wait meanwhile."""
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_WAIT, isolation_level=None)) as db:
            db.execute("VACUUM")
            is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
    except sqlite3.DatabaseError as error:
        raise UnavailableError(f"the store {path} cannot be rewritten: {error}") from error
    if is_busy:
        raise UnavailableError(f"the log of the store {path} cannot be emptied while another program reads it")
