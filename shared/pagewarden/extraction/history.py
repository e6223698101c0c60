"""What an extraction leaves for the next one of the same page."""

from pagewarden.extraction.claims import as_json
from pagewarden.extraction.recipes.learn.first_items import notes_without_list
from pagewarden.extraction.recipes.price_removed import other_amounts
from pagewarden.extraction.result import Extraction, FieldResult
from pagewarden.records.known_page import Notes
from pagewarden.records.page_record import FieldHistory, PageHistory
from pagewarden.records.recipe import FieldRecipe, Recipe, Version

_ITEMS_KEPT = 10
_LONGEST_KEPT = 5000


def history_after(extraction: Extraction, recipe: Recipe, version: Version) -> PageHistory:
    """`recipe` and `version` are as they stand once this extraction's revision, if any, has been applied."""
    is_rewritten = version not in extraction.recipe.versions
    return PageHistory(
        recipe=recipe.name_of(version),
        kind=extraction.reading.entity or "custom",
        is_reliable=extraction.reading.reliable,
        fields={
            name: _field_history(result, version.fields.get(name), is_rewritten=is_rewritten)
            for name, result in extraction.fields.items()
        },
    )


def _field_history(result: FieldResult, recipe: FieldRecipe | None, *, is_rewritten: bool) -> FieldHistory:
    """A field with no value keeps what it had when it last had one."""
    before, value = result.memory.history, result.verdict.value
    if value is None:
        return before.model_copy(update={"has_value": False, "vetting": result.vetting})
    last = as_json(value[:_ITEMS_KEPT] if isinstance(value, list) else value) if value != [] else before.last
    is_of_use = recipe and (recipe.is_taught or result.wanted.field.type == "money")
    return FieldHistory(
        has_value=True,
        was_held=recipe is not None and (is_rewritten or recipe in result.held),
        last=last if is_of_use and len(str(last)) <= _LONGEST_KEPT else None,
        line=next((each.line() for each in result.support if each.line), None),
        amounts=None if result.wanted.field.is_extra else other_amounts(result.wanted, result.verdict),
        vetting=result.vetting,
    )


def notes_after(extraction: Extraction) -> Notes:
    """What the watch keeps for itself. A field with no value keeps the notes that it had."""
    notes = dict(extraction.expected.notes)
    for name, result in extraction.fields.items():
        if result.verdict.winner and (remember := result.wanted.field.remember):
            notes[name] = remember(result.wanted.context, result.verdict)
        elif name not in notes and _may_come_later(result):
            notes[name] = notes_without_list(extraction.page, name)
    return {name: each for name, each in notes.items() if each}


def _may_come_later(result: FieldResult) -> bool:
    """It is a list of the request's own that has never been found."""
    return bool(result.wanted.field.is_awaited) and result.verdict.outcome == "absent" and not result.memory.is_taught
