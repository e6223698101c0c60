"""The index kind."""

from collections import Counter

from pagewarden.extraction.documents.formats.feed import entries_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.fields import Context, Kind
from pagewarden.extraction.lists.card_text import CardText, Details
from pagewarden.extraction.lists.cards import CardList, ListedCard, card_list
from pagewarden.extraction.lists.index_kind import is_a_discussion, items_field, share_of_page
from pagewarden.extraction.lists.records import declared_list
from pagewarden.values.dates import find_dates

_FEWEST_CARDS, _LEAST_SHARE = 6, 0.5
_MANY_CARDS, _LEAST_SHARE_OF_MANY = 20, 0.25
_MOST = 0.7
_SHORTEST_HEADLINE = 20
# Less sure than a kind that knows what the cards are about. If they are dated, or all of the page, a byline is theirs.
_SURE, _SURE_OF_DATED, _SURER, _NEARLY_ALL = 0.4, 0.59, 0.69, 0.9


def _details(card: CardText) -> Details:
    return {"date": card.date()}


def _recognise(context: Context) -> float:
    """A feed, a sitemap, or a page that is mostly titled links. A request with its own fields wants those."""
    page = context.page
    if context.request.fields:
        return 0
    if entries_of(page) is not None:
        return 1
    cards = card_list(page, "any")
    if cards is None or len(cards.members) < _FEWEST_CARDS:
        return 0
    count, share = len(cards.members), share_of_page(page, cards)
    if sum(member.says_subject for member in cards.members) < _MOST * count or share < _LEAST_SHARE_OF_MANY:
        return 0
    is_dated = _are_dated(page, cards)
    if not is_dated and not ((count >= _MANY_CARDS or share >= _LEAST_SHARE) and _are_of_one_sort(page, cards)):
        return 0
    return _SURER if share >= _NEARLY_ALL else _SURE_OF_DATED if is_dated else _SURE


def _are_of_one_sort(page: Page, cards: CardList) -> bool:
    """A guide's or a firm's front page has cards too, but they lead to pages of all sorts, and have no next page."""
    if is_a_discussion(page):
        return False
    count, targets = len(cards.members), (member.link.target for member in cards.members)
    alike = max(Counter((each.host, each.section, each.key.count("/")) for each in targets).values())
    alike = max(alike, len(declared.entries)) if (declared := declared_list(page)) else alike
    return alike >= _MOST * count or (count >= _MANY_CARDS and page.tree.css_first("[rel~=next]") is not None)


def _are_dated(page: Page, cards: CardList) -> bool:
    """News and events have a headline and a date, wherever they lead. A visitor's post has only its author's name."""
    text, sample = prose(page), cards.members[:_MANY_CARDS]

    def is_news(member: ListedCard) -> bool:
        card, key = member.card, member.link.target.key
        titles = (text.text_in(link.node) for link in card.links if link.target.key == key)
        has_headline = any(len(title) >= _SHORTEST_HEADLINE for title in titles)
        return has_headline and bool(card.node.css_first("time") or find_dates(card.text, page.locale))

    return sum(map(is_news, sample)) >= _MOST * len(sample)


KIND = Kind(
    name="index",
    fields=(items_field("any", None, _details),),
    recognise=_recognise,
    could_beat=lambda context, score: score < _SURER or entries_of(context.page) is not None,
    single_item=False,
)
