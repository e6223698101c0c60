"""The elements of a page that could be cards, grouped with those in the same place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.heading import around_heading
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import HEADING_TAGS, children, inherited, lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import (
    OUTSIDE_THE_CONTENT,
    is_named,
    is_own_content,
    region_of,
    share_of_text,
)
from pagewarden.extraction.lists.links import Link, item_links
from pagewarden.values.vocabulary import matcher

_LONGEST_CARD = 3000
_MOST_LINKS_IN_CARD = 60
_DIGITS = re.compile(r"\d+")
HEADINGS = f":is({', '.join(sorted(HEADING_TAGS))})"
_PARTS_COMPARED = 80
_ALIKE = 0.55
_LESSER_PART = 0.5
_FEWEST_CARDS = 3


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

    @property
    def make(self) -> tuple[str | None, frozenset[str]]:
        return self.node.tag, self.classes

    @cached_property
    def parts(self) -> frozenset[tuple[str | None, str]]:
        """The sorts of element that it is built from."""
        nodes = islice(self.node.traverse(), _PARTS_COMPARED)
        return frozenset((node.tag, class_stem(node)) for node in nodes if node.is_element_node)

    def resembles(self, other: "Card") -> bool:
        shared = len(self.parts & other.parts)
        return shared >= _ALIKE * max(len(self.parts), len(other.parts))

    @cached_property
    def form(self) -> dict[str, float]:
        """The features that make this a card of anything, rather than a bare link."""
        first, end = prose(self.page).extents.get(self.node.mem_id, (0, 0))
        is_marked = self.node.css_first(f":is(img, picture, {HEADINGS})") is not None
        return {"has_details": end - first > 1, "has_picture_or_heading": is_marked}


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
    # For each element: a number for the tags that lead down to it, and whether it stands beside the list.
    places, numbers, groups = dict[int, tuple[int, bool]](), dict[object, int](), dict[object, list[Card]]()

    def within(outer: tuple[int, bool], node: LexborNode) -> tuple[int, bool]:
        return numbers.setdefault((outer[0], node.tag), len(numbers)), outer[1] or _is_beside_the_list(page, node)

    for card in cards.values():
        place, is_beside = inherited(card.node, places, (-1, False), within)
        if not is_beside and _could_be_card(card):
            groups.setdefault((place, class_stem(card.node.parent) if card.node.parent else ""), []).append(card)
    return list(groups.values())


def _parts_with_cards(page: Page) -> Iterator[LexborNode]:
    """The largest elements that are small enough to be a card, without the menus, which hold most of a page's links."""
    text, pending = prose(page), [page.body]
    while pending:
        node = pending.pop()
        if node.mem_id in text.extents and not region_of(page, node, OUTSIDE_THE_CONTENT):
            start, end = text.span(node)
            if end - start <= _LONGEST_CARD:
                yield node
            else:
                pending += reversed(children(node))


def class_stem(node: LexborNode) -> str:
    return _DIGITS.sub("", node.attrs.sget("class").strip().partition(" ")[0])


def _is_beside_the_list(page: Page, node: LexborNode) -> bool:
    if node.mem_id in around_heading(page) or node.tag == "body":
        return False
    names = names_of(node)
    if not is_named(names, "page_parts", "beside_lists"):
        return False
    if is_named(names, "lists", "filters") and len(node.css(f":is(a img, {HEADINGS} a)")) >= _FEWEST_CARDS:
        return False  # a grid may be named for the filters beside it
    return not matcher("lists", "names", "card").search(names) or share_of_text(page, node) < _LESSER_PART


def _could_be_card(card: Card) -> bool:
    start, end = prose(card.page).span(card.node)
    if not 0 < end - start <= _LONGEST_CARD or len(card.links) > _MOST_LINKS_IN_CARD:
        return False
    holds_title = card.node.mem_id in around_heading(card.page) and card.node.css_first("h1") is not None
    return not holds_title and is_own_content(card.page, card.node)
