"""The recipe's evidence for a list."""

from collections.abc import Sequence
from dataclasses import replace

from pagewarden.contracts.kinds import item_types
from pagewarden.errors import PageError
from pagewarden.extraction.claims import Authority, Candidate, Claim, RecipeClaim, Value, Verdict
from pagewarden.extraction.documents.emptiness import empty_notice, is_loading
from pagewarden.extraction.fields import Field, FieldRequest
from pagewarden.extraction.list_claims import ListClaim
from pagewarden.extraction.objections import Placement, RecipeDoubt
from pagewarden.extraction.parsers import sameness
from pagewarden.extraction.recipes.learn.examples import fitted, meanings
from pagewarden.extraction.recipes.learn.first_items import (
    empty_as_before,
    from_first_items,
    may_offer_slots,
    says_why_empty,
)
from pagewarden.extraction.recipes.learn.list_items import Members, Row, over_all_weeks, title_of, verified_empty
from pagewarden.extraction.recipes.learn.lists import (
    TypedRecord,
    from_item_selector,
    from_items,
    from_rows,
    list_at,
    members_of,
    relocate_list,
    typed_records,
    under_title,
)
from pagewarden.extraction.recipes.learn.values import Taught
from pagewarden.extraction.recipes.memory import FieldMemory
from pagewarden.extraction.witnesses.evidence import Evidence, RecipeReading, confirmed_example, lesson
from pagewarden.records.recipe import FieldRecipe

# The fields of an index's item that a recipe can hold.
_LISTING = {
    "title": Field(name="title"),
    "url": Field(name="url", type="url"),
    "price": Field(name="price", type="money"),
    "date": Field(name="date", type="date"),
}
_ITEMS_CITED = 3


def members_for(wanted: FieldRequest) -> Members:
    """The values in one item. A text field whose selector matched several elements is kept as a list of texts."""
    if wanted.field.type != "list":
        return {"": Field(name="")}
    if wanted.is_kinds_own:
        own = item_types(wanted.context.kind.name)
        return {name: field for name, field in _LISTING.items() if name in own}
    return members_of(wanted.context.request.fields[wanted.name])


def by_learned(wanted: FieldRequest, memory: FieldMemory, others: Verdict) -> Evidence:
    """For recipes that were learned from the heuristic witnesses."""
    page, readings = wanted.page, list[RecipeReading]()
    if others.winner and not others.value:  # an empty list says nothing against any of them
        return Evidence([RecipeReading(RecipeClaim.of(others.winner.best, Authority.HINT), memory.recipes)])
    # A list that has shrunk may be too short to be known at first sight.
    may_have_shrunk = memory.recipes and others.outcome == "absent" and not is_loading(page) and not empty_notice(page)
    for recipe in (each for each in memory.recipes if each.members):
        if found := list_at(page, members_for(wanted), recipe, recipe.locators[0]):
            claim = _as_the_fields(wanted, found)
            is_found = (
                may_have_shrunk and recipe.locators[0].way == "css" and _title(claim) == recipe.fingerprint.label != ""
            )
            readings.append(
                RecipeReading(RecipeClaim.of(claim, Authority.FOUND if is_found else Authority.HINT), [recipe])
            )
    return Evidence(readings)


def by_lesson(wanted: FieldRequest, memory: FieldMemory, others: Verdict) -> Evidence | None:
    """For a list that was taught. None if the heuristic witnesses gave its example, which left no locator."""
    if wanted.field.type == "list" and not memory.recipes[0].locators:
        return None
    if wanted.is_kinds_own and not memory.heuristics_disagreed and others.outcome != "absent":
        return by_learned(wanted, memory, others)
    page, members = wanted.page, members_for(wanted)
    recipes = [recipe for recipe in memory.recipes if recipe.members]
    for recipe in sorted(recipes, key=lambda each: not each.locators[0].among):
        if (wider := over_all_weeks(page, recipe)) and (claim := list_at(page, members, wider, wider.locators[0])):
            return _lesson(wanted, (wider, claim), "locator")
        if claim := list_at(page, members, recipe, recipe.locators[0]):
            # A name may pass to another list, while the title stays with its own.
            is_retitled = _title(claim) not in (None, recipe.fingerprint.label)
            if is_retitled and (taught := under_title(page, members, recipe)) and taught[1].value != claim.value:
                return _lesson(wanted, taught, "label")
            return _held(wanted, claim, [recipe])
    if claim := empty_as_before(page, wanted.context.notes.get(wanted.name, [])):
        return _held(wanted, claim, recipes)
    return _found_elsewhere(wanted, memory, members, recipes)


def _found_elsewhere(
    wanted: FieldRequest, memory: FieldMemory, members: Members, recipes: list[FieldRecipe]
) -> Evidence:
    page, last = wanted.page, memory.history.last
    for recipe in reversed(memory.recipes):
        if taught := relocate_list(
            page, wanted.name, members, recipe, last.split("\n") if isinstance(last, str) else last
        ):
            return _lesson(wanted, taught, "likeness")
        for locator in recipe.locators[1:]:
            if claim := list_at(page, members, recipe, locator):
                return _lesson(wanted, (recipe.model_copy(update={"locators": [locator]}), claim), "locator")
    if wanted.field.type == "list" and (claim := verified_empty(page)):
        return _held(wanted, claim, recipes)
    return Evidence(doubt=Placement.LOADING if is_loading(page) else RecipeDoubt.NO_ITEMS, is_alone=True)


def by_example(wanted: FieldRequest, example: object, others: Verdict) -> Evidence:
    """Raises PageError if the example's items are not on the page."""
    members = members_for(wanted)
    if wanted.is_kinds_own:
        listed = example if isinstance(example, list) else [example]
        example = [{"url": each} if str(each).startswith(("http", "/")) else each for each in listed]
    records = typed_records(wanted.name, members, example)
    if not records:
        raise PageError("invalid_request", f"examples.{wanted.name}: an example cannot be empty")
    if (
        wanted.is_kinds_own
        and (found := others.winner)
        and all(_is_listed(wanted, each, found.value) for each in records)
    ):
        return confirmed_example(found.best, lambda: None)
    return _lesson(wanted, from_items(wanted.page, wanted.name, members, records), "example")


def by_first_items(wanted: FieldRequest) -> Evidence | None:
    """For a list that nothing has taught yet: empty while the page says so, and then taught by what appears."""
    page, name, empty_day = wanted.page, wanted.name, wanted.context.notes.get(wanted.name, [])
    was_said_empty = says_why_empty(empty_day)
    may_learn = was_said_empty or (empty_day and not wanted.selector)
    if may_learn and (taught := from_first_items(page, name, members_for(wanted), empty_day)):
        return _lesson(wanted, taught, "example")
    claim = verified_empty(page) or empty_as_before(page, empty_day)
    if claim and not may_offer_slots(page, name, empty_day):
        return _held(wanted, claim, [])
    return Evidence(doubt=RecipeDoubt.NO_ITEMS, is_alone=True) if was_said_empty or claim else None


def by_selector(wanted: FieldRequest, _selector: str, _others: Verdict) -> Evidence | None:
    taught = from_item_selector(wanted.page, wanted.spec) if wanted.spec else None
    return _lesson(wanted, taught, "selector") if taught else None


def learned_from(wanted: FieldRequest, winner: Candidate) -> FieldRecipe | None:
    """A recipe, generalised from the first few cards, that gives the very list which the heuristic witnesses found."""
    page, members = wanted.page, members_for(wanted)
    cards = next((c.entries for c in winner.claims if isinstance(c, ListClaim) and c.origin.source == "dom"), ())
    rows: list[Row] = []
    for item in cards[:_ITEMS_CITED]:
        cited = (
            ("url", item.link_node, item.url, "href"),
            ("title", item.title_node, item.title, None),
            ("price", item.price_node, item.price, None),
        )
        found = ((name, fitted(page, members[name], node, v, at)) for name, node, v, at in cited if node and v)
        rows += [row] if (row := {name: location for name, location in found if location}) else []
    taught = from_rows(page, members, rows) if rows else None
    return taught[0] if taught and _as_the_fields(wanted, taught[1]).value == winner.value else None


def _lesson(wanted: FieldRequest, taught: Taught, rung: str) -> Evidence:
    return lesson((taught[0], _as_the_fields(wanted, taught[1])), rung, "disagreed")


def _held(wanted: FieldRequest, claim: Claim, recipes: Sequence[FieldRecipe]) -> Evidence:
    final = RecipeClaim.of(_as_the_fields(wanted, claim), Authority.FINAL)
    return Evidence([RecipeReading(final, recipes)], is_alone=True)


def _as_the_fields(wanted: FieldRequest, claim: Claim) -> Claim:
    """A text field gets the items as lines, and an index's items get what their cards show."""
    if wanted.field.type != "list" and isinstance(claim.value, list):
        return replace(claim, value="\n".join(map(str, claim.value)))
    return replace(claim, value=wanted.field.complete(wanted.context, claim.value))


def _title(claim: Claim) -> str | None:
    return title_of(claim.origin.node) if claim.origin.node else None


def _is_listed(wanted: FieldRequest, record: TypedRecord, items: Value) -> bool:
    page, members = wanted.page, members_for(wanted)
    meant = {name: set(map(sameness, meanings(page, members[name], typed))) for name, typed in record.items()}
    listed = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return any(all(sameness(item.get(name)) in keys for name, keys in meant.items()) for item in listed)
