"""One suite for both stores."""

import asyncio
import stat
from typing import ClassVar

import pytest
from pymongo import MongoClient

from pagewarden.contracts.document import Document
from pagewarden.errors import InvalidInputError, PagewardenError, UnavailableError
from pagewarden.platform.settings import SystemSettings
from pagewarden.platform.store import Collection, LaterFormatError, Row, open_store
from pagewarden.platform.store.interface import Scan


class Note(Document, frozen=True):
    collection: ClassVar[str] = "notes"

    text: dict[str, int] = {}
    count: int = 0
    due: float | None = None

    def due_at(self):
        return self.due


@pytest.fixture(params=["sqlite", pytest.param("mongo", marks=pytest.mark.xdist_group("mongo"))])
async def store(request, tmp_path):
    url = request.getfixturevalue("mongo_url")() if request.param == "mongo" else None
    async with open_store(SystemSettings(home=tmp_path, mongo_url=url)) as opened:
        yield opened


@pytest.fixture
def notes(store):
    return Collection(store, Note)


async def keys(entries):
    return [entry.key for entry in await entries]


async def test_rows_of_several_collections_come_together_and_in_the_order_asked(store):
    for collection, key in (("notes", "a"), ("notes", "$b"), ("others", "a")):
        await store.put(collection, Row(key, 1, 1, None, f'"{collection} {key}"'))
    wanted = [("others", "a"), ("notes", "$b"), ("others", "$b"), ("unused", "a"), ("notes", "a")]
    bodies = [row and row.body for row in await store.get_many(wanted)]
    assert bodies == ['"others a"', '"notes $b"', None, None, '"notes a"']
    assert await store.get_many([]) == []


@pytest.mark.parametrize("guessed", [0, 1])
async def test_a_stale_guess_neither_undoes_a_write_nor_skips_a_change(notes, guessed):
    guess = await notes.swap("n", Note(count=guessed), None)
    await notes.put("n", Note(count=10))
    await notes.update("n", lambda old: Note(count=old.count + 1) if old.count else None, guess)
    assert (await notes.get("n")).count == 11


async def test_any_name_and_number_comes_back_as_stored(notes):
    note = Note(text={"$where": 1, "a.b": 2**70, "": 3, "nul\0": 4, "žluť 🙂": 5})
    await notes.put("team/ключ", note)
    assert await notes.get("team/ключ") == note
    assert await notes.get("team/other") is None


async def test_only_one_of_two_writers_that_saw_the_same_wins(notes):
    first = await notes.swap("k", Note(count=1), None)
    assert await notes.swap("k", Note(count=2), None) is None
    assert await notes.swap("k", Note(count=3), first)
    assert await notes.swap("k", Note(count=4), first) is None
    assert (await notes.get("k")).count == 3


async def test_a_stale_writer_loses_even_after_a_delete_and_a_new_document(notes):
    stale = await notes.swap("k", Note(), None)
    assert await notes.delete("k", stale)
    await notes.put("k", Note(count=1))
    assert await notes.swap("k", Note(count=2), stale) is None
    assert not await notes.delete("k", stale)


async def test_concurrent_updates_lose_nothing(notes):
    await asyncio.gather(*(notes.update("k", lambda old: Note(count=(old.count if old else 0) + 1)) for _ in range(8)))
    assert (await notes.get("k")).count == 8


async def test_a_prefix_keeps_teams_apart(notes):
    for key in ("a/2", "a/1", "a/10", "ab/1", "a", "A/1", "a/é"):
        await notes.put(key, Note())
    assert await keys(notes.page("a/")) == ["a/1", "a/10", "a/2", "a/é"]
    assert await keys(notes.page("a/", after="a/1", limit=2)) == ["a/10", "a/2"]
    assert await keys(notes.page("a/", after="a/2", reverse=True)) == ["a/10", "a/1"]
    assert await keys(notes.page("ab/", after="a")) == ["ab/1"]
    assert await keys(notes.page("a/", after="zz", reverse=True, limit=1)) == ["a/é"]
    assert await notes.count("a/") == 4
    assert await notes.delete_prefix("a/") == 4
    assert [entry.key async for entry in notes.each()] == ["A/1", "a", "ab/1"]


@pytest.mark.parametrize(
    ("sought", "found"), [("a.c", ["dot"]), ('"q"', ["quote"]), ("%", []), (".*", []), ("é", ["quote"])]
)
async def test_a_search_is_for_text_and_not_for_a_pattern(notes, sought, found):
    for key, text in {"dot": "a.c", "plain": "abc", "quote": 'é "q"'}.items():
        await notes.put(key, Note(text={text: 1}))
    assert await keys(notes.page(containing=sought)) == found


async def test_due_documents_come_earliest_first_and_expire(notes):
    for key, due in {"late": 30, "never": None, "soon": 10, "next": 20.5, "cleared": 1}.items():
        await notes.put(key, Note(due=due))
    await notes.put("cleared", Note())
    assert await keys(notes.due(20.5)) == ["soon", "next"]
    assert await keys(notes.due(99, limit=1)) == ["soon"]
    await notes.expire(25)
    assert await keys(notes.page()) == ["cleared", "late", "never"]


async def test_many_rows_are_written_at_once_and_replace_their_namesakes(store):
    await store.put("notes", Row("0007", 1, 1, 5.0, '"old"'))
    rows = [Row(f"{n:04d}", 2**62 + n, 1, n + 0.5 if n % 2 == 0 else None, f'"{n}"') for n in range(160)]
    await store.put_many("notes", rows)
    await store.put_many("notes", [])
    assert await store.scan("notes", Scan("", 500)) == rows


async def test_only_collections_that_hold_a_row_are_listed(store):
    for name in ("b", "emptied", "a"):
        await store.put(name, Row("k", 1, 1, None, "{}"))
    await store.delete("emptied", "k")
    await store.get("only_read", "k")
    assert await store.collections() == ["a", "b"]


@pytest.mark.xdist_group("mongo")
async def test_another_programs_collection_is_not_taken_for_ours(mongo_url):
    with MongoClient(url := mongo_url()) as other:
        other.get_default_database().orders.insert_one({"body": "theirs"})
    async with open_store(SystemSettings(mongo_url=url)) as store:
        assert await store.collections() == []


async def test_a_document_from_a_later_release_is_not_misread(store, notes):
    await store.put("notes", Row("k", 1, Note.format() + 1, None, "{}"))
    with pytest.raises(PagewardenError, match="later release"):
        await notes.get("k")


async def test_a_document_from_a_later_release_is_not_overwritten(store, notes):
    await store.put("notes", later := Row("k", 1, Note.format() + 1, None, "{}"))
    with pytest.raises(LaterFormatError):
        await notes.update("k", lambda old: Note())
    assert await store.get("notes", "k") == later


class ThirdNote(Note, frozen=True):
    migrations: ClassVar = (lambda body: {"tens": body["hundreds"] * 10}, lambda body: {"count": body["tens"] * 10})


@pytest.fixture
async def of_each_format(store):
    for number, body in enumerate(['{"hundreds": 2}', '{"tens": 20}', '{"count": 200}'], start=1):
        await store.put("notes", Row(f"k{number}", number, number, 5, body))
    return Collection(store, ThirdNote)


async def test_every_way_to_read_applies_the_migrations_that_are_left_and_writes_nothing(store, of_each_format):
    by_key = [await of_each_format.entry(f"k{number}") for number in (1, 2, 3)]
    for entries in (by_key, await of_each_format.page(), await of_each_format.due(5)):
        assert [entry.document.count for entry in entries] == [200] * 3
    assert [row.format for row in await store.scan("notes", Scan("", 10))] == [1, 2, 3]


async def test_a_migrated_document_is_written_in_the_new_format_unless_an_old_replica_was_first(store, of_each_format):
    seen = await of_each_format.entry("k1")
    await store.put("notes", Row("k1", 99, 1, None, '{"hundreds": 3}'))
    assert await of_each_format.swap("k1", seen.document, seen) is None
    await of_each_format.update("k1", lambda old: old.model_copy(update={"count": old.count + 1}))
    assert ((await store.get("notes", "k1")).format, (await of_each_format.get("k1")).count) == (3, 301)


async def test_the_embedded_store_is_private_to_its_owner(tmp_path):
    async with open_store(SystemSettings(home=tmp_path / "home")) as store:
        await Collection(store, Note).put("k", Note())
        assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "home").iterdir()} == {0o600}


async def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "pagewarden.db").write_bytes(b"not a database" * 100)
    async with open_store(SystemSettings(home=tmp_path)) as store:
        with pytest.raises(UnavailableError, match=r"pagewarden\.db"):
            await store.ping()
    assert (tmp_path / "pagewarden.db").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("url", ["mongodb://user:hunter2@127.0.0.1", "postgres://user:hunter2@127.0.0.1/db"])
async def test_a_bad_mongo_url_is_explained_without_its_password(url):
    with pytest.raises(InvalidInputError, match="PAGEWARDEN_MONGO_URL") as raised:
        async with open_store(SystemSettings(mongo_url=url)):
            pass
    assert "hunter2" not in str(raised.value)
