"""The one classifier of page regions: which parts are the page's own content or item, and what the others are."""

import re
from collections import Counter, defaultdict
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.cards import is_strip_heading, presents_others
from pagewarden.extraction.documents.heading import around_heading
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import HEADING_TAGS, inherited, lineage, names_of, without_states
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.objections import Placement
from pagewarden.values.vocabulary import compile_phrases, fold, matcher, phrases

_MENU_ROLES = frozenset(("navigation", "banner", "contentinfo", "menu"))
_SIDE_TAGS = frozenset(("footer", "aside", "dialog"))
_SIDE_ROLES = frozenset(("complementary", "dialog", "alertdialog"))
_MARKING_TAGS = _SIDE_TAGS | {"nav", "header"}
_BOXES_WITH_FOOTERS = frozenset(("main", "article", "section", "form", "aside"))
_CONTROLS = frozenset(("a", "button", "option", "label", "select"))
_MOSTLY_LINKS = 0.4
_LESSER_PART = 0.5
_LONGEST_STRIP_HEADING = 70
_MOST_STRIPS = 50
_MOST_COPIES = 2
# A heading may share its box with a link or two; the strip is the first box that holds more.
_SHORTEST_STRIP = 40


class Region(StrEnum):
    """A part of a page that may not be what it is about. `page_parts.toml` has the names by which each is known."""

    MENU = auto()  # the site's navigation and footer
    BANNER = auto()  # its header, announcements and cart
    OVERLAY = auto()  # consent and newsletter boxes
    SIDE = auto()  # side columns, pop-ups and a box's own footer
    RELATED = auto()  # strips of other items
    PROMOTED = auto()  # carousels and cards
    COMMENTS = auto()  # what visitors wrote


# A list is made of cards and a notice may stand in a banner, while an item's price often stands in a side column.
OUTSIDE_THE_CONTENT = (Region.RELATED, Region.MENU, Region.SIDE, Region.OVERLAY)
OUTSIDE_THE_ITEM = (Region.MENU, Region.BANNER, Region.RELATED, Region.COMMENTS, Region.PROMOTED)

_OBJECTIONS = {
    Region.RELATED: Placement.OTHER_ITEM,
    Region.PROMOTED: Placement.OTHER_ITEM,
    Region.COMMENTS: Placement.COMMENT,
}


def region_of(page: Page, node: LexborNode, among: tuple[Region, ...]) -> Region | None:
    """The outermost of these regions that a node lies in. Costs a step for each ancestor that is new to it."""

    def within(outer: Region | None, each: LexborNode) -> Region | None:
        return outer if outer and not _is_frame(page, each) else own_region(page, each, among)

    return inherited(node, _known_regions(page)[among], None, within)


def own_region(page: Page, node: LexborNode, among: tuple[Region, ...]) -> Region | None:
    """The first of these regions that an element is itself, whatever it lies in."""
    if _is_frame(page, node):
        return None
    names = names_of(node)
    if node.tag in _MARKING_TAGS or "role" in node.attrs or _may_name_a_region(names):
        return next((each for each in among if _is(page, node, names, each)), None)
    # Most elements have no such mark, and only their form can tell.
    return Region.PROMOTED if Region.PROMOTED in among and presents_others(page, node) else None


def why_elsewhere(page: Page, node: LexborNode) -> Placement | None:
    """Why a node is no part of the main item, if it is not."""
    region = region_of(page, node, OUTSIDE_THE_ITEM)
    return _OBJECTIONS.get(region, Placement.FURNITURE) if region else None


def why_unseen(page: Page, node: LexborNode) -> Placement | None:
    """Why a visitor would not take the node for a statement about the item. Any visible value must pass this."""
    look = look_of(page, node)
    return Placement.HIDDEN if look.hidden else why_elsewhere(page, node) or (Placement.STRUCK if look.struck else None)


@computed_once
def _known_regions(_page: Page) -> dict[tuple[Region, ...], dict[int, Region | None]]:
    return defaultdict(dict)


def _is_frame(page: Page, node: LexborNode) -> bool:
    return node.tag in ("body", "main") or node.mem_id in around_heading(page)


def _is(page: Page, node: LexborNode, names: str, region: Region) -> bool:
    named = bool(names) and region is not Region.MENU and is_named(names, "page_parts", region)
    match region:
        case Region.MENU:
            return node.tag == "nav" or node.attrs.sget("role") in _MENU_ROLES or _is_sites(page, node, "footer")
        case Region.BANNER:
            return named or _is_sites(page, node, "header")
        case Region.SIDE:
            named = named or (is_named(names, "page_parts", "menus") and _is_made_of_links(page, node))
            is_marked = node.tag in _SIDE_TAGS or node.attrs.sget("role") in _SIDE_ROLES
            return is_marked or (named and share_of_text(page, node) < _LESSER_PART)
        case Region.PROMOTED:
            return named or presents_others(page, node)
    return named


def _is_sites(page: Page, node: LexborNode, tag: str) -> bool:
    """A buy box may have a header and a footer of its own."""
    boxes = (each for each in lineage(node) if each.tag in _BOXES_WITH_FOOTERS)
    return node.tag == tag and not any(each.mem_id in around_heading(page) for each in boxes)


@lru_cache(maxsize=8192)
def _may_name_a_region(names: str) -> bool:
    return bool(_region_names().search(without_states(names)))


@cache
def _region_names() -> re.Pattern[str]:
    keys = ("menus", *(each for each in Region if each is not Region.MENU))
    return compile_phrases(name for key in keys for name in phrases("page_parts", "names", key))


@lru_cache(maxsize=8192)
def is_named(names: str, vocabulary: str, key: str) -> bool:
    """Whether the result of `names_of` holds a word of one of a vocabulary's lists of names."""
    return bool(matcher(vocabulary, "names", key).search(without_states(names)))


def _is_made_of_links(page: Page, node: LexborNode) -> bool:
    text = prose(page)
    return sum(map(text.length_of, node.css(":is(a, button)"))) >= _MOSTLY_LINKS * text.length_of(node)


def share_of_text(page: Page, node: LexborNode) -> float:
    return prose(page).length_of(node) / max(1, len(prose(page).text))


@computed_once
def headed_strips(page: Page) -> list[range]:
    """The stretches of the page's prose that stand under a heading such as "Similar homes"."""
    text = prose(page)
    headings = [
        (number, run)
        for number, run in text.short_runs(_LONGEST_STRIP_HEADING)
        if is_strip_heading(fold(run)) and _is_heading(page, text.owners[number])
    ]
    copies = Counter(run for _, run in headings)
    strips = []
    for number, run in headings[:_MOST_STRIPS]:
        start = text.starts[number]
        ends = (text.span(node)[1] for node in lineage(text.owners[number]))
        end = next((end for end in ends if end > start + len(run) + _SHORTEST_STRIP), len(text.text))
        if copies[run] <= _MOST_COPIES:
            strips.append(range(start, end))
    return strips


def _is_heading(page: Page, node: LexborNode) -> bool:
    near = list(islice(lineage(node), 3))
    if node.mem_id in around_heading(page) or look_of(page, node).hidden or node.css_first("a"):
        return False
    if any(each.tag in _CONTROLS or each.tag == "h1" for each in near):
        return False
    return any(each.tag in HEADING_TAGS for each in near) or is_named(names_of(node), "page_parts", "titles")


def is_own_content(page: Page, node: LexborNode, offset: int | None = None) -> bool:
    """Whether a visitor sees this node, or this place in the prose within it, as part of what the page is about."""
    if region_of(page, node, OUTSIDE_THE_CONTENT) or look_of(page, node).hidden:
        return False
    place = prose(page).span(node)[0] if offset is None else offset
    return not any(place in strip for strip in headed_strips(page))


@computed_once
def own_length(page: Page) -> int:
    """The characters of the page's own content."""
    text = prose(page)
    runs = zip(text.runs, text.owners, text.starts, strict=True)
    return sum(len(run) + 1 for run, node, start in runs if node.tag != "option" and is_own_content(page, node, start))
