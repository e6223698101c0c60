"""The one place where recipes are written."""

import time
from collections.abc import Mapping

from prometheus_client import Counter

from pagewarden import phases
from pagewarden.errors import NotYetError
from pagewarden.messages import Check
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.recipes.book import blank_recipe
from pagewarden.recipes.hearing import Given
from pagewarden.recipes.memory import Memory, Recalled, Sitting
from pagewarden.recipes.model import FieldRecipe, Recipe, Version
from pagewarden.recipes.revising import Revision
from pagewarden.store import Collection, Store
from pagewarden_repairer.samples import Samples

REPAIRS = Counter("pagewarden_repairs", "Fields learned, repaired or given up, by the means used", ["rung", "outcome"])

_RACES = 3
_PAUSE = 0.2
_MOST_CONTEXTS = 50


class Workshop:
    def __init__(self, store: Store) -> None:
        self.memory = Memory(store)
        self._recipes = Collection(store, Recipe)
        self._samples = Samples(store)

    async def repair(self, check: Check, page: Page, given: Mapping[str, Given] | None = None) -> Reading:
        """Reads the page and stores what that teaches. The loser of a race to write uses the winner's recipe."""
        for _ in range(_RACES):
            recalled = await self.memory.recall(check, page)
            sitting = await self.memory.hear(check, page, recalled, given)
            if (revision := sitting.revision) is None:
                return sitting.reading
            if revision.base and not revision.changes:
                reading: Reading | None = await self.memory.conclude(sitting, recalled.recipe, revision.base)
            else:
                reading = await self._write(check, recalled, sitting, revision)
            if reading:
                REPAIRS.labels("none", "failed").inc(len(sitting.hearing.unsettled))
                return reading
        raise NotYetError(_PAUSE, "other checks are repairing this site")

    async def mark_context(self, check: Check, name: str, context: str, *, is_approved: bool) -> None:
        """Records what a context check said of `fingerprints.context_at(spot)`. A vetoed place gives no value."""

        def marked(version: Version) -> Version:
            old = version.fields.get(name) or FieldRecipe(locators=[])
            contexts = dict(list((old.contexts | {context: is_approved}).items())[-_MOST_CONTEXTS:])
            fields = version.fields | {name: old.model_copy(update={"contexts": contexts})}
            return version.model_copy(update={"fields": fields})

        def change(recipe: Recipe | None) -> Recipe | None:
            for version in recipe.layouts if recipe else ():
                recipe = recipe and recipe.amended(marked(version))
            return recipe

        await self._recipes.update(blank_recipe(check.scope, check.request).id, change)

    async def _write(self, check: Check, recalled: Recalled, sitting: Sitting, revision: Revision) -> Reading | None:
        notes = revision.notes
        phases.report("learn" if all(n.first_sight for n in notes) else "repair", ", ".join(n.field for n in notes))
        is_served = not revision.only_adds and await self._samples.are_served(sitting.hearing, revision)
        recipe, version = revision.applied(recalled.recipe, time.time(), serves_old_pages=is_served)
        if not await self.memory.book.swap(recipe, recalled.seen):
            return None
        for note in notes:
            REPAIRS.labels(note.rung, "learned" if note.first_sight else "repaired").inc()
        await self._samples.drop_unused(recalled.recipe, recipe)
        if not check.request.is_personalised:
            await self._samples.keep(recipe, version, sitting.hearing.page)
        if recipe.owner.audience == "watch" and check.request.fields:
            await self._lend_to_team(check, version)
        reading = await self.memory.conclude(sitting, recipe, version)
        return reading.model_copy(update={"repairs": notes})

    async def _lend_to_team(self, check: Check, version: Version) -> None:
        """A watch's lesson also serves its team's watches of the same fields, where they had no way to read one."""
        blank = blank_recipe(check.scope, check.request.model_copy(update={"examples": {}}))
        taught = {
            name: each for name, each in version.fields.items() if each.is_taught and name in check.request.fields
        }

        def change(stored: Recipe | None) -> Recipe | None:
            recipe = stored or blank
            new = {name: each for name, each in taught.items() if not any(name in v.fields for v in recipe.layouts)}
            base = next(iter(recipe.layouts), None)
            changes = [change for change in version.changes if change.field in new]
            return recipe.with_version((base.fields if base else {}) | new, changes, version.at, base) if new else None

        await self._recipes.update(blank.id, change)
