"""The title and the price within one card."""

from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagewarden.extraction.amounts.finding import ShownAmount
from pagewarden.extraction.amounts.roles import AmountCheck, card_amounts
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.nodes import HEADING_TAGS, contains, lineage_below, names_of, text_of
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import is_named
from pagewarden.extraction.list_claims import ListItem
from pagewarden.extraction.lists.cards import ListedCard
from pagewarden.extraction.lists.groups import Card
from pagewarden.values.likeness import coverage
from pagewarden.values.money import find_amounts
from pagewarden.values.stock import is_buy_control
from pagewarden.values.text import clean_text
from pagewarden.values.vocabulary import fold, matcher

_LONGEST_TITLE = 300
_FEWEST_LETTERS = 2


def item_of(listed: ListedCard, objection_to: AmountCheck | None) -> ListItem:
    """Without `objection_to` no price is looked for."""
    card = listed.card
    title, title_node = next(((t, node) for t, node in _titles(listed) if _names_something(t, card)), (None, None))
    origin = Origin("dom", node=card.node)
    item = ListItem(listed.link.target.url, title and clean_text(title), None, origin, listed.link.node, title_node)
    price = _price(card, title_node, objection_to) if objection_to else None
    return replace(item, price=price.value, price_node=price.node, price_mark=price.mark) if price else item


def _titles(listed: ListedCard) -> Iterator[tuple[str, LexborNode]]:
    """Best first: a heading, what is called a title, the link's own words, its description, the first line."""
    card, text = listed.card, prose(listed.card.page)
    links = [link.node for link in card.links if link.target.key == listed.link.target.key]
    link_spans = [range(*text.span(node)) for node in links]

    described = " ".join([listed.link.target.url, *(node.attrs.sget("title") for node in links)])

    def linked_first(nodes: list[LexborNode]) -> list[LexborNode]:
        """A card may also head its brand or its seller. The link speaks of the item, and that heading is the larger."""
        shown = (node for node in nodes if not look_of(card.page, node).hidden)
        return sorted(
            shown,
            key=lambda node: (
                not any(text.span(node)[0] in span for span in link_spans),
                is_named(names_of(node), "lists", "not_the_title"),
                node.tag if node.tag in HEADING_TAGS else "h6",
                -coverage(text.text_in(node), described),
            ),
        )

    headings = card.node.css(":is(h1, h2, h3, h4, h5, h6, [itemprop=name], [itemprop=title])")
    yield from ((text_of(node), node) for node in linked_first(headings))
    one_line = [node for node in card.node.css("*") if "\n" not in text.text_in(node)]
    named = [node for node in one_line if is_named(names_of(node), "page_parts", "titles")]
    yield from ((text_of(node), node) for node in linked_first(named))
    plain_links = [node for node in links if "\n" not in text.text_in(node)]
    yield from sorted(((text_of(node), node) for node in plain_links), key=lambda title: -len(title[0]))
    for node in links:
        yield node.attrs.sget("title") or node.attrs.sget("aria-label"), node
        yield from ((picture.attrs.sget("alt"), picture) for picture in node.css("img")[:1])
    for number in range(*text.extents[card.node.mem_id]):
        if not look_of(card.page, text.owners[number]).hidden:
            yield text.runs[number], text.owners[number]


def _names_something(title: str, card: Card) -> bool:
    if len(title) > _LONGEST_TITLE or matcher("lists", "no_title").fullmatch(fold(title)) or is_buy_control(title):
        return False
    in_amounts = "".join(title[each.start : each.end] for each in find_amounts(title, card.page.locale))
    return sum(map(str.isalpha, title)) - sum(map(str.isalpha, in_amounts)) >= _FEWEST_LETTERS


def _price(card: Card, title: LexborNode | None, objection_to: AmountCheck) -> ShownAmount | None:
    """The one current price. Of several, those that the markup calls a price; if several remain, none."""

    def rank(shown: ShownAmount) -> int:
        is_called_price = any(
            is_named(names_of(each), "lists", "price") for each in lineage_below(card.node, shown.node)
        )
        return is_called_price - bool(title and contains(title, shown.node))

    amounts = [shown for shown in card_amounts(card.page, card.node, title) if shown.mark and not objection_to(shown)]
    ranks = list(map(rank, amounts))
    best = [shown for shown, own in zip(amounts, ranks, strict=True) if own == max(ranks)]
    return best[0] if len({shown.value for shown in best}) == 1 and not best[0].up_to else None
