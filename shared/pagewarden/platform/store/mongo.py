"""The store on MongoDB. It uses only calls that Motor and PyMongo's own async client have in common."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from motor.motor_asyncio import AsyncIOMotorClient, AsyncIOMotorCollection
from pymongo import ReplaceOne, WriteConcern, timeout
from pymongo.errors import ConfigurationError, DuplicateKeyError, PyMongoError

from pagewarden.errors import InvalidInputError, UnavailableError
from pagewarden.platform.store import mongo_facets
from pagewarden.platform.store.facets import BY_KEY, Find, Place
from pagewarden.platform.store.interface import Row, Scan, prefix_end
from pagewarden.platform.store.keys import Keys
from pagewarden.platform.store.mongo_url import VARIABLE, check_options

_Stored = dict[str, Any]
_TIMEOUT_MS = 10_000
_INDEX_BUILD_SECONDS = 600


class MongoStore:
    def __init__(self, url: str, keys: Keys | None = None) -> None:
        check_options(url)
        self.keys = keys or Keys()
        try:
            self._client: AsyncIOMotorClient[_Stored] = AsyncIOMotorClient(
                url, appname="pagewarden", timeoutMS=_TIMEOUT_MS
            )
            # An acknowledged write must outlive a kill of the database: the bus forgets a job once it is stored.
            self._database = self._client.get_default_database(write_concern=WriteConcern("majority", j=True))
        except (ConfigurationError, ValueError):
            # The driver's message may quote the URL, and so the password.
            cause = "write it as mongodb://HOST/DATABASE, with special characters in a password percent-encoded"
            raise InvalidInputError(cause, VARIABLE) from None
        self._indexed: dict[str, AsyncIOMotorCollection[_Stored]] = {}
        self._faceted: set[str] = set()

    async def _collection(self, name: str) -> AsyncIOMotorCollection[_Stored]:
        if name not in self._indexed:
            await self._database[name].create_index("due", sparse=True)
            self._indexed[name] = self._database[name]
        return self._indexed[name]

    async def _with_facets(self, name: str) -> AsyncIOMotorCollection[_Stored]:
        documents = await self._collection(name)
        if name not in self._faceted:
            with timeout(_INDEX_BUILD_SECONDS):
                await documents.create_indexes(mongo_facets.INDEXES)
            self._faceted.add(name)
        return documents

    async def get(self, collection: str, key: str) -> Row | None:
        with _translated():
            found = await (await self._collection(collection)).find_one({"_id": key})
        return _row(found) if found else None

    async def get_many(self, wanted: Sequence[tuple[str, str]]) -> list[Row | None]:
        if not wanted:
            return []

        def stages(name: str) -> list[_Stored]:
            keys = [key for collection, key in wanted if collection == name]
            return [{"$match": {"_id": {"$in": keys}}}, {"$set": {"collection": name}}]

        first, *others = dict.fromkeys(collection for collection, _ in wanted)
        pipeline = [*stages(first), *({"$unionWith": {"coll": name, "pipeline": stages(name)}} for name in others)]
        with _translated():
            found = await self._database[first].aggregate(pipeline, batchSize=len(wanted) + 1).to_list(None)
        rows = {(each["collection"], each["_id"]): _row(each) for each in found}
        return [rows.get(each) for each in wanted]

    async def put(self, collection: str, row: Row) -> None:
        with _translated():
            await (await self._collection(collection)).replace_one({"_id": row.key}, _stored(row), upsert=True)

    async def put_many(self, collection: str, rows: Sequence[Row]) -> None:
        if writes := [ReplaceOne({"_id": row.key}, _stored(row), upsert=True) for row in rows]:
            with _translated():
                await (await self._collection(collection)).bulk_write(writes)

    async def swap(self, collection: str, row: Row, expected: int | None) -> bool:
        with _translated():
            documents = await self._collection(collection)
            if expected is not None:
                replaced = await documents.replace_one({"_id": row.key, "stamp": expected}, _stored(row))
                return replaced.matched_count == 1
            try:
                await documents.insert_one(_stored(row))
            except DuplicateKeyError:
                return False
            return True

    async def delete(self, collection: str, key: str, expected: int | None = None) -> bool:
        wanted = {"_id": key} | ({} if expected is None else {"stamp": expected})
        with _translated():
            return (await (await self._collection(collection)).delete_one(wanted)).deleted_count == 1

    async def delete_prefix(self, collection: str, prefix: str) -> int:
        with _translated():
            return (await (await self._collection(collection)).delete_many({"_id": _range(prefix)})).deleted_count

    async def scan(self, collection: str, scan: Scan) -> list[Row]:
        prefix, limit, after, reverse, containing = scan
        keys = _range(prefix)
        if after is not None:
            keys |= {"$lt": min(after, keys["$lt"])} if reverse else {"$gt": after}
        text = {"body": {"$regex": re.escape(containing)}} if containing else {}
        return await self._find(collection, {"_id": keys, **text}, ("_id", -1 if reverse else 1), limit)

    async def count(self, collection: str, prefix: str) -> int:
        with _translated():
            return await (await self._collection(collection)).count_documents({"_id": _range(prefix)})

    async def due(self, collection: str, until: float, limit: int, besides: Sequence[str] = ()) -> list[Row]:
        others = {"$nor": [{"_id": _range(prefix)} for prefix in besides]} if besides else {}
        return await self._find(collection, {"due": {"$lte": until}, **others}, ("due", 1), limit)

    async def find(self, collection: str, find: Find, limit: int) -> list[Place]:
        wanted, field = mongo_facets.conditions(find)
        order = [(field, -1 if find.reverse else 1)]
        with _translated():
            documents = await self._with_facets(collection)
            found = await documents.find(wanted, [field], sort=order, limit=limit, batch_size=limit + 1).to_list(limit)
        places = [Place.from_text(text) for each in found for text in each["facets"].values()]
        return [Place("", place.key) for place in places] if find.order == BY_KEY else places

    async def tally(self, collection: str, find: Find) -> int:
        with _translated():
            return await (await self._with_facets(collection)).count_documents(mongo_facets.conditions(find)[0])

    async def unindexed(self, collection: str, prefix: str, limit: int) -> list[Row]:
        with _translated():
            documents = await self._with_facets(collection)
            cursor = documents.find(mongo_facets.UNINDEXED | {"_id": _range(prefix)}, limit=limit, batch_size=limit + 1)
            return [_row(found) for found in await cursor.hint(mongo_facets.BY_INDEXED).to_list(limit)]

    async def _find(self, collection: str, wanted: _Stored, order: tuple[str, int], limit: int) -> list[Row]:
        with _translated():
            cursor = (await self._collection(collection)).find(wanted, sort=[order], limit=limit, batch_size=limit + 1)
            return [_row(found) for found in await cursor.to_list(limit)]

    async def collections(self) -> list[str]:
        # The database may be shared, and what another program keeps there is neither copied nor replaced.
        ours = {"stamp", "format", "body"}
        with _translated():
            names = sorted(name for name in await self._database.list_collection_names() if "." not in name)
            return [name for name in names if ours <= set(await self._database[name].find_one() or ())]

    async def identity(self, *, make: bool) -> str | None:
        names = self._database["pagewarden_identity"]
        with _translated():
            while not (found := await names.find_one({"_id": 1})) and make:
                with suppress(DuplicateKeyError):  # another replica was first
                    await names.insert_one({"_id": 1, "name": secrets.token_hex(4)})
        return str(found["name"]) if found else None

    async def scrub(self) -> None:
        """The server's files and its oplog are beyond a client's reach."""

    async def ping(self) -> None:
        # The ping command needs no rights, so it would pass with a wrong password.
        with _translated():
            await self._database["watches"].find_one({"_id": ""})

    async def close(self) -> None:
        self._client.close()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except PyMongoError as error:
        cause = str(error).partition(", Topology Description")[0]
        raise UnavailableError(f"MongoDB cannot be used: {cause}") from error


def _range(prefix: str) -> dict[str, str]:
    return {"$gte": prefix, "$lt": prefix_end(prefix)}


def _stored(row: Row) -> _Stored:
    due = {} if row.due is None else {"due": row.due}
    facets = mongo_facets.fields(row.key, row.facets) if row.facets else {}
    return {"_id": row.key, "stamp": row.stamp, "format": row.format, "body": row.body, **due, **facets}


def _row(stored: _Stored) -> Row:
    return Row(stored["_id"], int(stored["stamp"]), stored["format"], stored.get("due"), stored["body"])
