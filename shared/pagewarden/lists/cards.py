"""Finds the repeated cards that make up a page's own list."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.lists.entries import Subject
from pagewarden.lists.links import Link, item_links
from pagewarden.lists.signs import subjects_of_text
from pagewarden.page import Page
from pagewarden.page.heading import around_heading
from pagewarden.page.model import per_page
from pagewarden.page.nodes import HEADING_TAGS, lineage, names_of
from pagewarden.page.own_content import is_named, is_own_content, share_of_text
from pagewarden.page.prose import prose
from pagewarden.vocabulary import matcher

_LONGEST_CARD = 3000
_MOST_LINKS_IN_CARD = 60
_DIGITS = re.compile(r"\d+")
_HEADINGS = f":is({', '.join(sorted(HEADING_TAGS))})"
# How much each sign adds to a card's quality, which is 1 with all of them.
_SAYS_SUBJECT, _LINK_SAYS_SUBJECT, _HAS_ID, _HAS_DETAILS, _HAS_PICTURE_OR_HEADING = 0.4, 0.15, 0.1, 0.2, 0.15
_LEAST_QUALITY = {"product": 0.55, "realestate": 0.55, "job": 0.33}
_HOLDS_OTHERS = 0.25
_FEWEST_TELLING = 0.3
_LEAST_QUALITY_ALONE = 0.7
_PARTS_COMPARED = 80
_ALIKE = 0.55
_NEIGHBOURS = 4
_LONGEST_LONE_CARD = 800
_MOST = 0.6
_LESSER_PART = 0.5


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
        return frozenset((node.tag, _first_class(node)) for node in nodes if node.is_element_node)

    def resembles(self, other: "Card") -> bool:
        shared = len(self.parts & other.parts)
        return shared >= _ALIKE * max(len(self.parts), len(other.parts))

    @cached_property
    def form(self) -> float:
        """How much this looks like a card of anything, rather than a bare link."""
        first, end = prose(self.page).extents.get(self.node.mem_id, (0, 0))
        is_marked = self.node.css_first(f":is(img, picture, {_HEADINGS})") is not None
        return _HAS_DETAILS * (end - first > 1) + _HAS_PICTURE_OR_HEADING * is_marked


@dataclass(frozen=True)
class Listed:
    """A card, and the link in it that leads to its item."""

    card: Card
    link: Link
    quality: float
    says_subject: bool


@dataclass(frozen=True)
class CardList:
    members: list[Listed]

    @property
    def quality(self) -> float:
        return sum(member.quality for member in self.members) / len(self.members)

    @property
    def score(self) -> float:
        """A few rich cards outweigh many bare links, and the cards of a row outweigh the row."""
        rows = sum(_holds_other_items(member.card, member.link) for member in self.members) / len(self.members)
        return (self.quality - _HOLDS_OTHERS * rows) ** 3 * len({member.link.target.key for member in self.members})


def card_list(page: Page, subject: Subject) -> CardList | None:
    """The page's own list, if it has one whose cards are about this subject."""
    lists = [CardList(members) for group in _groups(page) if (members := _members(group, subject))]
    credible = [each for each in lists if _is_credible(each, subject)]
    if not credible:
        return None
    # Of a card's wrappers, which all score alike, the outermost has all of its text.
    best = max(credible, key=lambda each: (round(each.score, 6), sum(len(m.card.text) for m in each.members)))
    return _with_kin(page, best, lists)


@per_page
def _groups(page: Page) -> list[list[Card]]:
    """Elements that hold links, grouped by their place in the tree: rows of a grid thus make one group."""
    cards: dict[int, Card] = {}
    for link in item_links(page):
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
            box = _first_class(card.node.parent) if card.node.parent else ""
            groups.setdefault((places[card.node.mem_id], box), []).append(card)
    return list(groups.values())


def _first_class(node: LexborNode) -> str:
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


def _members(group: list[Card], subject: Subject) -> list[Listed]:
    cards_with = Counter(key for card in group for key in {link.target.key for link in card.links})
    members = []
    for card in group:
        link = _main_link(card, cards_with, subject)
        says = subject in subjects_of_text(card.text, card.page.locale)
        link_says = bool(matcher("lists", "links", "of", subject).search(link.target.words))
        signs = _SAYS_SUBJECT * says + _LINK_SAYS_SUBJECT * link_says + _HAS_ID * link.target.has_id
        members.append(Listed(card, link, card.form + signs, says))
    if len(members) == 1:
        return members
    repeated = [member for number, member in enumerate(members) if _has_a_like(member, members, number)]
    if not repeated:
        return []
    # A promoted card is built differently, but leads to the same sort of address.
    sorts = {member.link.target.sort for member in repeated} if len(repeated) >= _MOST * len(members) else set()
    known = set(map(id, repeated))
    return _without_strays([each for each in members if id(each) in known or each.link.target.sort in sorts])


def _holds_other_items(card: Card, main: Link) -> bool:
    """A row or a department has several links that are written alike and lead to the same sort of address."""
    return any(
        link.target.sort == main.target.sort
        and link.target.key.partition("?")[0] != main.target.key.partition("?")[0]
        and _setting(link.node) == _setting(main.node)
        for link in card.links
    )


def _setting(link: LexborNode) -> list[tuple[str | None, str]]:
    return [(node.tag, _first_class(node)) for node in islice(lineage(link), 2)]


def _has_a_like(member: Listed, members: list[Listed], number: int) -> bool:
    """The sections of a page also stand side by side and hold links, but no two are built alike."""
    near = members[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1]
    return any(each.link.target.key != member.link.target.key and member.card.resembles(each.card) for each in near)


def _main_link(card: Card, cards_with: Counter[str], subject: Subject) -> Link:
    if len(card.links) == 1:
        return card.links[0]
    text = prose(card.page)
    repeats = Counter(link.target.key for link in card.links)

    def rank(link: Link) -> tuple[float, int]:
        node, target = link.node, link.target
        near = [each for each, _ in zip(lineage(node), range(3), strict=False)]
        is_title = any(each.tag in HEADING_TAGS for each in near) or node.css_first(_HEADINGS) is not None
        points = (
            2 * is_title
            + any(is_named(names_of(each), "page_parts", "titles") for each in near[:2])
            + (repeats[target.key] > 1)
            + (node.css_first("img") is not None) / 2
            + target.has_id / 2
            + 2 * bool(matcher("lists", "links", "of", subject).search(target.words))
            - 3 * bool(matcher("lists", "links", "other_things").search(target.words))
            - 2 * min(2, cards_with[target.key] - 1)
        )
        start, end = text.span(node)
        return points, end - start

    return max(card.links, key=rank)


def _without_strays(members: list[Listed]) -> list[Listed]:
    """Advertisements and teasers stand between the cards. They lead elsewhere, and look different or say less."""
    count = len(members)
    host, on_host = Counter(member.link.target.host for member in members).most_common(1)[0]
    section, in_section = Counter(member.link.target.section for member in members).most_common(1)[0]
    classes = Counter(name for member in members for name in member.card.classes)
    usual = {name for name, cards in classes.items() if cards >= _MOST * count}
    typical_quality = sorted(member.quality for member in members)[count // 2]

    def belongs(member: Listed) -> bool:
        target = member.link.target
        leads_elsewhere = (on_host >= _MOST * count and target.host != host) or (
            in_section >= _MOST * count and target.section != section
        )
        looks_different = bool(usual) and not usual & member.card.classes
        says_less = member.quality <= typical_quality - _SAYS_SUBJECT + 0.01
        return leads_elsewhere + looks_different + says_less < 2

    return list(filter(belongs, members))


def _is_credible(found: CardList, subject: Subject) -> bool:
    members = found.members
    if len({member.link.target.key for member in members}) > 1:
        # Teasers for "Our culture" and "Our offices" are cards too, with neither an id nor a word of the subject.
        telling = sum(member.says_subject or member.link.target.has_id for member in members)
        return found.quality >= _LEAST_QUALITY[subject] and telling >= _FEWEST_TELLING * len(members)
    # Nothing repeats in a list of one, so the page's authors must call it a card.
    card = members[0].card
    is_in_list = card.node.tag in ("li", "article", "tr") or is_named(names_of(card.node), "lists", "card")
    is_small = len(card.text) <= _LONGEST_LONE_CARD and card.node.mem_id not in around_heading(card.page)
    return is_in_list and is_small and members[0].says_subject and found.quality >= _LEAST_QUALITY_ALONE


def _with_kin(page: Page, best: CardList, lists: list[CardList]) -> CardList:
    """Adds the cards of the same make that stand in other boxes: promoted ones, or those of another department."""

    def make(member: Listed) -> tuple[object, ...]:
        return member.card.node.tag, member.card.classes, member.link.target.host, member.link.target.section

    makes = {make(member) for member in best.members if member.card.classes}
    keys = {member.link.target.key for member in best.members}
    kin = [
        member
        for other in lists
        for member in other.members
        if make(member) in makes and member.link.target.key not in keys and member.quality > best.quality - _HAS_DETAILS
    ]
    return CardList(sorted([*best.members, *kin], key=lambda member: prose(page).span(member.card.node)[0]))
