"""The parts of a page that reading its values again would look at. While they are the same, so are the values."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import main_headings
from pagewarden.page.nodes import common_ancestor, lineage, small_box_around
from pagewarden.page.prose import prose
from pagewarden.page.state import blobs
from pagewarden.recipes.notes import Places
from pagewarden.recipes.rereading import Reread, is_awaited
from pagewarden.recipes.selectors import is_xpath
from pagewarden.recipes.substance import is_markup
from pagewarden.recipes.trails import trail_to
from pagewarden.values.stock import is_buy_control
from pagewarden.witnesses.regions import FURNITURE, OTHER_ITEM, why_elsewhere
from pagewarden.witnesses.shop.controls import buy_controls
from pagewarden.witnesses.shop.offers import CHOSEN_IN_FORMS, selected_ids

_MOST_PLACES = 300
_MOST_CONTROLS = 3
_LONGEST_CONTROL = 40


def places_of(page: Page, rereads: Iterable[Reread]) -> Places | None:
    """None where the values rest on the page as a whole, as a list does."""
    selectors = [CHOSEN_IN_FORMS] if selected_ids in page.views else []
    boxes = [small_box_around(page, node) for node in main_headings(page)]
    for each in rereads:
        if _rests_on_the_whole(each):
            return None
        selectors += _selectors(each)
        boxes += _boxes(page, each)
    boxes = _outermost(boxes)
    if not is_markup(page.snapshot) or len(boxes) > _MOST_PLACES or any(map(is_xpath, selectors)):
        return None
    return Places(boxes=[trail_to(page, box) for box in boxes], selectors=selectors)


def _rests_on_the_whole(reread: Reread) -> bool:
    """A lost or named value may come anywhere, and the names of a taught value's row and column may be far from it."""
    heard, recipe, field = reread.heard, reread.recipe, reread.question.field
    is_among_others = bool(recipe and recipe.is_taught and recipe.fingerprint.among and not field.checks)
    is_wanting = heard.is_lost or (not heard.value and not reread.question.is_a_kinds)
    return field.type == "list" or heard.by_list or is_wanting or is_among_others


def _selectors(reread: Reread) -> Iterator[str]:
    """A trail passes over a new entry of another class, which a selector by position takes."""
    locator, recipe = reread.heard.locator, reread.recipe
    if locator and (locator.way == "given" or (recipe and recipe.is_taught)):
        yield locator.at
    if reread.question.field.type == "url" and not reread.verdict.winner:
        yield "img[alt]"


def _boxes(page: Page, reread: Reread) -> Iterator[LexborNode]:
    claims = [claim for claim in reread.claims if claim.dismissed not in (OTHER_ITEM, FURNITURE)]
    # Declarations in attributes and scripts are compared wherever they stand.
    nodes = [node for claim in claims if (node := claim.origin.node) and claim.origin.source == "dom"]
    nodes += [node for claim in claims if claim.witness == "declared" and (node := claim.origin.shown_in)]
    if reread.heard.finders and nodes and reread.question.field.type in ("bool", "money"):
        # These finders weigh all that stands between the heading and the value.
        nodes.append(common_ancestor([*main_headings(page), *nodes]))
    yield from (small_box_around(page, node) for node in nodes)
    is_missing = is_awaited(reread.question) and not reread.verdict.winner
    if is_missing and reread.question.field.type == "bool":
        yield from _dormant_controls(page)
    if is_missing or any(claim.origin.source == "state" for claim in claims):
        yield from (blob.origin.node for blob in blobs(page) if blob.origin.attribute and blob.origin.node)


def _dormant_controls(page: Page) -> list[LexborNode]:
    """A change of class brings a disabled or hidden buy control to life."""
    text = prose(page)
    worded = (text.owners[number] for number, run in text.short_runs(_LONGEST_CONTROL) if is_buy_control(run))
    hidden = (node for node in worded if look_of(page, node).hidden and not why_elsewhere(page, node))
    return list(islice(chain((control.node for control in buy_controls(page)), hidden), _MOST_CONTROLS))


def _outermost(boxes: list[LexborNode]) -> list[LexborNode]:
    distinct = {box.mem_id: box for box in boxes}
    return [box for box in distinct.values() if sum(each.mem_id in distinct for each in lineage(box)) <= 1]
