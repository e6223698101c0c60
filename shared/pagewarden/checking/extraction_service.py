"""The store I/O around an extraction, which the extractor and the repairer share.

Pages are always read in a thread. Size is no guide to the cost: a list of 400 kB can take seconds.
"""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pagewarden.checking.bad_examples import despite_bad_examples
from pagewarden.checking.known_pages import KnownPages, expectation, known_page_key
from pagewarden.checking.recent_lessons import RecentLessons
from pagewarden.contracts.messages import Check, Fetched
from pagewarden.contracts.reading import Reading
from pagewarden.contracts.request import ReadRequest
from pagewarden.digests import digest_of_data
from pagewarden.extraction.cache.build import cache_of, for_notes
from pagewarden.extraction.cache.validate import cached_reading
from pagewarden.extraction.continuity import break_in
from pagewarden.extraction.documents.formats import open_page
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.extract import extract
from pagewarden.extraction.history import history_after, notes_after
from pagewarden.extraction.recipes.memory import Proposal, usable_history
from pagewarden.extraction.result import Extraction
from pagewarden.extraction.revision import RecipeRevision, revise
from pagewarden.platform.store import Entry
from pagewarden.platform.store.collection import Collection
from pagewarden.platform.store.interface import Store
from pagewarden.records.known_page import KnownPage, Notes
from pagewarden.records.page_record import PageRecord, page_key
from pagewarden.records.recipe import Recipe, Version
from pagewarden.records.recipe_repository import RecipeRepository, blank_recipe


@dataclass(frozen=True)
class Stored:
    """What the store holds for one page."""

    # Unset until the site has a recipe.
    entry: Entry[Recipe] | None
    recipe: Recipe
    record: PageRecord | None
    known: KnownPage | None


@dataclass(frozen=True)
class ExtractionResult:
    extraction: Extraction
    # Unset when the reading has an error.
    revision: RecipeRevision | None


class ExtractionService:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.recipes = RecipeRepository(store)
        self._records = Collection(store, PageRecord)
        self._known = KnownPages(store)
        self.lessons = RecentLessons(store)

    async def load(self, check: Check, page: Page) -> Stored:
        blank = blank_recipe(check.scope, check.request)
        recipe, record, known = await self._store.get_many(
            [
                (Recipe.collection, blank.id),
                (PageRecord.collection, page_key(blank.id, page.snapshot, check.request)),
                (KnownPage.collection, known_page_key(check)),
            ]
        )
        entry = await self.recipes.opened(recipe)
        last = await self._records.opened(record) if entry else None
        expected = await self._known.opened(known, page)
        return Stored(entry, entry.document if entry else blank, last.document if last else None, expected)

    async def cached(self, check: Check, page: Page, stored: Stored) -> Reading | None:
        """The last reading, if it still stands. It may be another watch's, of a page that this one does not expect."""
        record, expected = stored.record, expectation(check, page, stored.known)
        if not (record and record.cache and (sketch := record.cache.sketch)) or expected.accepts:
            return None
        notes = record.cache.notes.get(digest_of_data(expected.notes))
        if notes is None or break_in(sketch, expected):
            return None
        if reading := await asyncio.to_thread(cached_reading, page, check.request, stored.recipe, record, time.time()):
            await self._known.remember(check, page, stored.known, sketch, notes)
        return reading

    async def extract(
        self, check: Check, page: Page, stored: Stored, proposals: Mapping[str, Proposal] | None = None
    ) -> ExtractionResult:
        """Reads the page in full, and works out what that would change in its recipe. Only its sketch is stored."""
        expected = expectation(check, page, stored.known)

        def work() -> ExtractionResult:
            # Whoever asks for a single read is there to mend a bad example, and is told of it at once.
            extraction = read_page(check, page, stored, proposals, is_strict=check.scope.watch is None)
            return ExtractionResult(extraction, None if extraction.reading.error else revise(extraction))

        result = await asyncio.to_thread(work)
        extraction = result.extraction
        if error := extraction.reading.error:
            failed = extraction.reading.model_copy(
                update={"error": await self._known.refuse(check, stored.known, error, extraction.sketch)}
            )
            return ExtractionResult(replace(extraction, reading=failed), None)
        assert extraction.sketch
        await self._known.remember(check, page, stored.known, extraction.sketch, expected.notes)
        return result

    async def save(
        self, check: Check, stored: Stored, extraction: Extraction, recipe: Recipe, version: Version
    ) -> Reading:
        """Stores the page's history, its cache and the watch's notes. Gives the reading, naming its version."""

        def work() -> tuple[PageRecord, Notes]:
            history, notes = history_after(extraction, recipe, version), notes_after(extraction)
            cache = cache_of(extraction, recipe, history, stored.record)
            cache = cache and for_notes(cache, stored.record, extraction.expected.notes, notes)
            return PageRecord(at=time.time(), history=history, cache=cache), notes

        record, notes = await asyncio.to_thread(work)
        if notes != extraction.expected.notes:
            await self._known.keep_notes(check, extraction.page, notes)
        await self._records.put(page_key(recipe.id, extraction.page.snapshot, extraction.request), record)
        await self.lessons.keep(check, extraction, version)
        page_digest = record.cache.page_digest if record.cache else None
        return extraction.reading.model_copy(update={"recipe": record.history.recipe, "page_digest": page_digest})


def read_page(
    check: Check, page: Page, stored: Stored, proposals: Mapping[str, Proposal] | None = None, *, is_strict: bool
) -> Extraction:
    """Stores nothing. `is_strict`: one bad example fails the whole reading."""
    expected = expectation(check, page, stored.known)
    previous = usable_history(stored.recipe, stored.record.history) if stored.record and not expected.accepts else None
    if stored.record and previous:
        # Notes on a value that an undone lesson gave would make the restored one look like a suspicious change.
        undone = stored.record.history.fields.keys() - previous.fields.keys()
        expected = replace(expected, notes={name: each for name, each in expected.notes.items() if name not in undone})

    def read(request: ReadRequest) -> Extraction:
        return extract(page, request, stored.recipe, previous, proposals, expected)

    return read(check.request) if is_strict else despite_bad_examples(read, check.request)


async def open_pages(job: Fetched) -> list[Page]:
    """In a thread, since telling the format may take a parse."""
    pages = await asyncio.to_thread(lambda: list(map(open_page, job.snapshots)))
    for page in pages[1:]:
        page.is_continuation = True
    return pages
