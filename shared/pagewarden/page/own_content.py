"""Which parts of a page are its own content, and which are furniture or strips of other items."""

from collections import Counter
from functools import lru_cache
from typing import Literal

from selectolax.lexbor import LexborNode

from pagewarden.memoising import computed_once
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import around_heading
from pagewarden.page.model import Page
from pagewarden.page.nodes import HEADING_TAGS, inherited, lineage, names_of, without_states
from pagewarden.page.prose import prose
from pagewarden.vocabulary import fold, matcher

Region = Literal["content", "furniture", "strips", "overlays"]

_FURNITURE_TAGS = frozenset(("nav", "footer", "aside", "dialog"))
_FURNITURE_ROLES = frozenset(("navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog", "menu"))
_CONTROLS = frozenset(("a", "button", "option", "label", "select"))
_MOSTLY_LINKS = 0.4
_LESSER_PART = 0.5
_LONGEST_STRIP_HEADING = 70
_MOST_STRIPS = 50
_MOST_COPIES = 2
# A heading may share its box with a link or two; the strip is the first box that holds more.
_SHORTEST_STRIP = 40


@lru_cache(maxsize=8192)
def is_named(names: str, vocabulary: str, key: str) -> bool:
    """Whether the result of `names_of` holds a word of one of a vocabulary's lists of names."""
    return bool(matcher(vocabulary, "names", key).search(without_states(names)))


def own_region(page: Page, node: LexborNode) -> Region:
    """What this element is, whatever it lies in. One that holds the main heading is always content."""
    if node.tag in ("body", "main") or node.mem_id in around_heading(page):
        return "content"
    names = names_of(node)
    if names and is_named(names, "page_parts", "strips"):
        return "strips"
    if node.tag in _FURNITURE_TAGS or node.attrs.sget("role") in _FURNITURE_ROLES:
        return "furniture"
    if names and is_named(names, "page_parts", "overlays"):
        return "overlays"
    is_furniture = is_named(names, "page_parts", "furniture") or (
        is_named(names, "page_parts", "menus") and _is_made_of_links(page, node)
    )
    return "furniture" if is_furniture and share_of_text(page, node) < _LESSER_PART else "content"


def _is_made_of_links(page: Page, node: LexborNode) -> bool:
    text = prose(page)
    start, end = text.span(node)
    spans = (text.span(control) for control in node.css(":is(a, button)"))
    return sum(last - first for first, last in spans) >= _MOSTLY_LINKS * (end - start)


def region_of(page: Page, node: LexborNode) -> Region:
    """Costs one step for each ancestor that has not been asked about before."""

    def within(outer: Region, each: LexborNode) -> Region:
        return own_region(page, each) if outer == "content" else outer

    return inherited(node, _known_regions(page), "content", within)


@computed_once
def _known_regions(_page: Page) -> dict[int, Region]:
    return {}


def share_of_text(page: Page, node: LexborNode) -> float:
    start, end = prose(page).span(node)
    return (end - start) / max(1, len(prose(page).text))


@computed_once
def headed_strips(page: Page) -> list[range]:
    """The stretches of the page's prose that stand under a heading such as "Similar homes"."""
    text = prose(page)
    headings = [
        (number, run)
        for number, run in text.short_runs(_LONGEST_STRIP_HEADING)
        if matcher("page_parts", "strip_headings").search(fold(run)) and _is_heading(page, text.owners[number])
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
    near = [each for each, _ in zip(lineage(node), range(3), strict=False)]
    if node.mem_id in around_heading(page) or look_of(page, node).hidden or node.css_first("a"):
        return False
    if any(each.tag in _CONTROLS or each.tag == "h1" for each in near):
        return False
    return any(each.tag in HEADING_TAGS for each in near) or is_named(names_of(node), "page_parts", "titles")


def is_own_content(page: Page, node: LexborNode, offset: int | None = None) -> bool:
    """Whether a visitor sees this node, or this place in the prose within it, as part of what the page is about."""
    place = prose(page).span(node)[0] if offset is None else offset
    if look_of(page, node).hidden or region_of(page, node) != "content":
        return False
    return not any(place in strip for strip in headed_strips(page))


@computed_once
def own_length(page: Page) -> int:
    """The characters of the page's own content."""
    text = prose(page)
    runs = zip(text.runs, text.owners, text.starts, strict=True)
    return sum(len(run) + 1 for run, node, start in runs if node.tag != "option" and is_own_content(page, node, start))
