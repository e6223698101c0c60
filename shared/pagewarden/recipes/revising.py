"""What a hearing changes in a recipe, if anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pagewarden.kinds.definition import Field
from pagewarden.outcome import RepairNote
from pagewarden.page import Page
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.hearing import Hearing, lesson_of, untaught
from pagewarden.recipes.list_findings import members_for
from pagewarden.recipes.list_teaching import recall_list
from pagewarden.recipes.listing import Members
from pagewarden.recipes.model import MOST_LAYOUTS, Change, FieldRecipe, Recipe, Teacher, Version
from pagewarden.recipes.recalling import recall_by_locators
from pagewarden.recipes.vacancy import decoys
from pagewarden.witnesses.claim import Value

_TEACHERS: dict[str, Teacher] = {"example": "example", "selector": "selector"}


@dataclass(frozen=True)
class Revision:
    # The layout that came closest to serving the page.
    base: Version | None
    fields: dict[str, FieldRecipe] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    # The versions that a new lesson contradicts.
    overruled: frozenset[int] = frozenset()

    @property
    def only_adds(self) -> bool:
        """It describes fields that the free witnesses read anyway, so no watch's reading changes."""
        base = self.base
        return base is not None and all(
            change.field not in base.fields and not self.fields[change.field].is_taught for change in self.changes
        )

    @property
    def notes(self) -> list[RepairNote]:
        return [
            RepairNote(
                field=change.field,
                rung=change.rung,
                first_sight=change.broke is None,
                before=change.before[:1],
                after=change.after[:1],
                tokens=change.tokens,
            )
            for change in self.changes
        ]

    def applied(self, recipe: Recipe, now: float, *, serves_old_pages: bool) -> tuple[Recipe, Version]:
        if self.base and self.only_adds:
            version = self.base.model_copy(update={"fields": self.fields})
            return recipe.amended(version), version
        replacing = self.base if self.base and (serves_old_pages or self.base.number in self.overruled) else None
        revised = recipe.with_version(self.fields, self.changes, now, replacing)
        in_use = [number for number in revised.in_use if number not in self.overruled]
        return revised.model_copy(update={"in_use": in_use}), revised.versions[-1]


def revise(hearing: Hearing) -> Revision:
    """A needed field that its recipe does not give calls for a version. Other fields are only brought along."""
    base, lessons = hearing.layout, untaught(hearing.recipe, hearing.request)
    old = {name: each for name, each in base.fields.items() if name in hearing.findings} if base else {}
    unserved = {
        name: found
        for name, found in hearing.findings.items()
        if found.verdict.winner and old.get(name) not in found.held
    }
    new = _written(hearing, {n: f for n, f in unserved.items() if f.question.is_needed or n in hearing.given}, old)
    is_taught = bool(lessons or hearing.given)
    if len(hearing.recipe.in_use) >= MOST_LAYOUTS and not is_taught and not any(hearing.was_held(n) for n in new):
        # A site with more layouts than are kept must not have them evict each other for ever.
        new = {}
    is_new_version = any(name in old or each.is_taught for name, each in new.items())
    others = {n: f for n, f in unserved.items() if not f.question.is_needed and (is_new_version or n not in old)}
    new |= _written(hearing, others, old)
    changes = [_change(hearing, name, old.get(name), each, is_lesson=name in lessons) for name, each in new.items()]
    taught = {name: known[-1] for name in hearing.findings if (known := hearing.known(name)) and known[-1].is_taught}
    kept = taught | {name: each for name, each in old.items() if each in hearing.known(name)}
    overruled = (v.number for v in hearing.recipe.layouts if any(_is_overruled(hearing, v, name) for name in lessons))
    return Revision(base, kept | new, changes, frozenset(overruled))


def _written(
    hearing: Hearing, findings: Mapping[str, Finding], old: Mapping[str, FieldRecipe]
) -> dict[str, FieldRecipe]:
    written = {name: _recipe_for(hearing, name, found) for name, found in findings.items()}
    return {name: each for name, each in written.items() if each and each != old.get(name)}


def _recipe_for(hearing: Hearing, name: str, found: Finding) -> FieldRecipe | None:
    if found.held:
        return found.held[0]
    if (derived := found.derive()) is None:
        return None
    kept: dict[str, object] = {"lesson": lesson_of(hearing.recipe, hearing.request, name)}
    if teacher := "model" if name in hearing.given else _TEACHERS.get(found.rung):
        kept["teacher"] = teacher
    elif known := hearing.known(name):
        kept = known[-1].model_dump(include={"lesson", "teacher", "witnessed", "contexts"})
    kept["fingerprint"] = derived.fingerprint.model_copy(update={"decoys": decoys(found.question, found.verdict)})
    return derived.model_copy(update=kept | {"lender": found.question.lender})


def _change(hearing: Hearing, name: str, old: FieldRecipe | None, new: FieldRecipe, *, is_lesson: bool) -> Change:
    """On a page that a watch has not seen before, nothing broke: the site merely has another layout."""
    found, before = hearing.findings[name], old.described() if old else []
    had_served = hearing.was_held(name) or hearing.recipe.owner.audience == "reads"
    broke = f"{before[0]} no longer gave the value" if before and had_served and not is_lesson else None
    return Change(field=name, rung=found.rung, broke=broke, before=before, after=new.described(), tokens=found.tokens)


def _is_overruled(hearing: Hearing, version: Version, name: str) -> bool:
    """An edited watch means something new. A read's example may just be on another layout."""
    old, found = version.fields.get(name), hearing.findings[name]
    if old is None or not old.is_taught or hearing.recipe.owner.audience == "watch":
        return True
    question = found.question
    return value_by(hearing.page, question.field, members_for(question), old) is not None


def value_by(page: Page, wanted: Field, members: Members, recipe: FieldRecipe) -> Value | None:
    """What a field's recipe reads on a page by its first locator, with no other witness and no search."""
    if not recipe.locators:
        return None
    if recipe.members:
        claim = recall_list(page, members, recipe, recipe.locators[0])
        return claim.value if claim else None
    best = recall_by_locators(page, wanted, recipe).best
    return best.claim.value if best and recipe.locators[0] in best.locators else None
