"""The elements of a page that could be cards, grouped with those in the same place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.lists.links import Link, item_links
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.heading import around_heading
from pagewarden.page.nodes import HEADING_TAGS, children, lineage, names_of
from pagewarden.page.own_content import is_named, is_own_content, region_of, share_of_text
from pagewarden.page.prose import prose
from pagewarden.vocabulary import matcher

_LONGEST_CARD = 3000
_MOST_LINKS_IN_CARD = 60
_DIGITS = re.compile(r"\d+")
HEADINGS = f":is({', '.join(sorted(HEADING_TAGS))})"
_PARTS_COMPARED = 80
_ALIKE = 0.55
_LESSER_PART = 0.5
_HAS_DETAILS, _HAS_PICTURE_OR_HEADING = 0.2, 0.15


@dataclass
class Card:
    page: Page
    node: LexborNode
    links: list[Link]

    @cached_property
    def text(self) -> str:
        return prose(self.page).text_in(self.node)

    @cached_property
    def classes(self) -> frozenset[str]:
        return frozenset(_DIGITS.sub("", self.node.attrs.sget("class")).split())

    @cached_property
    def parts(self) -> frozenset[tuple[str | None, str]]:
        """The sorts of element that it is built from."""
        nodes = islice(self.node.traverse(), _PARTS_COMPARED)
        return frozenset((node.tag, first_class(node)) for node in nodes if node.is_element_node)

    def resembles(self, other: "Card") -> bool:
        shared = len(self.parts & other.parts)
        return shared >= _ALIKE * max(len(self.parts), len(other.parts))

    @cached_property
    def form(self) -> float:
        """How much this looks like a card of anything, rather than a bare link."""
        first, end = prose(self.page).extents.get(self.node.mem_id, (0, 0))
        is_marked = self.node.css_first(f":is(img, picture, {HEADINGS})") is not None
        return _HAS_DETAILS * (end - first > 1) + _HAS_PICTURE_OR_HEADING * is_marked


@computed_once
def card_groups(page: Page) -> list[list[Card]]:
    """Elements that hold links, grouped by their place in the tree: rows of a grid thus make one group."""
    cards: dict[int, Card] = {}
    for link in item_links(page, _parts_with_cards(page)):
        for node in lineage(link.node):
            card = cards.get(node.mem_id) or cards.setdefault(node.mem_id, Card(page, node, []))
            if len(card.links) > _MOST_LINKS_IN_CARD:
                break
            card.links.append(link)
    places: dict[int, int] = {}
    paths: dict[tuple[int, str | None], int] = {}
    beside: set[int] = set()
    groups: dict[tuple[int, str], list[Card]] = {}
    for card in cards.values():
        for node in reversed(_unplaced(card.node, places)):
            outer = node.parent.mem_id if node.parent else 0
            places[node.mem_id] = paths.setdefault((places.get(outer, -1), node.tag), len(paths))
            if outer in beside or _is_beside_the_list(page, node):
                beside.add(node.mem_id)
        if card.node.mem_id not in beside and _could_be_card(card):
            box = first_class(card.node.parent) if card.node.parent else ""
            groups.setdefault((places[card.node.mem_id], box), []).append(card)
    return list(groups.values())


def _parts_with_cards(page: Page) -> Iterator[LexborNode]:
    """The largest elements that are small enough to be a card, without the menus, which hold most of a page's links."""
    text, pending = prose(page), [page.body]
    while pending:
        node = pending.pop()
        if node.mem_id in text.extents and region_of(page, node) == "content":
            start, end = text.span(node)
            if end - start <= _LONGEST_CARD:
                yield node
            else:
                pending += reversed(children(node))


def first_class(node: LexborNode) -> str:
    return _DIGITS.sub("", node.attrs.sget("class").strip().partition(" ")[0])


def _unplaced(node: LexborNode, places: dict[int, int]) -> list[LexborNode]:
    found = []
    for each in lineage(node):
        if each.mem_id in places:
            break
        found.append(each)
    return found


def _is_beside_the_list(page: Page, node: LexborNode) -> bool:
    if node.mem_id in around_heading(page) or node.tag == "body":
        return False
    names = names_of(node)
    if not is_named(names, "page_parts", "beside_lists"):
        return False
    return not matcher("lists", "names", "card").search(names) or share_of_text(page, node) < _LESSER_PART


def _could_be_card(card: Card) -> bool:
    start, end = prose(card.page).span(card.node)
    if not 0 < end - start <= _LONGEST_CARD or len(card.links) > _MOST_LINKS_IN_CARD:
        return False
    holds_title = card.node.mem_id in around_heading(card.page) and card.node.css_first("h1") is not None
    return not holds_title and is_own_content(card.page, card.node)
