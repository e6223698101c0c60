"""From an example, a selector or cited claims to a field's recipe."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

from pagewarden.errors import PageError
from pagewarden.extraction.amounts.minor_units import is_whole
from pagewarden.extraction.claims import MEMORY, Claim, Value
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Field
from pagewarden.extraction.objections import Placement
from pagewarden.extraction.recipes.fingerprint.line import remembered_line
from pagewarden.extraction.recipes.fingerprint.surroundings import fingerprint, label_of
from pagewarden.extraction.recipes.learn.examples import aptness, fitted, locations_showing, meanings
from pagewarden.extraction.recipes.learn.members import by_meaning
from pagewarden.extraction.recipes.locate.data_paths import data_at, declared_places, state_places
from pagewarden.extraction.recipes.locate.location import TextLocation, text_at
from pagewarden.extraction.recipes.locate.reading import claim_at, claim_of_datum
from pagewarden.extraction.recipes.locate.selectors import counts_from_the_end, selected
from pagewarden.extraction.recipes.locators import locator_for, locators_for
from pagewarden.records.recipe import MINOR_UNITS, FieldRecipe, Locator
from pagewarden.values.likeness import coverage

Taught = tuple[FieldRecipe, Claim]

_MOST_DECLARED = 3
_LONGEST_QUOTE = 80
_LONGEST_COMMONPLACE = 3
_AS_APT = 1
# How many times its own length a text may take when written with entities and tags.
_MOST_MARKUP = 2


def not_on_the_page(name: str, example: object) -> PageError:
    return PageError("invalid_request", f"examples.{name}: {str(example)[:_LONGEST_QUOTE]!r} is not on the page")


def from_example(page: Page, name: str, field: Field, example: object, selector: str | None) -> Taught:
    values = meanings(page, field, example)
    if not values:
        quoted = str(example)[:_LONGEST_QUOTE]
        raise PageError("invalid_request", f"examples.{name}: {quoted!r} cannot be read as a {field.type} value")
    pointed = (
        [location for each in selected(page, selector) for location in _fits(page, field, each, values)]
        if selector
        else []
    )
    locations = pointed or locations_showing(page, field, values)
    location = max(locations, key=lambda location: aptness(page, name, location), default=None)
    if location and not pointed:
        _refuse_guess(page, name, field, location, locations)
    claim = claim_at(page, field, location) if location else None
    if location and claim and claim.objection is not Placement.HIDDEN:
        return _at_location(page, name, field, location, claim)
    taught = next(filter(None, (in_data(page, name, field, value) for value in values)), None)
    if taught or (location and claim and (taught := _at_location(page, name, field, location, claim))):
        return taught
    raise not_on_the_page(name, example)


def _fits(page: Page, field: Field, location: TextLocation, values: Sequence[Value]) -> Iterator[TextLocation]:
    return filter(None, (fitted(page, field, location.node, value, location.attribute) for value in values))


def _refuse_guess(page: Page, name: str, field: Field, best: TextLocation, locations: Sequence[TextLocation]) -> None:
    """A "yes" or a "2" may stand beside many labels, which all mean something else."""
    if field.type != "bool" and len(text_at(page, best)) > _LONGEST_COMMONPLACE:
        return
    close = (location for location in locations if aptness(page, name, best) - aptness(page, name, location) < _AS_APT)
    labels = sorted({label for label, is_labelled in map(label_of, close) if is_labelled})
    if len(labels) > 1:
        beside = ", ".join(map(repr, labels[:_MOST_DECLARED]))
        cause = f"it stands in several places (beside {beside}); name the field as the page does, or add a selector"
        raise PageError("invalid_request", f"examples.{name}: {cause}")


def _at_location(page: Page, name: str, field: Field, location: TextLocation, claim: Claim) -> Taught:
    line = remembered_line(page, field, location, claim.value)
    found = fingerprint(page, location, claim.objection and claim.objection.code).model_copy(update={"line": line})
    declared = [] if field.type == "bool" else _declared(page, name, field, claim.value)
    locators = [*locators_for(page, location, found), *declared]
    if not locators:
        raise PageError("invalid_request", f"{name}: its value lies too deep in the page to be found again")
    return FieldRecipe(locators=locators, fingerprint=found), replace(claim, objection=None)


def _declared(page: Page, name: str, field: Field, value: Value) -> list[Locator]:
    """A short value may be declared by chance for something else, so then its key has to bear the field's name."""
    places: Iterable[tuple[Locator, Any]] = declared_places(page)
    if field.type != "text" or len(str(value)) <= _LONGEST_COMMONPLACE:
        places = (place for place in places if _bears_name(name, place[0]))
    else:
        places = (place for place in places if len(str(place[1])) <= _MOST_MARKUP * len(str(value)))
    key = field.key(value)
    same = list({str(each): each for each, raw in places if _has_key(page, field, raw, key)}.values())
    same.sort(key=lambda each: (each.way != "json-ld", not each.at.startswith("og:"), not _bears_name(name, each)))
    read = ((each, data_at(page, each)) for each in same)
    sound = (each for each, data in read if data and all(_has_key(page, field, d.value, key) for d in data))
    return list(islice(sound, _MOST_DECLARED))


def _bears_name(name: str, locator: Locator) -> bool:
    return any(coverage(name_words(name), name_words(str(step))) for step in (locator.at, *locator.steps))


def _has_key(page: Page, field: Field, raw: Any, key: Hashable) -> bool:
    parsed = None if isinstance(raw, list | dict) else field.parse(raw, page)
    return parsed is not None and field.key(parsed) == key


def in_data(page: Page, name: str, field: Field, value: Value) -> Taught | None:
    """For a value that only a declaration, script state or a JSON answer holds."""
    locators, key = _declared(page, name, field, value), field.key(value)
    if not locators:
        same = (place for place in state_places(page) if _has_key(page, field, place[2], key))
        found = [Locator(way="state", at=block, steps=steps) for block, steps, _ in islice(same, _LONGEST_QUOTE)]
        found += _in_minor_units(page, value) if field.type == "money" else []
        best = sorted(found, key=lambda locator: not _bears_name(name, locator))[:1]
        locators = [by_meaning(page, field, each, is_taught_now=True) for each in best]
    for datum in data_at(page, locators[0]) if locators else ():
        if (claim := claim_of_datum(page, field, datum)) and field.key(claim.value) == key:
            return FieldRecipe(locators=locators), claim
    return None


def _in_minor_units(page: Page, amount: Value) -> list[Locator]:
    """The places that give an amount as a whole number of hundredths or thousandths."""
    wholes = {Decimal(str(amount)).scaleb(places): places for places in (3, 2)}
    return [
        Locator(way="state", at=block, steps=[*steps, {MINOR_UNITS: str(wholes[Decimal(raw)])}])
        for block, steps, raw in state_places(page)
        if is_whole(raw) and Decimal(raw) in wholes
    ][:_LONGEST_QUOTE]


def location_of_claims(page: Page, field: Field, claims: Sequence[Claim]) -> TextLocation | None:
    """Where one of the claims can be read again, with no objection."""
    for claim in sorted(claims, key=lambda claim: claim.witness == "declared"):
        origin = claim.origin
        is_in_sight = origin.node is not None and (origin.source == "dom" or origin.shown_in is not None)
        if (
            is_in_sight
            and origin.node
            and (location := fitted(page, field, origin.node, claim.value, origin.attribute))
        ):
            again = claim_at(page, field, location)
            if again and not again.objection:
                return location
    return None


def from_claims(
    page: Page, name: str, field: Field, claims: Sequence[Claim], *, may_search: bool = True
) -> FieldRecipe | None:
    """The claims give one value. None if no locator reproduces it. To search all of script state is slow."""
    if location := location_of_claims(page, field, claims):
        return from_location(page, name, field, location)
    if locators := _declared(page, name, field, claims[0].value):
        return FieldRecipe(locators=locators)
    taught = in_data(page, name, field, claims[0].value) if may_search else None
    return taught[0] if taught else None


def from_location(
    page: Page, name: str, field: Field, location: TextLocation, tolerated: str | None = None
) -> FieldRecipe | None:
    claim, found = claim_at(page, field, location, tolerated), fingerprint(page, location, tolerated)
    locators = locators_for(page, location, found)
    if claim is None or not locators:
        return None
    return FieldRecipe(locators=[*locators, *_declared(page, name, field, claim.value)], fingerprint=found)


def from_selector(page: Page, name: str, field: Field, selector: str) -> Taught | None:
    locations = [_linked(location) if field.type == "url" else location for location in selected(page, selector)]
    if claim := joined_texts(page, field, locations):
        return FieldRecipe(locators=[Locator(way="given", at=selector)]), claim
    read = [(location, claim) for location in locations if (claim := claim_at(page, field, location))]
    # What a user points at for a field of their own may well lie in a menu or a footer.
    standing = [entry for entry in read if not entry[1].objection] or ([] if field.checks else read)
    if len({field.key(claim.value) for _, claim in standing}) != 1:
        return None
    location, claim = standing[0]
    recipe, claim = _at_location(page, name, field, location, claim)
    given = locator_for(replace(location, run=None), "given", selector)
    # A path counts from the start, and would stay behind when "the last" of a growing list moves on.
    is_last = counts_from_the_end(selector)
    own = [each for each in recipe.locators if each.at != selector and not (is_last and each.way == "path")]
    return recipe.model_copy(update={"locators": [given, *own]}), claim


def _linked(location: TextLocation) -> TextLocation:
    link = None if location.attribute else location.node.css_first(":is([href], [src])")
    return TextLocation(link, attribute="href" if "href" in link.attrs else "src") if link else location


def joined_texts(page: Page, field: Field, locations: Sequence[TextLocation]) -> Claim | None:
    """A selector that matches several elements gives a text field all their texts, a line each."""
    if field.type != "text" or len(locations) < 2:
        return None
    claims = [
        claim
        for location in locations
        if (claim := claim_at(page, field, location)) and claim.objection is not Placement.HIDDEN
    ]
    if len(claims) < 2:
        return None
    return Claim(
        MEMORY, "\n".join(str(c.value) for c in claims), Origin("dom", node=locations[0].node), claims[0].snippet
    )
