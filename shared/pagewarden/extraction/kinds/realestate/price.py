"""The asking price or the rent, told from deposits, fees, mortgage rates and prices by area."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from pagewarden.extraction.amounts.finding import ShownAmount
from pagewarden.extraction.amounts.roles import page_amounts
from pagewarden.extraction.claims import SURE, Candidate, Claim, Ruling
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.heading import around_heading, heading_text, titles
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import is_named
from pagewarden.extraction.features import Weights
from pagewarden.extraction.fields import Context, Field, the_only
from pagewarden.extraction.kinds.realestate import WORDS
from pagewarden.extraction.kinds.realestate.faults import Fault
from pagewarden.extraction.kinds.realestate.listing import listed_data
from pagewarden.extraction.kinds.realestate.price_wording import is_by_area, is_unexplained, without_inclusions
from pagewarden.extraction.lists.cards import card_list
from pagewarden.extraction.objections import Absence, AmountRole, Objection, Placement
from pagewarden.extraction.witnesses.declared import claims_from
from pagewarden.extraction.witnesses.lines import Line, claim_in_line, own_lines
from pagewarden.values.area import area_unit
from pagewarden.values.currency import local_currency, settle_currency, units_to_a_euro
from pagewarden.values.money import declared_amount, find_amounts
from pagewarden.values.vocabulary import matcher

# A shop's other roles do not carry over: a list price is what is asked, and rent is a price for a period.
_AS_IN_A_SHOP = (AmountRole.CHARGE, AmountRole.SAVING, AmountRole.CONDITIONAL, AmountRole.THRESHOLD, AmountRole.UNIT)
_LONGEST_LINE = 300
_REACH = 32
_PER = re.compile(r"(?:/|per|pro|par|por|le|za|al|за) ?")
_US_ADDRESS = re.compile(r", [A-Z]{2},? \d{5}\b")
_CLAUSE_BREAK = re.compile(r"[|•·;]|[.,] ")
_WEIGHTS = Weights(__package__, "price")
_MOST_AMOUNTS = 80
_LEVELS_NAMED = 3
_DEEPEST_CUT = Decimal("0.7")
_FEWEST_CARDS = 3
_WORDS_BESIDE = 20
_WELL_SUPPORTED = 0.65
_BESIDE_THE_HEADING = 0.6
# Portals that demand a price get 1 from those who would rather not name one.
_LOWEST_PRICE = 10
# In euros. No rent by area is above the first, and no price by area above the second.
_MOST_RENT_BY_AREA, _MOST_PRICE_BY_AREA = 100, 30_000
_DECLARED_UNITS = [
    f"offers.priceSpecification.{holder}{key}"
    for holder in ("", "referenceQuantity.")
    for key in ("unitCode", "unitText")
]


def visible_price(context: Context, _field: Field) -> Iterator[Claim]:
    page, placed = context.page, _placed(context)
    leading = _leading([(line, shown) for line, shown, objection in placed if objection in (None, AmountRole.RANGE)])
    doubt = AmountRole.RANGE if leading and _is_range(leading) else Absence.WITHHELD if _is_withheld(page) else None
    for line, shown, objection in placed:
        features = _features(line, shown) | {"nearest_to_heading": shown is leading}
        claim = claim_in_line(line, shown.value, min(1, _WEIGHTS.score(features)), shown.node)
        yield replace(claim, mark=shown.mark, objection=objection or doubt, features=features)


@computed_once
def _placed(context: Context) -> list[tuple[Line, ShownAmount, Objection | None]]:
    """Each amount, with why it is not the price."""
    transaction = context.verdict("transaction_type").value
    return [(line, shown, _objection(line, shown, transaction)) for line, shown in _amounts(context.page)]


def objection_to(shown: ShownAmount, caption: str = "", *, is_sale: bool = False) -> Objection | None:
    """The role that the reader of amounts gave, with what only a property's words can tell."""
    if isinstance(shown.objection, Placement) or shown.is_replaced:
        return shown.objection
    if is_by_area(_CLAUSE_BREAK.split(shown.before)[-1] or caption, shown.after):
        return AmountRole.UNIT
    label, after = _label(shown, caption), _CLAUSE_BREAK.split(shown.after[:_REACH])[0].lstrip("( ")
    plain_label, plain_after = without_inclusions(label, after)
    includes_a_fee, label, after = (label, after) != (plain_label, plain_after), plain_label, plain_after
    per = _PER.match(after)
    words_after, *more = re.split(r"\d", after, maxsplit=1)
    if is_sale and matcher("measures", "period").search(words_after) and (per or not more):
        return AmountRole.INSTALMENT
    is_harmless = includes_a_fee or matcher(WORDS, "price", "harmless").search(after)
    others = matcher(WORDS, "amounts", "other")
    if others.search(label) or (others.match(after) and not (more or ":" in after or shown.leads_on or is_harmless)):
        return AmountRole.CHARGE
    if _is_range(shown):
        return AmountRole.RANGE
    is_asked = is_harmless or matcher(WORDS, "amounts", "price").search(label)
    is_ruled_out = shown.objection in _AS_IN_A_SHOP or (is_sale and shown.objection is AmountRole.INSTALMENT)
    if shown.objection is AmountRole.UNEXPLAINED:
        has_unknown_label = any(word in label for word in shown.extra_words)
        is_ruled_out = has_unknown_label and not matcher(WORDS, "amounts", "price").search(after)
    return shown.objection if is_ruled_out and not is_asked else None


def _objection(line: Line, shown: ShownAmount, transaction: object) -> Objection | None:
    if any(each.mem_id in _cards_of_others(line.page) for each in lineage(shown.node)):
        return Placement.OTHER_ITEM
    objection = objection_to(shown, _caption(line, shown), is_sale=transaction == "sale")
    is_rent = transaction == "rent" or (not transaction and matcher("measures", "period").search(shown.after[:_REACH]))
    is_small = _may_be_below(line.page, shown, _MOST_RENT_BY_AREA if is_rent else _MOST_PRICE_BY_AREA)
    return objection or (Fault.UNEXPLAINED if is_small and is_unexplained(shown) else None)


def _may_be_below(page: Page, shown: ShownAmount, euros: int) -> bool:
    rate = units_to_a_euro(settle_currency(shown.mark, page.locale) or local_currency(page.locale))
    return rate is None or shown.value < euros * rate


def _is_range(shown: ShownAmount) -> bool:
    return bool(shown.up_to) or shown.objection is AmountRole.RANGE


def _label(shown: ShownAmount, caption: str) -> str:
    return re.split(r"\d", _CLAUSE_BREAK.split(shown.before[-_REACH:])[-1])[-1] or caption


def _caption(line: Line, shown: ShownAmount) -> str:
    return line.caption if _opens(line, shown) else ""


def _opens(line: Line, shown: ShownAmount) -> bool:
    return shown.start == prose(line.page).starts[line.runs[0]]


def _leading(placed: list[tuple[Line, ShownAmount]]) -> ShownAmount | None:
    """The nearest amount, or a slightly lower one on its line: then the price has been cut."""
    if not placed:
        return None
    nearest, first = placed[0]
    beside = (shown for line, shown in placed if line is nearest and shown.mark == first.mark)
    return min((shown for shown in beside if shown.value >= first.value * _DEEPEST_CUT), key=lambda shown: shown.value)


def _features(line: Line, shown: ShownAmount) -> dict[str, float]:
    boxes = islice(lineage(shown.node), _LEVELS_NAMED)
    return {
        "any_amount": 1,
        "near_heading": line.nearness,
        "stands_alone": len(line.text) - (shown.end - shown.start) <= _WORDS_BESIDE or _opens(line, shown),
        "named_as_price": any(is_named(names_of(each), "lists", "price") for each in boxes),
        "called_price": bool(matcher(WORDS, "amounts", "price").search(_label(shown, _caption(line, shown)))),
        "in_the_title": shown.value in _amounts_in_titles(line.page),
    }


def _amounts(page: Page) -> list[tuple[Line, ShownAmount]]:
    """Those with a currency, in the lines about the property, nearest first."""
    by_run = defaultdict[int, list[ShownAmount]](list)
    for shown in (shown for shown in page_amounts(page) if shown.mark):
        by_run[prose(page).run_at(shown.start)].append(shown)
    lines = (line for line in own_lines(page) if len(line.text) <= _LONGEST_LINE)
    return list(islice(((line, shown) for line in lines for run in line.runs for shown in by_run[run]), _MOST_AMOUNTS))


@computed_once
def _cards_of_others(page: Page) -> frozenset[int]:
    cards = card_list(page, "realestate")
    members = cards.members if cards and len(cards.members) >= _FEWEST_CARDS else []
    return frozenset(member.card.node.mem_id for member in members) - around_heading(page)


@computed_once
def _amounts_in_titles(page: Page) -> set[Decimal]:
    texts = (*titles(page), page.meta("description"), page.meta("og:description"))
    amounts = (amount for text in texts for amount in find_amounts(text[:_LONGEST_LINE], page.locale))
    return {amount.value for amount in amounts if amount.mark}


@computed_once
def _is_withheld(page: Page) -> bool:
    near = (line for line in own_lines(page, _BESIDE_THE_HEADING) if len(line.text) <= _LONGEST_LINE)
    return any(matcher("price_roles", "withheld").search(line.folded) for line in near)


def has_no_single_price(context: Context) -> bool:
    return _is_withheld(context.page) or bool(_ends_of_range(context))


def _ends_of_range(context: Context) -> list[Claim]:
    """Only of a range that stands where a price would, and not of a search filter further down."""
    verdict = context.verdict("price")
    claims = () if verdict.winner else (claim for claim, _ in verdict.losers)
    return [claim for claim in claims if claim.objection is AmountRole.RANGE and claim.strength >= _WELL_SUPPORTED]


def is_a_real_price(_context: Context, claim: Claim) -> Objection | None:
    return Fault.PLACEHOLDER if isinstance(claim.value, Decimal) and claim.value < _LOWEST_PRICE else None


def is_for_the_whole(context: Context, claim: Claim) -> Objection | None:
    """Data repeats the figure that the page leads with, even where that is a price by area."""
    if claim.source == "layout" or not isinstance(claim.value, Decimal):
        return None
    same = [(shown, objection) for _, shown, objection in _placed(context) if shown.value == claim.value]
    objections = {objection for _, objection in same}
    if None in objections:
        return None
    units = (datum for path in _DECLARED_UNITS for datum in listed_data(context, path))
    is_declared_so = claim.origin.path[-2:-1] == ("priceSpecification",) and any(
        area_unit(each.value) for each in units
    )
    if AmountRole.UNIT in objections or is_declared_so:
        return AmountRole.UNIT
    is_sale = context.verdict("transaction_type").value == "sale"
    if Fault.UNEXPLAINED in objections and (is_sale or _may_be_below(context.page, same[0][0], _MOST_RENT_BY_AREA)):
        return Fault.UNEXPLAINED
    return None


def asking_price(_context: Context, rivals: Sequence[Candidate]) -> Ruling | None:
    shown = [rival for rival in rivals if rival.strength("layout")]
    for witness in ("declared", "state"):
        backed = (rival for rival in shown if rival.strength(witness) >= SURE)
        if ruling := the_only(backed, f"the page shows the price that the {witness} witness gives"):
            return ruling
    is_supported = any(rival.strength("layout") >= _WELL_SUPPORTED for rival in shown)
    return the_only(shown, "the other prices are not shown as current", disputed=True) if is_supported else None


def currency_of_range(context: Context, _field: Field) -> Iterator[Claim]:
    ends = _ends_of_range(context)
    if ends and (code := settle_currency(ends[0].mark, context.page.locale)):
        yield replace(ends[0], value=code, objection=None)


def currency_of_same_offer(context: Context, field: Field) -> Iterator[Claim]:
    """An offer of this very amount is this one, even where it is declared under a viewing or an agent."""
    asked = context.verdict("price").value
    offers = (thing for thing in things(context.page) if asked and declared_amount(thing.text("price")) == asked)
    return claims_from(context, field, (code for offer in offers for code in offer.all("priceCurrency")), strength=SURE)


def currency_by_address(context: Context, _field: Field) -> Iterator[Claim]:
    """A bare $ is settled by an address that ends in a state and a ZIP code."""
    winner, page = context.verdict("price").winner, context.page
    shown = next((claim for claim in winner.claims if claim.mark == "$"), None) if winner else None
    if shown and not page.locale.territory and any(map(_US_ADDRESS.search, (heading_text(page), *titles(page)))):
        yield replace(shown, value="USD", strength=SURE)
