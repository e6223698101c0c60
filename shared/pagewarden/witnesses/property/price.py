"""The asking price or the rent, told from deposits, fees, mortgage rates and prices by area."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.kinds.definition import Field
from pagewarden.lists.cards import card_list
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.declarations import things
from pagewarden.page.heading import around_heading, heading_text, titles
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.own_content import is_named
from pagewarden.values.currency import settle_currency
from pagewarden.values.money import Amount, declared_amount, find_amounts, might_hold_amount
from pagewarden.vocabulary import fold, matcher
from pagewarden.witnesses.claim import SURE, Candidate, Claim, Ruling
from pagewarden.witnesses.declared import claims_from
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.lines import Line, claim_at, own_lines
from pagewarden.witnesses.regions import OTHER_ITEM

_LONGEST_LINE = 300
_MOST_AMOUNTS = 80
_REACH = 32
_PER = re.compile(r"(?:/|per|pro|par|por|le|za|al|за) ?")
_US_ADDRESS = re.compile(r", [A-Z]{2},? \d{5}\b")
_CLAUSE_BREAK = re.compile(r"[|•·;]|[.,] ")
# The parts of an amount's strength. Nearness alone makes it sure only right beside the heading.
_BASE, _NEAR, _NEAREST, _STANDS_ALONE, _CALLED_PRICE, _LABELLED, _IN_TITLE = 0.15, 0.3, 0.12, 0.1, 0.1, 0.2, 0.2
_DEEPEST_CUT = Decimal("0.7")
_FEWEST_CARDS = 3
_WORDS_BESIDE = 20
_WELL_SUPPORTED = 0.65
_BESIDE_THE_HEADING = 0.6
# Portals that demand a price get 1 from those who would rather not name one.
_LOWEST_PRICE = 10
_NOT_ONE_PRICE = "it is one end of a range"


class _Shown(NamedTuple):
    line: Line
    amount: Amount
    node: LexborNode
    label: str
    objection: str | None


def visible_price(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    page, is_sale = inquiry.page, inquiry.verdict("transaction_type").value == "sale"
    shown = [_read(line, amount, is_sale=is_sale) for line, amount in _amounts(page)]
    leading = _leading([each for each in shown if each.objection in (None, _NOT_ONE_PRICE)])
    doubt = "the page withholds the price" if _is_withheld(page) else None
    if leading and leading.objection:
        doubt = "the price is given as a range"
    for each in shown:
        claim = claim_at(
            each.line, each.amount.value, min(1, _strength(each) + _NEAREST * (each is leading)), each.node
        )
        yield replace(claim, mark=each.amount.mark, dismissed=each.objection or doubt)


def _read(line: Line, amount: Amount, *, is_sale: bool) -> _Shown:
    node = line.holder(amount.start, amount.end)
    before = fold(_CLAUSE_BREAK.split(line.text[max(0, amount.start - _REACH) : amount.start])[-1])
    label = re.split(r"\d", before)[-1] or ("" if amount.start else line.caption)
    is_former = look_of(line.page, node).struck or _is_called(node, "not_the_price", levels=2)
    objection = "it is a former price" if is_former else _objection(line, amount, label, is_sale=is_sale)
    if any(each.mem_id in _cards_of_others(line.page) for each in lineage(node)):
        objection = OTHER_ITEM
    return _Shown(line, amount, node, label, objection)


@computed_once
def _cards_of_others(page: Page) -> frozenset[int]:
    cards = card_list(page, "realestate")
    members = cards.members if cards and len(cards.members) >= _FEWEST_CARDS else []
    return frozenset(member.card.node.mem_id for member in members) - around_heading(page)


def _is_called(node: LexborNode, names: str, levels: int) -> bool:
    return any(is_named(names_of(each), "lists", names) for each in islice(lineage(node), levels))


def _leading(shown: list[_Shown]) -> _Shown | None:
    """The nearest amount, or a slightly lower one on its line: then the price has been cut."""
    first = shown[0].amount if shown else None
    cut = (
        each
        for each in shown
        if first and each.line is shown[0].line and each.amount.mark == first.mark
        if each.amount.value >= first.value * _DEEPEST_CUT
    )
    return min(cut, key=lambda each: each.amount.value, default=None)


def _strength(shown: _Shown) -> float:
    line, amount = shown.line, shown.amount
    return (
        _BASE
        + _NEAR * line.nearness
        + _STANDS_ALONE * (len(line.text) - (amount.end - amount.start) <= _WORDS_BESIDE or not amount.start)
        + _CALLED_PRICE * _is_called(shown.node, "price", levels=3)
        + _LABELLED * bool(matcher("property", "amounts", "price").search(shown.label))
        + _IN_TITLE * (amount.value in _amounts_in_titles(line.page))
    )


@computed_once
def _amounts(page: Page) -> list[tuple[Line, Amount]]:
    lines = (line for line in own_lines(page) if len(line.text) <= _LONGEST_LINE and might_hold_amount(line.text))
    found = ((line, amount) for line in lines for amount in find_amounts(line.text, page.locale) if amount.mark)
    return list(islice(found, _MOST_AMOUNTS))


@computed_once
def _amounts_in_titles(page: Page) -> set[Decimal]:
    texts = (*titles(page), page.meta("description"), page.meta("og:description"))
    amounts = (amount for text in texts for amount in find_amounts(text[:_LONGEST_LINE], page.locale))
    return {amount.value for amount in amounts if amount.mark}


def _objection(line: Line, amount: Amount, label: str, *, is_sale: bool) -> str | None:
    after = fold(_CLAUSE_BREAK.split(line.text[amount.end : amount.end + _REACH])[0]).lstrip("( ")
    per = _PER.match(after)
    if per and matcher("measures", "area").match(after, per.end()):
        return "it is a price by area"
    words_after, *more = re.split(r"\d", after, maxsplit=1)
    if is_sale and matcher("measures", "period").search(words_after) and (per or not more):
        return "it is a payment for a period, and this is a sale"
    is_next_label = more or ":" in after or matcher("property", "price", "inclusive").search(after)
    others = matcher("property", "amounts", "other")
    if others.search(label) or (not is_next_label and others.match(after)) or label.endswith("+"):
        return "it is a fee, a deposit, an estimate or a loan"
    return _NOT_ONE_PRICE if amount.is_range else None


@computed_once
def _is_withheld(page: Page) -> bool:
    near = (
        line for line in own_lines(page) if line.nearness >= _BESIDE_THE_HEADING and len(line.text) <= _LONGEST_LINE
    )
    return any(matcher("property", "price", "withheld").search(line.folded) for line in near)


def has_no_single_price(inquiry: Inquiry) -> bool:
    return _is_withheld(inquiry.page) or bool(_ends_of_range(inquiry))


def _ends_of_range(inquiry: Inquiry) -> list[Claim]:
    """Only of a range that stands where a price would, and not of a search filter further down."""
    verdict = inquiry.verdict("price")
    claims = () if verdict.winner else (claim for claim, _ in verdict.losers)
    return [claim for claim in claims if claim.dismissed == _NOT_ONE_PRICE and claim.strength >= _WELL_SUPPORTED]


def is_a_real_price(_inquiry: Inquiry, claim: Claim) -> str | None:
    return "it is a placeholder" if isinstance(claim.value, Decimal) and claim.value < _LOWEST_PRICE else None


def asking_price(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    shown = [rival for rival in rivals if rival.strength("layout")]
    for witness in ("declared", "state"):
        backed = [rival for rival in shown if rival.strength(witness) >= SURE]
        if len(backed) == 1:
            return Ruling(backed[0], f"the page shows the price that the {witness} witness gives")
    if len(shown) == 1 and shown[0].strength("layout") >= _WELL_SUPPORTED:
        return Ruling(shown[0], "the other prices are not shown as current", disputed=True)
    return None


def currency_of_range(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    ends = _ends_of_range(inquiry)
    if ends and (code := settle_currency(ends[0].mark, inquiry.page.locale)):
        yield replace(ends[0], value=code, dismissed=None)


def currency_of_same_offer(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    """An offer of this very amount is this one, even where it is declared under a viewing or an agent."""
    asked = inquiry.verdict("price").value
    offers = (thing for thing in things(inquiry.page) if asked and declared_amount(thing.text("price")) == asked)
    return claims_from(inquiry, field, (code for offer in offers for code in offer.all("priceCurrency")), strength=SURE)


def currency_by_address(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    """A bare $ is settled by an address that ends in a state and a ZIP code."""
    winner, page = inquiry.verdict("price").winner, inquiry.page
    shown = next((claim for claim in winner.claims if claim.mark == "$"), None) if winner else None
    if shown and not page.locale.territory and any(map(_US_ADDRESS.search, (heading_text(page), *titles(page)))):
        yield replace(shown, value="USD", strength=SURE)
