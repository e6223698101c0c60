"""The title and the price within one card."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile

from selectolax.lexbor import LexborNode

from pagewarden.lists.cards import Listed
from pagewarden.lists.entries import Entry
from pagewarden.lists.groups import Card
from pagewarden.page.appearance import look_of
from pagewarden.page.data import Origin
from pagewarden.page.likeness import coverage
from pagewarden.page.nodes import HEADING_TAGS, lineage, names_of, text_of
from pagewarden.page.own_content import is_named
from pagewarden.page.prose import prose
from pagewarden.values.money import Amount, find_amounts
from pagewarden.values.stock import is_buy_control
from pagewarden.values.text import clean_text
from pagewarden.vocabulary import fold, matcher

_LONGEST_TITLE = 300
_FEWEST_LETTERS = 2
_CONTEXT = 24


def entry_of(listed: Listed) -> Entry:
    card = listed.card
    title, title_node = next(((t, node) for t, node in _titles(listed) if _names_something(t, card)), (None, None))
    price, price_node = _price(card, title_node)
    origin = Origin("dom", node=card.node)
    return Entry(
        listed.link.target.url, title and clean_text(title), price, origin, listed.link.node, title_node, price_node
    )


def _titles(listed: Listed) -> Iterator[tuple[str, LexborNode]]:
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


def _price(card: Card, title: LexborNode | None) -> tuple[Decimal | None, LexborNode | None]:
    """The one current price. Of several, those that the markup calls a price; if several remain, none."""
    text = prose(card.page)
    offset, in_title = text.span(card.node)[0], range(*text.span(title)) if title else range(0)
    found: list[tuple[int, Amount, LexborNode]] = []
    for amount in find_amounts(card.text, card.page.locale):
        if not amount.mark or not amount.value:
            continue
        node = text.holder(offset + amount.start, offset + amount.end)
        names = [names_of(each) for each in takewhile(lambda each: each.mem_id != card.node.mem_id, lineage(node))]
        if _is_current(card, amount, node, names):
            is_called_price = any(is_named(name, "lists", "price") for name in names)
            found.append((is_called_price - (offset + amount.start in in_title), amount, node))
    best = [entry for entry in found if entry[0] == max(rank for rank, _, _ in found)]
    if len({amount.value for _, amount, _ in best}) != 1 or best[0][1].is_range:
        return None, None
    return best[0][1].value, best[0][2]


def _is_current(card: Card, amount: Amount, node: LexborNode, names: list[str]) -> bool:
    if any(look_of(card.page, node)) or any(is_named(name, "lists", "not_the_price") for name in names[:2]):
        return False
    before = fold(card.text[max(0, amount.start - _CONTEXT) : amount.start].rpartition("\n")[2]).rstrip(": ")
    after = fold(card.text[amount.end : amount.end + _CONTEXT].partition("\n")[0])
    words_before = matcher("lists", "not_the_price", "before").finditer(before)
    # A dash before an amount makes it a discount only when nothing parts them.
    is_parted_dash = before.endswith("-") and card.text[amount.start - 1] == " "
    is_labelled_otherwise = any(word.end() == len(before) for word in words_before) and not is_parted_dash
    return not is_labelled_otherwise and not matcher("lists", "not_the_price", "after").match(after)
