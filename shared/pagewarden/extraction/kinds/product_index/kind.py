"""The product_index kind."""

from pagewarden.extraction.fields import Context, Kind
from pagewarden.extraction.kinds.product_index.called import (
    is_called_a_collection,
    leads_to_products,
    may_be_a_collection,
)
from pagewarden.extraction.lists.card_text import CardText, Details, the_one
from pagewarden.extraction.lists.index_kind import items_field, list_could_beat, recognise_list
from pagewarden.values.stock import is_buy_control, needs_a_subject, opens_with_statement, stock_from_text

_CALLED_SO = 0.75
# Surer than an index of anything, and less sure than a product with a price and a way to buy.
_LEADS_THERE = 0.695
# Only surer than a plain page: a shop's blog has categories too.
_MAY_BE = 0.35


def _in_stock(card: CardText) -> bool | None:
    """Only what a badge says. Themes keep a button and a "sold out" badge on every card, and hide one by style."""
    badges = [part for part in card.parts if not needs_a_subject(part) and opens_with_statement(part)]
    stock = the_one(map(stock_from_text, badges))
    return None if stock is False and any(map(is_buy_control, card.parts)) else stock


def _details(card: CardText) -> Details:
    return {"currency": card.currency, "in_stock": _in_stock(card)}


def _recognise(context: Context) -> float:
    page = context.page
    by_cards = recognise_list("product", context)
    signs = ((_CALLED_SO, is_called_a_collection), (_LEADS_THERE, leads_to_products), (_MAY_BE, may_be_a_collection))
    return next((score for score, sign in signs if score > by_cards and sign(page)), by_cards)


KIND = Kind(
    name="product_index",
    fields=(items_field("product", lambda amount: amount.objection, _details),),
    recognise=_recognise,
    could_beat=lambda context, score: score < _CALLED_SO or list_could_beat(context, score),
    single_item=False,
)
