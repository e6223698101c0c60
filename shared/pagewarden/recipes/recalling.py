"""The memory witness: where a field's recipe says that its value is, and how much speaks for that."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from pagewarden.kinds.definition import Field
from pagewarden.page import Page
from pagewarden.page.data import Datum, Origin
from pagewarden.page.heading import main_headings
from pagewarden.page.labels import label_key
from pagewarden.page.likeness import coverage, likeness
from pagewarden.page.nodes import contains, name_words
from pagewarden.page.prose import prose
from pagewarden.recipes.data_paths import data_at, state_places
from pagewarden.recipes.examples import spots_showing
from pagewarden.recipes.fingerprints import RULED_OUT, form_of, is_label, resemblance, surroundings
from pagewarden.recipes.locating import IN_THE_TREE, spots_at
from pagewarden.recipes.model import Among, FieldRecipe, Fingerprint, Locator
from pagewarden.recipes.selectors import counts_from_the_end, is_positional
from pagewarden.recipes.spots import MEMORY, Spot, claim_at, text_at
from pagewarden.recipes.twins import is_its_own, spots_named
from pagewarden.vocabulary import matcher
from pagewarden.witnesses.claim import Claim, Value
from pagewarden.witnesses.declared import snippet_of
from pagewarden.witnesses.regions import OTHER_ITEM

# The evidence that a value needs, and its lead over any other.
ENOUGH = 3.0
FIRM = 4.5
_LEAD = 1.0
# What a locator's match adds. A label's counts in the fingerprint.
_BY_NAME, _BY_POSITION, _AS_GIVEN = 2.5, 1.5, 3.5
# What other voices for the same value add.
_DECLARED, _WITNESSED, _BOTH = 3.0, 3.0, 3.5
_AS_LAST_TIME = 4.0
_UNDER_ITS_NAME = 3.0
# As at first sight, the declaration wins for a name, once no locator ties that to a heading.
_DECLARED_NAME = 7.0
_SHORTEST_TELLING_VALUE = 4
_MOST_CANDIDATES = 40
_LONGEST_VALUE = 300


@dataclass
class Sighted:
    """One value, at the spot that speaks for it best."""

    claim: Claim
    spot: Spot | None = None
    found: Fingerprint | None = None
    own_evidence: float = 0
    support: float = 0
    locators: list[Locator] = field(default_factory=list)

    @property
    def evidence(self) -> float:
        return self.own_evidence + self.support


@dataclass(frozen=True)
class Recall:
    best: Sighted | None
    # Why there is none.
    doubt: str = ""
    has_rivals: bool = False


def recall(
    page: Page, wanted: Field, recipe: FieldRecipe, witnessed: Claim | None = None, last: Value | None = None
) -> Recall:
    """By the locators; and unless the first of them is borne out, by everything that resembles the fingerprint."""
    located = _located(page, recipe)
    found = _chosen(_weighed(page, wanted, recipe, located, witnessed, None))
    if found.best and recipe.locators[0] in found.best.locators and found.best.evidence >= FIRM:
        return found
    for spot in _lookalikes(page, wanted, recipe, witnessed, last):
        located.setdefault(spot.key, (spot, []))
    found = _chosen(_weighed(page, wanted, recipe, located, witnessed, last))
    is_only_alike = found.best and found.best.spot and not found.best.locators and not found.best.support
    if is_only_alike and any(by and _is_vacated(page, recipe, spot, found.best) for spot, by in located.values()):
        return Recall(None)
    return found


def _is_vacated(page: Page, recipe: FieldRecipe, place: Spot, candidate: Sighted | None) -> bool:
    """The value's own element is still there, empty, and the candidate is only what stands next to it."""
    if candidate is None or candidate.spot is None or place.node.tag != recipe.fingerprint.tag or text_at(page, place):
        return False
    return place.node.parent is not None and contains(place.node.parent, candidate.spot.node)


def recall_by_locators(page: Page, wanted: Field, recipe: FieldRecipe) -> Recall:
    return _chosen(_weighed(page, wanted, recipe, _located(page, recipe), None, None))


Located = dict[Hashable, tuple[Spot, list[Locator]]]


def _located(page: Page, recipe: FieldRecipe) -> Located:
    located: Located = {}
    for locator in recipe.locators:
        for spot in spots_at(page, locator) if locator.way in IN_THE_TREE else ():
            located.setdefault(spot.key, (spot, []))[1].append(locator)
    return located


def _weighed(
    page: Page, wanted: Field, recipe: FieldRecipe, located: Located, witnessed: Claim | None, last: Value | None
) -> list[Sighted]:
    sighted = [each for spot, by in located.values() if (each := _at_spot(page, wanted, recipe, spot, by))]
    declared = list(_in_data(page, wanted, recipe))
    by_value: dict[Hashable, Sighted] = {}
    standing = [each for each in sighted if not each.claim.dismissed]
    refused = {wanted.key(each.claim.value) for each in sighted if each.claim.dismissed and each.locators}
    voices = [*declared, *([Sighted(witnessed)] if witnessed else [])]
    for each in sorted(standing, key=lambda each: -each.own_evidence) + voices:
        key = wanted.key(each.claim.value)
        if key in by_value:
            best = by_value[key]
            best.locators += [locator for locator in each.locators if locator not in best.locators]
        elif each.spot or key not in refused or wanted.type != "money":
            by_value[key] = each
    is_name_adrift = recipe.fingerprint.is_heading and not any(each.locators for each in standing)
    for key, each in by_value.items():
        is_declared = any(wanted.key(other.claim.value) == key for other in declared)
        is_witnessed = witnessed is not None and wanted.key(witnessed.value) == key
        each.support = _BOTH if is_declared and is_witnessed else _DECLARED * is_declared + _WITNESSED * is_witnessed
        each.own_evidence = max(0, each.own_evidence) if each.support else each.own_evidence
        if is_declared and is_name_adrift:
            each.support += _DECLARED_NAME
    # Yesterday's value may live on in a history, so it tells only where its place holds nothing like it.
    is_filled = any(each.locators and each.own_evidence >= ENOUGH for each in standing)
    if (
        last is not None
        and len(str(last)) >= _SHORTEST_TELLING_VALUE
        and not is_filled
        and wanted.key(last) in by_value
    ):
        by_value[wanted.key(last)].support += _AS_LAST_TIME
    return [*by_value.values(), *(each for each in sighted if each.claim.dismissed)]


def _at_spot(page: Page, wanted: Field, recipe: FieldRecipe, spot: Spot, by: list[Locator]) -> Sighted | None:
    known = recipe.fingerprint
    claim = claim_at(page, wanted, spot, known.tolerated)
    if claim is None or (is_label(spot) and label_key(text_at(page, spot)) in (known.label, *known.other_labels)):
        return None
    if spot.node.tag in ("th", "dt") and spot.node.tag != known.tag:
        return None
    found = surroundings(page, spot)
    if (alike := resemblance(known, found)) < RULED_OUT / 2:
        return None
    owned = [is_its_own(page, spot, each, may_be_renamed=known.is_labelled) for each in _bound_to(wanted, recipe)]
    if False in owned:
        return None
    is_named = bool(owned) and all(owned) and (found.label != known.label or not known.is_labelled)
    alike += _UNDER_ITS_NAME * is_named
    # Telling a card from the item is a guess, which yields to a label and a position that both still hold.
    if claim.dismissed == OTHER_ITEM and {"label", "path"} <= {each.way for each in by} and not wanted.checks:
        claim = replace(claim, dismissed=None)
    weights = sorted(map(_weight, by), reverse=True)
    # A name and a position that lead to one place are hardly two signs.
    return Sighted(claim, spot, found, alike + sum(weights[:1]) + sum(weights[1:]) / 3, 0, list(by))


def _bound_to(wanted: Field, recipe: FieldRecipe) -> list[Among]:
    """The names that a taught value goes with. "The latest" or a selector by position means whichever row is there."""
    first = recipe.locators[0]
    is_by_rank = matcher("lists", "ranks").search(name_words(wanted.name)) or (
        first.way == "given" and is_positional(first.at)
    )
    among = recipe.fingerprint.among if recipe.is_taught and not wanted.checks else []
    called = name_words(wanted.name)
    is_dated = wanted.type in ("date", "datetime")

    def is_meant(each: Among) -> bool:
        is_by_place = is_by_rank or each.is_newest or (is_dated and not recipe.fingerprint.is_labelled)
        return each.is_column or not is_by_place or coverage(each.name, called) == 1

    return list(filter(is_meant, among))


def _weight(locator: Locator) -> float:
    if locator.way == "given":
        return _BY_POSITION if is_positional(locator.at) and not counts_from_the_end(locator.at) else _AS_GIVEN
    return {"css": _BY_NAME, "path": _BY_POSITION}.get(locator.way, 0)


def _in_data(page: Page, wanted: Field, recipe: FieldRecipe) -> Iterator[Sighted]:
    """Declarations are one voice, that of the most carefully kept one which still speaks."""
    for locator in recipe.locators:
        if locator.way not in IN_THE_TREE:
            data = data_at(page, locator)
            moved = _moved(page, locator) if not data and page.json is not None else []
            claims = {wanted.key(c.value): c for datum in data or moved if (c := claim_of_datum(page, wanted, datum))}
            if len(claims) == 1:
                yield Sighted(claims.popitem()[1], locators=[] if moved else [locator])
                return


def claim_of_datum(page: Page, wanted: Field, datum: Datum) -> Claim | None:
    value = wanted.parse(datum.value, page)
    witness = MEMORY if datum.origin.source == "state" else "declared"
    return None if value is None else Claim(witness, value, datum.origin, snippet_of(datum))


def _moved(page: Page, locator: Locator) -> list[Datum]:
    """An answer that was wrapped or unwrapped: one path ends as the other does."""
    return [
        Datum(value, Origin("state", (block, *map(str, steps))))
        for block, steps, value in state_places(page)
        if (shared := min(len(steps), len(locator.steps))) and steps[-shared:] == locator.steps[-shared:]
    ]


def _lookalikes(
    page: Page, wanted: Field, recipe: FieldRecipe, witnessed: Claim | None, last: Value | None
) -> Iterable[Spot]:
    known, text = recipe.fingerprint, prose(page)
    if not known.tag:
        return []
    spots = [Spot(node) for node in main_headings(page)] if known.is_heading else []
    for value in (last, witnessed.value if witnessed else None):
        spots += spots_showing(page, wanted, [value])[:_MOST_CANDIDATES] if value is not None else []
    spots += [spot for each in _bound_to(wanted, recipe) for spot in spots_named(page, each)]
    if known.label and not any(locator.way == "label" for locator in recipe.locators):
        spots += spots_at(page, Locator(way="label", at=known.label))
    alike = {label_key(run) for _, run in text.short_runs(len(known.label) * 3) if likeness(run, known.label) >= 0.5}
    for label in sorted(alike - {known.label})[:_MOST_CANDIDATES] if known.is_labelled else ():
        spots += spots_at(page, Locator(way="label", at=label))
    if known.form not in ("", "…"):
        same_form = (n for n, run in text.short_runs(_LONGEST_VALUE) if form_of(run) == known.form)
        spots += [Spot(text.owners[n]) for n in same_form if text.extents[text.owners[n].mem_id] == (n, n + 1)][
            :_MOST_CANDIDATES
        ]
    if known.names:
        named = ", ".join(f'[class*="{name}" i]' for name in known.names if len(name) >= _SHORTEST_TELLING_VALUE)
        short = (n for n in page.body.css(f":is({named})") if len(text.text_in(n)) <= _LONGEST_VALUE) if named else ()
        spots += [Spot(node) for node in short][:_MOST_CANDIDATES]
    return spots


def _is_pointed_at(best: Sighted) -> bool:
    """Otherwise it is only alike, as any two amounts or dates are."""
    found = best.found
    return (
        bool(best.locators or best.support) or found is None or found.is_labelled or found.is_heading or not found.form
    )


def _chosen(sighted: list[Sighted]) -> Recall:
    ranked = sorted((each for each in sighted if not each.claim.dismissed), key=lambda each: -each.evidence)
    if not ranked or ranked[0].evidence < (ENOUGH if _is_pointed_at(ranked[0]) else FIRM):
        refused = next((each.claim.dismissed for each in sighted if each.locators and each.claim.dismissed), None)
        if refused:
            return Recall(None, f"its place holds a value, but {refused}")
        is_occupied = any(each.locators for each in ranked)
        return Recall(None, "what stands in its place is not like it" if is_occupied else "")
    best = ranked[0]
    for rival in ranked[1:]:
        is_part = best.spot and rival.spot and best.spot.overlaps(rival.spot)
        if best.evidence - rival.evidence < _LEAD and not is_part:
            return Recall(None, "two places are as like the remembered one", has_rivals=True)
    return Recall(best)
