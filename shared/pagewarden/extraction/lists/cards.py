"""Finds the repeated cards that make up a page's own list."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.heading import around_heading, main_headings
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import HEADING_TAGS, lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import is_named, own_length
from pagewarden.extraction.documents.shops import has_a_cart
from pagewarden.extraction.features import Weights
from pagewarden.extraction.list_claims import Subject
from pagewarden.extraction.lists.groups import HEADINGS, Card, card_groups, class_stem
from pagewarden.extraction.lists.links import Link, LinkTarget
from pagewarden.extraction.lists.signs import subjects_of_text
from pagewarden.values.vocabulary import fold, matcher

_WEIGHTS = Weights(__package__, "card")
_SOMEWHAT_POORER = 0.2
_LEAST_QUALITY = {"product": 0.55, "realestate": 0.55, "job": 0.33, "any": 0.2}
_HOLDS_OTHERS = 0.25
_AS_GOOD, _NEARLY_AS_GOOD = 1e-6, 0.3
_FEWEST_TELLING = 0.4
_LEAST_QUALITY_ALONE = 0.7
_NEIGHBOURS = 4
_LONGEST_LONE_CARD = 800
_LONGEST_LEAD = 600
_LONG_LIST = 8
_FEWEST_UNPRICED = 6
_GOOD_PART = 0.2
_MOST = 0.6
_SHORTEST_TITLE = 5
# Room for a date or a size on the line of a title.
_ASIDE = 20


@dataclass(frozen=True)
class ListedCard:
    """A card, and the link in it that leads to its item."""

    card: Card
    link: Link
    quality: float
    says_subject: bool


@dataclass(frozen=True)
class CardList:
    members: list[ListedCard]

    @property
    def quality(self) -> float:
        return sum(member.quality for member in self.members) / len(self.members)

    @property
    def length(self) -> int:
        return sum(len(member.card.text) for member in self.members)

    @property
    def score(self) -> float:
        """A few rich cards outweigh many bare links, and the cards of a row outweigh the row."""
        rows = sum(_holds_other_items(member.card, member.link) for member in self.members) / len(self.members)
        return (self.quality - _HOLDS_OTHERS * rows) ** 3 * len({member.link.target.key for member in self.members})


@computed_once
def card_list(page: Page, subject: Subject) -> CardList | None:
    """The page's own list, if it has one whose cards are about this subject."""
    lists = [CardList(members) for group in card_groups(page) if (members := _members(group, subject))]
    credible = [each for each in lists if _is_credible(each, subject) and _is_prominent(page, each)]
    if not credible:
        return unpriced_products(page) if subject == "product" else None
    # Of a card's wrappers, which all score alike, the outermost has all of its text. With no subject to go by, a
    # card's title or its link to comments may score somewhat better than the card.
    least = max(each.score for each in credible)
    least -= abs(least) * (_NEARLY_AS_GOOD if subject == "any" else _AS_GOOD)
    best = max((each for each in credible if each.score >= least), key=lambda each: each.length)
    return _with_kin(page, best, lists)


def unpriced_products(page: Page) -> CardList | None:
    """A shop's long list whose links have the addresses of products, whether or not it shows their prices."""
    found = card_list(page, "any")
    if found is None or len(found.members) < _FEWEST_UNPRICED:
        return None
    products = sum(_leads_to_subject(member.link, "product") for member in found.members)
    return found if products >= _MOST * len(found.members) and has_a_cart(page) else None


@computed_once
def most_listed(page: Page) -> int:
    """No `card_list` is longer than this: one group, and all the cards elsewhere that could be its kin."""
    groups, by_make = card_groups(page), Counter[object]()
    for card in (card for group in groups for card in group if card.classes):
        by_make[card.make] += len(card.text)

    def with_kin(group: list[Card]) -> int:
        classless = sum(len(card.text) for card in group if not card.classes)
        return classless + sum(by_make[make] for make in {card.make for card in group})

    return max(map(with_kin, groups), default=0)


def _members(group: list[Card], subject: Subject) -> list[ListedCard]:
    cards_with = Counter(key for card in group for key in {link.target.key for link in card.links})
    members = []
    for card in group:
        link = _main_link(card, cards_with, subject)
        says = _is_titled(card, link) if subject == "any" else subject in subjects_of_text(card.text, card.page.locale)
        link_says = _leads_to_subject(link, subject)
        features = card.form | {"says_subject": says, "link_says_subject": link_says, "has_id": link.target.has_id}
        members.append(ListedCard(card, link, _WEIGHTS.score(features), says))
    if len(members) == 1:
        return members
    repeated = [member for number, member in enumerate(members) if _has_a_like(member, members, number)]
    if not repeated:
        return []
    # A promoted card is built differently, but leads to the same sort of address.
    sorts = {member.link.target.sort for member in repeated} if len(repeated) >= _MOST * len(members) else set()
    known = set(map(id, repeated))
    return _without_strays([each for each in members if id(each) in known or each.link.target.sort in sorts])


def _leads_to_subject(link: Link, subject: Subject) -> bool:
    return subject != "any" and _is_address_of(link.target.words, subject)


@lru_cache(maxsize=2048)
def _is_address_of(words: str, subject: Subject) -> bool:
    return bool(matcher("lists", "links", "of", subject).search(words))


def _is_titled(card: Card, main: Link) -> bool:
    """An entry's link is its title, and so most of a line. A link in a sentence, or "read more", is not.

    A heading will do for a title, in a card whose links all lead to its entry.
    """
    if card.node.css_first(HEADINGS) and all(link.target.key == main.target.key for link in card.links):
        return True
    text, lines = prose(card.page), card.text.split("\n")
    words = (text.text_in(link.node) for link in card.links if link.target.key == main.target.key)
    titles = (
        each
        for each in words
        if len(each) >= _SHORTEST_TITLE and not matcher("lists", "no_title").fullmatch(fold(each))
    )
    return any(
        "\n" in each or any(each in line and len(line) <= 2 * len(each) + _ASIDE for line in lines) for each in titles
    )


def _holds_other_items(card: Card, main: Link) -> bool:
    """A row or a department has several links that are written alike and lead to the same sort of address."""
    return any(
        link.target.sort == main.target.sort
        and link.target.key.partition("?")[0] != main.target.key.partition("?")[0]
        and _setting(link.node) == _setting(main.node)
        for link in card.links
    )


def _setting(link: LexborNode) -> list[tuple[str | None, str]]:
    return [(node.tag, class_stem(node)) for node in islice(lineage(link), 2)]


def _has_a_like(member: ListedCard, members: list[ListedCard], number: int) -> bool:
    """The sections of a page also stand side by side and hold links, but no two are built alike."""
    near = members[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1]
    return any(each.link.target.key != member.link.target.key and member.card.resembles(each.card) for each in near)


def _main_link(card: Card, cards_with: Counter[str], subject: Subject) -> Link:
    if len(card.links) == 1:
        return card.links[0]
    repeats = Counter(link.target.key for link in card.links)

    def rank(link: Link) -> tuple[float, int]:
        points, length = _bearing(card.page, link.node, link.target)
        key, is_of_subject = link.target.key, _leads_to_subject(link, subject)
        return points + (repeats[key] > 1) + 2 * is_of_subject - 2 * min(2, cards_with[key] - 1), length

    return max(card.links, key=rank)


@computed_once
def _bearing(page: Page, link: LexborNode, target: LinkTarget) -> tuple[float, int]:
    """What speaks for a link in whichever card, and the length of its text."""
    near = list(islice(lineage(link), 3))
    features = {
        "a_heading": any(each.tag in HEADING_TAGS for each in near) or link.css_first(HEADINGS) is not None,
        "named_as_title": any(is_named(names_of(each), "page_parts", "titles") for each in near[:2]),
        "a_picture": link.css_first("img") is not None,
        "has_id": target.has_id,
        "to_other_things": bool(matcher("lists", "links", "other_things").search(target.words)),
    }
    return Weights(__package__, "link").score(features), len(prose(page).text_in(link))


def _without_strays(members: list[ListedCard]) -> list[ListedCard]:
    """Advertisements and teasers stand between the cards. They lead elsewhere, and look different or say less."""
    count = len(members)
    host, on_host = Counter(member.link.target.host for member in members).most_common(1)[0]
    section, in_section = Counter(member.link.target.section for member in members).most_common(1)[0]
    classes = Counter(name for member in members for name in member.card.classes)
    usual = {name for name, cards in classes.items() if cards >= _MOST * count}
    typical_quality = sorted(member.quality for member in members)[count // 2]

    def belongs(member: ListedCard) -> bool:
        target = member.link.target
        leads_elsewhere = (on_host >= _MOST * count and target.host != host) or (
            in_section >= _MOST * count and target.section != section
        )
        looks_different = bool(usual) and not usual & member.card.classes
        says_less = member.quality <= typical_quality - _WEIGHTS.score({"says_subject": 1}) + 0.01
        return leads_elsewhere + looks_different + says_less < 2

    return list(filter(belongs, members))


def _is_credible(found: CardList, subject: Subject) -> bool:
    members = found.members
    if len({member.link.target.key for member in members}) > 1:
        return found.quality >= _LEAST_QUALITY[subject] and _is_of_the_subject(members, subject)
    # Nothing repeats in a list of one, so the page's authors must call it a card.
    card = members[0].card
    is_in_list = card.node.tag in ("li", "article", "tr") or is_named(names_of(card.node), "lists", "card")
    is_small = len(card.text) <= _LONGEST_LONE_CARD and card.node.mem_id not in around_heading(card.page)
    return is_in_list and is_small and members[0].says_subject and found.quality >= _LEAST_QUALITY_ALONE


def _is_prominent(page: Page, found: CardList) -> bool:
    """A page's own list is a good part of it, or else follows its heading. A few offers in a corner are neither."""
    text = prose(page)
    first = text.span(found.members[0].card.node)[0]
    follows = any(0 <= first - text.span(heading)[1] <= _LONGEST_LEAD for heading in main_headings(page))
    is_long = len(found.members) >= _LONG_LIST and found.quality >= _LEAST_QUALITY_ALONE
    return follows or is_long or found.length >= _GOOD_PART * own_length(page)


def _is_of_the_subject(members: list[ListedCard], subject: Subject) -> bool:
    """Teasers for news are cards too. Numbered cards with no word of the subject must be most of what the page says."""
    numbered = [member for member in members if member.link.target.has_id]
    telling = sum(member.says_subject for member in members)
    linked = sum(_leads_to_subject(each.link, subject) for each in numbered)
    if max(telling, linked) >= _FEWEST_TELLING * len(members):
        return True
    is_most = sum(len(member.card.text) for member in numbered) >= _MOST * own_length(members[0].card.page)
    return is_most and len(numbered) >= _MOST * len(members)


def _with_kin(page: Page, best: CardList, lists: list[CardList]) -> CardList:
    """Adds the cards of the same make that stand in other boxes: promoted ones, or those of another department."""

    def make(member: ListedCard) -> tuple[object, ...]:
        return member.card.make, member.link.target.host, member.link.target.section

    makes = {make(member) for member in best.members if member.card.classes}
    keys = {member.link.target.key for member in best.members}
    kin = [
        member
        for other in lists
        for member in other.members
        if make(member) in makes
        and member.link.target.key not in keys
        and member.quality > best.quality - _SOMEWHAT_POORER
    ]
    return CardList(sorted([*best.members, *kin], key=lambda member: prose(page).span(member.card.node)[0]))
