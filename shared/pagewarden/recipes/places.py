"""The parts of a page that reading its values again would look at. While they are the same, so are the values."""

from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.heading import main_headings
from pagewarden.page.nodes import common_ancestor, lineage, small_box_around
from pagewarden.page.state import blobs
from pagewarden.recipes.notes import Places
from pagewarden.recipes.rereading import Reread, is_awaited
from pagewarden.recipes.selectors import is_xpath
from pagewarden.recipes.substance import is_markup
from pagewarden.recipes.trails import trail_to
from pagewarden.witnesses.regions import FURNITURE, OTHER_ITEM
from pagewarden.witnesses.shop.offers import CHOSEN_IN_FORMS, selected_ids

_MOST_PLACES = 30


def places_of(page: Page, rereads: Iterable[Reread]) -> Places | None:
    """None where the values rest on the page as a whole, as a list does."""
    selectors = [CHOSEN_IN_FORMS] if selected_ids in page.views else []
    boxes = [small_box_around(node) for node in main_headings(page)]
    for each in rereads:
        if each.question.field.type == "list" or each.heard.by_list:
            return None
        if (locator := each.heard.locator) and locator.way == "given":
            selectors.append(locator.at)
        boxes += _boxes(page, each)
    boxes = _outermost(boxes)
    if not is_markup(page.snapshot) or len(boxes) > _MOST_PLACES or any(map(is_xpath, selectors)):
        return None
    return Places(boxes=list(map(trail_to, boxes)), selectors=selectors)


def _boxes(page: Page, reread: Reread) -> Iterator[LexborNode]:
    claims = [claim for claim in reread.claims if claim.dismissed not in (OTHER_ITEM, FURNITURE)]
    # Declarations in attributes and scripts are compared wherever they stand.
    nodes = [node for claim in claims if (node := claim.origin.node) and claim.origin.source == "dom"]
    nodes += [node for claim in claims if claim.witness == "declared" and (node := claim.origin.shown_in)]
    if reread.heard.finders and nodes and reread.question.field.type in ("bool", "money"):
        # These finders weigh all that stands between the heading and the value.
        nodes.append(common_ancestor([*main_headings(page), *nodes]))
    yield from map(small_box_around, nodes)
    is_missing = is_awaited(reread.question) and not reread.verdict.winner
    if is_missing or any(claim.origin.source == "state" for claim in claims):
        yield from (blob.origin.node for blob in blobs(page) if blob.origin.attribute and blob.origin.node)


def _outermost(boxes: list[LexborNode]) -> list[LexborNode]:
    distinct = {box.mem_id: box for box in boxes}
    return [box for box in distinct.values() if sum(each.mem_id in distinct for each in lineage(box)) <= 1]
