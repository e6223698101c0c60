"""What the extractor and the repairer both do with the store around a reading."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from pagewarden import phases
from pagewarden.messages import Check
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.recipes.book import Book, blank_recipe
from pagewarden.recipes.confirming import Doubt, confirm
from pagewarden.recipes.hearing import Given, Hearing
from pagewarden.recipes.model import Recipe, Version
from pagewarden.recipes.notes import Note, note_key
from pagewarden.recipes.noting import note_of
from pagewarden.recipes.revising import Revision, revise
from pagewarden.store import Collection, Store
from pagewarden.store.collection import Entry

T = TypeVar("T")

# Work on a smaller page ends sooner than a bus's heartbeat would notice.
_LARGE_PAGE = 500_000
_LARGE_TO_CONFIRM = 3_000_000
_SWEEP_EVERY = 3600


@dataclass(frozen=True)
class Recalled:
    seen: Entry[Recipe] | None
    recipe: Recipe
    note: Note | None


@dataclass(frozen=True)
class Sitting:
    hearing: Hearing
    reading: Reading
    # Unset when the page was not read.
    revision: Revision | None


class Memory:
    def __init__(self, store: Store) -> None:
        self.book = Book(store)
        self._notes = Collection(store, Note)
        self._swept_at = 0.0

    async def recall(self, check: Check, page: Page) -> Recalled:
        blank = blank_recipe(check.scope, check.request)
        seen = await self.book.entry(blank.id)
        note = await self._notes.get(note_key(blank.id, page)) if seen else None
        return Recalled(seen, seen.document if seen else blank, note)

    async def confirm(self, check: Check, page: Page, recalled: Recalled) -> Reading | Doubt:
        if (note := recalled.note) is None:
            return "changed"
        done = await off_the_loop(
            page, lambda: confirm(page, check.request, recalled.recipe, note, time.time()), _LARGE_TO_CONFIRM
        )
        if isinstance(done, str):
            return done
        if done.note:
            await self._notes.put(note_key(recalled.recipe.id, page), done.note)
        return done.reading

    async def hear(
        self, check: Check, page: Page, recalled: Recalled, given: Mapping[str, Given] | None = None
    ) -> Sitting:
        def work() -> Sitting:
            hearing = Hearing(page, check.request, recalled.recipe, recalled.note, given or {})
            reading = hearing.read()
            return Sitting(hearing, reading, None if reading.error else revise(hearing))

        return await off_the_loop(page, work)

    async def conclude(self, heard: Sitting, recipe: Recipe, version: Version) -> Reading:
        """Notes how the page was read, and names the version that now serves it."""
        now, page = time.time(), heard.hearing.page
        note = await off_the_loop(page, lambda: note_of(heard.hearing, heard.reading, recipe, version, now))
        await self._notes.put(note_key(recipe.id, page), note)
        if now - self._swept_at > _SWEEP_EVERY:
            self._swept_at = now
            await self._notes.expire(now)
        return heard.reading.model_copy(update={"recipe": note.recipe})


async def off_the_loop(page: Page, work: Callable[[], T], large: int = _LARGE_PAGE) -> T:
    """Phases are reported on the loop, so a check that someone looks on at stays there."""
    if len(page.snapshot.body) < large or phases.observer.get():
        return work()
    return await asyncio.to_thread(work)
