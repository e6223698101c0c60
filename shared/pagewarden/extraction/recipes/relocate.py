"""Finds a remembered value on a page: by its locators, or after a redesign by whatever resembles its place."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice

from pagewarden.extraction.amounts.minor_units import in_units, is_whole
from pagewarden.extraction.claims import Claim, Value
from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.labels import label_key
from pagewarden.extraction.documents.nodes import contains, name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.features import Weights
from pagewarden.extraction.fields import Field
from pagewarden.extraction.objections import Objection, Placement, RecipeDoubt
from pagewarden.extraction.recipes.fingerprint.amount_words import as_taught, weighed_by_words
from pagewarden.extraction.recipes.fingerprint.continuity import (
    Continuity,
    Past,
    Place,
    continuity,
    is_named_for_a_rank,
)
from pagewarden.extraction.recipes.fingerprint.line import locations_worded
from pagewarden.extraction.recipes.fingerprint.row_context import is_its_own, locations_named
from pagewarden.extraction.recipes.fingerprint.surroundings import form_of, is_label, resemblance, surroundings
from pagewarden.extraction.recipes.learn.examples import locations_showing
from pagewarden.extraction.recipes.learn.members import by_meaning
from pagewarden.extraction.recipes.locate.data_paths import data_at, data_within, state_places
from pagewarden.extraction.recipes.locate.location import TextLocation, text_at
from pagewarden.extraction.recipes.locate.reading import claim_at, claim_of_datum
from pagewarden.extraction.recipes.locate.selectors import counts_from_the_end, is_positional
from pagewarden.extraction.recipes.locators import IN_THE_TREE, locations_at
from pagewarden.records.recipe import FieldRecipe, Fingerprint, Locator, RowKey
from pagewarden.values.likeness import coverage, likeness

# The evidence that a value needs, and its lead over any other.
_ENOUGH = 3.0
_FIRM = 4.5
_LEAD = 1.0
_WEIGHTS = Weights(__package__, "match")
_SHORTEST_TELLING_VALUE = 4
_MOST_CANDIDATES = 40
_LONGEST_VALUE = 300


@dataclass
class Match:
    """One value, at the location that speaks for it best."""

    claim: Claim
    location: TextLocation | None = None
    found: Fingerprint | None = None
    own_evidence: float = 0
    support: float = 0
    locators: list[Locator] = field(default_factory=list)
    line: Continuity = Continuity.UNBROKEN

    @property
    def evidence(self) -> float:
        return self.own_evidence + self.support

    @property
    def is_worded(self) -> bool:
        return self.line in (Continuity.SAME_LINE, Continuity.SAME_CLAUSE)

    def is_led_by(self, recipe: FieldRecipe) -> bool:
        """Whether the recipe's first locator gives it, so that no repair is needed."""
        return recipe.locators[0] in self.locators

    def is_firm(self, recipe: FieldRecipe) -> bool:
        return self.own_evidence >= _FIRM and self.is_led_by(recipe)

    def rivals(self, other: "Match") -> bool:
        """Whether another match is too close to tell apart. A part of the same text is no rival."""
        is_part = self.location and other.location and self.location.overlaps(other.location)
        return self.evidence - other.evidence < _LEAD and not is_part


@dataclass(frozen=True)
class Relocation:
    # One value, or two that are equally like the remembered one, or none.
    matches: Sequence[Match] = ()
    # What is wrong with the value that its place holds.
    doubt: Objection | None = None

    @property
    def best(self) -> Match | None:
        return self.matches[0] if len(self.matches) == 1 else None


def locate(page: Page, wanted: Field, recipe: FieldRecipe, heuristic: Claim | None = None) -> Relocation:
    """By the recipe's locators alone. `heuristic` is the claim that the heuristic witnesses would ship."""
    return _chosen(_weighed(page, wanted, recipe, _located(page, recipe), heuristic, Past()))


def relocate(page: Page, wanted: Field, recipe: FieldRecipe, heuristic: Claim | None, past: Past) -> Relocation:
    """As `locate`, and unless the first locator is borne out, by everything that resembles the fingerprint."""
    located = _located(page, recipe)
    found = _chosen(_weighed(page, wanted, recipe, located, heuristic, past))
    best = found.best
    # A line that has only a part of the words may be outdone by one that has them all.
    if best and best.is_firm(recipe) and best.line is not Continuity.SAME_CLAUSE:
        return found
    for location in _lookalikes(page, wanted, recipe, heuristic, past):
        located.setdefault(location.mem_id, (location, []))
    found = _chosen(_weighed(page, wanted, recipe, located, heuristic, past))
    if (best := found.best) and best.location and not (best.locators or best.support or best.is_worded):
        places = (place for place, by in located.values() if by)
        return Relocation() if any(_is_vacated(page, recipe, each, best.location) for each in places) else found
    return found


def _is_vacated(page: Page, recipe: FieldRecipe, place: TextLocation, candidate: TextLocation) -> bool:
    """The value's own element is still there, empty, and the candidate is only what stands next to it."""
    is_empty = place.node.tag == recipe.fingerprint.tag and not text_at(page, place)
    return is_empty and place.node.parent is not None and contains(place.node.parent, candidate.node)


Located = dict[Hashable, tuple[TextLocation, list[Locator]]]


def _located(page: Page, recipe: FieldRecipe) -> Located:
    located: Located = {}
    for locator in recipe.locators:
        for location in locations_at(page, locator) if locator.way in IN_THE_TREE else ():
            located.setdefault(location.mem_id, (location, []))[1].append(locator)
    return located


def _weighed(
    page: Page, wanted: Field, recipe: FieldRecipe, located: Located, heuristic: Claim | None, past: Past
) -> list[Match]:
    last, declared = past.value, list(_in_data(page, wanted, recipe, past.value))
    voices = [*declared, *([Match(heuristic)] if heuristic else [])]
    found = (_at_location(page, wanted, recipe, past, location, by) for location, by in located.values())
    matches = _continuous(wanted, [each for each in found if each], voices)
    by_value: dict[Hashable, Match] = {}
    standing = [each for each in matches if not each.claim.objection]
    refused = {wanted.key(each.claim.value) for each in matches if each.claim.objection and each.locators}
    for each in sorted(standing, key=lambda each: -each.own_evidence) + voices:
        key = wanted.key(each.claim.value)
        if key in by_value:
            best = by_value[key]
            best.locators += [locator for locator in each.locators if locator not in best.locators]
        elif each.location or key not in refused or wanted.type != "money":
            by_value[key] = each
    is_name_adrift = recipe.fingerprint.is_heading and not any(each.locators for each in standing)
    # Yesterday's value may live on in a history, so it tells only where its place holds nothing like it.
    is_filled = any(each.locators and each.own_evidence >= _ENOUGH for each in standing)
    last_key = None if last is None or is_filled or len(str(last)) < _SHORTEST_TELLING_VALUE else wanted.key(last)
    for key, each in by_value.items():
        is_declared = any(wanted.key(other.claim.value) == key for other in declared)
        is_heuristic = heuristic is not None and wanted.key(heuristic.value) == key
        each.own_evidence = max(0, each.own_evidence) if is_declared or is_heuristic else each.own_evidence
        features = {
            "declared_or_heuristic": is_declared or is_heuristic,
            "declared_and_heuristic": is_declared and is_heuristic,
            "declared_name": is_declared and is_name_adrift,
            "as_last_time": key == last_key,
        }
        each.support = _WEIGHTS.score(features)
    return [*by_value.values(), *(each for each in matches if each.claim.objection)]


def _continuous(wanted: Field, matches: list[Match], voices: list[Match]) -> list[Match]:
    """Without the value's neighbours, and with an objection to other words, unless another witness gives the value."""
    backed = {wanted.key(each.claim.value) for each in voices}
    has_own_line = any(each.line is Continuity.SAME_LINE and not each.claim.objection for each in matches)
    kept = []
    for each in matches:
        is_outdone = has_own_line and each.line is Continuity.SAME_CLAUSE
        if wanted.key(each.claim.value) not in backed:
            if each.line is Continuity.NEIGHBOUR or is_outdone:
                continue
            if each.line is Continuity.BROKEN:
                each.claim = replace(each.claim, objection=each.claim.objection or RecipeDoubt.OTHER_WORDS)
        kept.append(each)
    return kept


def _keeps_its_line(wanted: Field, recipe: FieldRecipe) -> bool:
    """A kind's checks know its price better than a line does, unless the lesson was to mean another amount."""
    return recipe.is_taught and (not wanted.checks or recipe.heuristics == "disagreed")


def _at_location(
    page: Page, wanted: Field, recipe: FieldRecipe, past: Past, location: TextLocation, by: list[Locator]
) -> Match | None:
    known = recipe.fingerprint
    claim = claim_at(page, wanted, location, known.tolerated)
    if claim is None or (
        is_label(location) and label_key(text_at(page, location)) in (known.label, *known.other_labels)
    ):
        return None
    if location.node.tag in ("th", "dt") and location.node.tag != known.tag:
        return None
    found = surroundings(page, location)
    if (alike := resemblance(known, found)) is None:
        return None
    if wanted.type == "money" and wanted.checks and (claim.objection or claim.value != past.value):
        claim = as_taught(page, claim, known) if by and recipe.heuristics == "disagreed" else claim
        claim = weighed_by_words(page, claim, known, found)
    owned = [is_its_own(page, location, each, may_be_renamed=known.is_labelled) for each in _bound_to(wanted, recipe)]
    if False in owned:
        return None
    is_in_its_row = bool(owned) and all(owned)
    is_named = is_in_its_row and (found.label != known.label or not known.is_labelled)
    line = Continuity.UNBROKEN
    if _keeps_its_line(wanted, recipe):
        line = continuity(Place(page, wanted, recipe, past, location, claim.value, found, by, is_in_its_row))
    is_worded = {"same_line": line is Continuity.SAME_LINE, "same_clause": line is Continuity.SAME_CLAUSE}
    alike += _WEIGHTS.score({"in_its_row": is_named, **is_worded})
    # Telling a card from the item is a guess, which yields to a label and a position that both still hold.
    if claim.objection is Placement.OTHER_ITEM and {"label", "path"} <= {each.way for each in by} and not wanted.checks:
        claim = replace(claim, objection=None)
    weights = sorted(map(_weight, by), reverse=True)
    # A name and a position that lead to one place are hardly two signs.
    return Match(claim, location, found, alike + sum(weights[:1]) + sum(weights[1:]) / 3, 0, list(by), line)


def _bound_to(wanted: Field, recipe: FieldRecipe) -> list[RowKey]:
    """The names that a taught value goes with. "The latest" or a selector by position means whichever row is there."""
    first = recipe.locators[0]
    is_by_rank = is_named_for_a_rank(wanted) or (first.way == "given" and is_positional(first.at))
    row_keys = recipe.fingerprint.row_keys if recipe.is_taught and not wanted.checks else []
    called = name_words(wanted.name)
    is_dated = wanted.type in ("date", "datetime")

    def is_meant(each: RowKey) -> bool:
        is_by_place = is_by_rank or each.is_newest or (is_dated and not recipe.fingerprint.is_labelled)
        return each.is_column or not is_by_place or coverage(each.name, called) == 1

    return list(filter(is_meant, row_keys))


def _weight(locator: Locator) -> float:
    is_given = locator.way == "given"
    is_by_position = locator.way == "path" or (
        is_given and is_positional(locator.at) and not counts_from_the_end(locator.at)
    )
    features = {
        "by_name": locator.way == "css",
        "by_position": is_by_position,
        "by_the_users_selector": is_given and not is_by_position,
    }
    return _WEIGHTS.score(features)


def _in_data(page: Page, wanted: Field, recipe: FieldRecipe, last: Value | None) -> Iterator[Match]:
    """Declarations are one voice, that of the most carefully kept one which still speaks."""
    for locator in recipe.locators:
        if locator.way not in IN_THE_TREE:
            meant = by_meaning(page, wanted, locator, is_taught_now=False) if recipe.is_taught else locator
            data = data_at(page, meant) or (_moved(page, wanted, locator, last) if page.is_data else [])
            if wanted.type == "money" and recipe.is_taught and any(_has_turned_to_cents(each, last) for each in data):
                data = [in_units(each, 2) for each in data if is_whole(each.value)]
            is_held = meant is locator and data == data_at(page, locator)
            claims = {wanted.key(c.value): c for datum in data if (c := claim_of_datum(page, wanted, datum))}
            if len(claims) == 1:
                yield Match(claims.popitem()[1], locators=[locator] if is_held else [])
                return


def _has_turned_to_cents(datum: Datum, last: Value | None) -> bool:
    """No price is multiplied by exactly a hundred."""
    return isinstance(last, Decimal) and last > 0 and is_whole(datum.value) and Decimal(datum.value) == last * 100


def _moved(page: Page, wanted: Field, locator: Locator, last: Value | None) -> list[Datum]:
    """An answer that was wrapped or unwrapped: one path ends as the other does. If rewrapped, its value must stand."""
    for start in range(len(locator.steps)):
        rank = locator.rank and locator.rank.model_copy(update={"step": locator.rank.step - start})
        # Only keys are dropped: without its member, a path would lead into any member.
        if start and not isinstance(locator.steps[start - 1], str):
            break
        inner = locator.model_copy(update={"steps": locator.steps[start:], "rank": rank})
        roots = (Datum(value, Origin("state", (block, *map(str, steps)))) for block, steps, value in state_places(page))
        if found := data_within(list(islice(roots, 1 if start else None)), inner):
            return found
    keys = (place for place in state_places(page) if all(isinstance(step, str) for step in (*place[1], *locator.steps)))
    found = [
        Datum(raw, Origin("state", (at, *map(str, steps))))
        for at, steps, raw in keys
        if steps[-1:] == locator.steps[-1:]
    ]
    return found if len(found) == 1 and last is not None and wanted.parse(found[0].value, page) == last else []


def _lookalikes(
    page: Page, wanted: Field, recipe: FieldRecipe, heuristic: Claim | None, past: Past
) -> Iterable[TextLocation]:
    known, text = recipe.fingerprint, prose(page)
    if not known.tag:
        return []
    locations = [TextLocation(node) for node in main_headings(page)] if known.is_heading else []
    for value in (past.value, heuristic.value if heuristic else None):
        locations += locations_showing(page, wanted, [value])[:_MOST_CANDIDATES] if value is not None else []
    locations += [location for each in _bound_to(wanted, recipe) for location in locations_named(page, each)]
    for line in filter(None, (past.line, known.line) if _keeps_its_line(wanted, recipe) else ()):
        locations += locations_worded(page, wanted, line, recipe.locators[0])
    if known.label and not any(locator.way == "label" for locator in recipe.locators):
        locations += locations_at(page, Locator(way="label", at=known.label))
    alike = {label_key(run) for _, run in text.short_runs(len(known.label) * 3) if likeness(run, known.label) >= 0.5}
    for label in sorted(alike - {known.label})[:_MOST_CANDIDATES] if known.is_labelled else ():
        locations += locations_at(page, Locator(way="label", at=label))
    if known.form not in ("", "…"):
        same_form = (n for n, run in text.short_runs(_LONGEST_VALUE) if form_of(run) == known.form)
        locations += [
            TextLocation(text.owners[n]) for n in same_form if text.extents[text.owners[n].mem_id] == (n, n + 1)
        ][:_MOST_CANDIDATES]
    if known.names:
        named = ", ".join(f'[class*="{name}" i]' for name in known.names if len(name) >= _SHORTEST_TELLING_VALUE)
        short = (n for n in page.body.css(f":is({named})") if len(text.text_in(n)) <= _LONGEST_VALUE) if named else ()
        locations += [TextLocation(node) for node in short][:_MOST_CANDIDATES]
    return locations


def _is_pointed_at(best: Match) -> bool:
    """Otherwise it is only alike, as any two amounts or dates are."""
    found = best.found
    if found is None or best.locators or best.support or best.is_worded:
        return True
    return found.is_labelled or found.is_heading or not found.form


def _chosen(matches: list[Match]) -> Relocation:
    ranked = sorted((each for each in matches if not each.claim.objection), key=lambda each: -each.evidence)
    if not ranked or ranked[0].evidence < (_ENOUGH if _is_pointed_at(ranked[0]) else _FIRM):
        refused = next((each.claim.objection for each in matches if each.locators and each.claim.objection), None)
        return Relocation(doubt=refused or (RecipeDoubt.UNLIKE if any(each.locators for each in ranked) else None))
    return Relocation([ranked[0], *[rival for rival in ranked[1:] if ranked[0].rivals(rival)][:1]])
