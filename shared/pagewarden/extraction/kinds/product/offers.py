"""The declared offers that apply: for a new item, in the variant that the address or the page selects."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import NamedTuple

from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.data import Datum
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.heading import heading_text
from pagewarden.extraction.documents.main_thing import group_of
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import why_elsewhere
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.pickers import asked_for, parameters, plain_id
from pagewarden.extraction.parsers import parse_money
from pagewarden.extraction.witnesses.declared import claims_from, main_things
from pagewarden.values.likeness import likeness, path_steps, same_path
from pagewarden.values.stock import stock_from_declared
from pagewarden.values.vocabulary import phrases

# The lowest of several prices is the price only if the page shows it as such.
_LOWEST_PRICE_STRENGTH = 0.4
_MOST_OFFERS = 1000
_MOST_PRICES = 50
_SHORTEST_ID = 3
_TRAITS = ("size", "color", "material", "pattern", "name", "sku")
CHOSEN_IN_FORMS = (
    ":is(option[selected], input[checked], input[type=hidden i]:is([name=id], [name*=variant i], [name=sku i]))"
)


class Offer(NamedTuple):
    item: Datum
    terms: Datum


@computed_once
def offers_by_declaration(context: Context) -> list[list[Offer]]:
    pairs = zip(_declarations(context), all_offers(context), strict=True)
    return [_narrowed(context, thing, offers) for thing, offers in pairs]


@computed_once
def all_offers(context: Context) -> list[list[Offer]]:
    """For each declaration, the offers of every variant."""
    return [list(islice(_offers(context.page, thing), _MOST_OFFERS)) for thing in _declarations(context)]


@computed_once
def _declarations(context: Context) -> list[Datum]:
    """Themes often mark up the offer and leave it outside its product. A page's only such offer is the item's."""
    main = main_things(context)
    if any(thing.first("offers", "hasVariant") for thing in main):
        return main
    strays = [thing for thing in things(context.page) if "offer" in thing.types and len(thing.origin.path) == 1]
    node = strays[0].origin.node if len(strays) == 1 else None
    return [*main, *strays] if node is not None and not why_elsewhere(context.page, node) else main


def _variants(page: Page, thing: Datum) -> list[Datum]:
    """Those that a group lists, and those that name the group."""
    group = group_of(thing)
    members = [each for each in things(page) if group & group_of(each)] if group else []
    found = [variant for holder in (thing, *members) for variant in holder.all("hasVariant")]
    found += [each for each in members if "productgroup" not in each.types]
    return list({id(each.value): each for each in found if each.first("offers")}.values())


def _offers(page: Page, thing: Datum) -> Iterator[Offer]:
    for item in _variants(page, thing) or [thing]:
        for terms in item.all("offers") or [item]:
            yield from (Offer(item, inner) for inner in terms.all("offers") or [terms])


def _narrowed(context: Context, thing: Datum, offers: list[Offer]) -> list[Offer]:
    page = context.page
    tests: tuple[Callable[[Offer], object], ...] = (
        # A product's markup may enclose the cards of other items, and so take in their offers.
        lambda offer: offer.terms.origin.source == "json-ld" or not is_elsewhere(page, offer),
        is_new,
        lambda offer: _is_at_address(offer, page.snapshot.url) or _is_at_address(offer, context.request.url),
        lambda offer: offer_ids(offer) & address_ids(context),
        *(partial(_has_trait, value) for _, value in asked_for(context)),
        lambda offer: path_steps(address := _address(offer)) and same_path(address, page.snapshot.url),
        lambda offer: offer_ids(offer) & selected_ids(page),
        lambda offer: offer.item.value is thing.value and likeness(thing.text("name"), heading_text(page)) == 1,
    )
    for test in tests:
        if len(offers) > 1:
            offers = [offer for offer in offers if test(offer)] or offers
    return offers


def is_elsewhere(page: Page, offer: Offer) -> bool:
    node = offer.terms.origin.node
    return node is not None and why_elsewhere(page, node) is not None


def is_new(offer: Offer) -> bool:
    condition = (offer.terms.text("itemCondition") or offer.item.text("itemCondition")).lower()
    return not any(word in condition for word in phrases(WORDS, "declared", "not_new"))


def is_second_hand(context: Context) -> bool:
    """Whether the page declares offers, and none of a new item."""
    offers = [offer for declared in all_offers(context) for offer in declared]
    return bool(offers) and not any(map(is_new, offers))


def _address(offer: Offer) -> str:
    return offer.terms.text("url") or offer.item.text("url")


def offer_parameters(offer: Offer) -> set[tuple[str, str]]:
    return parameters(_address(offer) or offer.terms.text("@id") or offer.item.text("@id"))


def _is_at_address(offer: Offer, url: str) -> bool:
    own = offer_parameters(offer)
    return bool(own) and own <= parameters(url)


def offer_ids(offer: Offer) -> set[str]:
    own = {datum.text(key) for datum in offer for key in ("sku", "productID", "gtin13", "gtin", "mpn")}
    return {each.lower() for each in own | {value for _, value in offer_parameters(offer)} if len(each) >= _SHORTEST_ID}


def _has_trait(value: str, offer: Offer) -> bool:
    """Whether a value in the address is this variant's size, colour or name, with or without its unit."""
    traits = [each.text(key, f"{key}.name") for each in offer for key in _TRAITS]
    traits += [each.text("value") for each in offer.item.all("additionalProperty")]
    traits += [own for _, own in offer_parameters(offer)]
    return any(value in (plain_id(trait), plain_id(trait.partition(" ")[0])) for trait in traits if trait)


def is_addressed(context: Context, offer: Offer) -> bool:
    """Whether the address names this offer's variant."""
    has_trait = any(_has_trait(value, offer) for _, value in asked_for(context))
    return has_trait or bool(offer_ids(offer) & address_ids(context))


@computed_once
def address_ids(context: Context) -> set[str]:
    """What in the address could name a variant."""
    urls = (context.page.snapshot.url, context.request.url)
    values = {value.lower() for url in urls for _, value in parameters(url)}
    return values | {step.removesuffix(".html") for url in urls for step in path_steps(url)[-1:]}


@computed_once
def selected_ids(page: Page) -> set[str]:
    """What the page's forms would send for the variant, as they stand."""
    return {node.attrs.sget("value").strip().lower() for node in page.tree.css(CHOSEN_IN_FORMS)}


def offered_price(context: Context, field: Field) -> Iterator[Claim]:
    """Each different price of each declaration."""
    for offers in offers_by_declaration(context):
        different: dict[tuple[str, str], Claim] = {}
        for offer in offers:
            for holder, datum, strength in _prices(offer.terms):
                mark = holder.text("priceCurrency") or offer.terms.text("priceCurrency")
                for claim in claims_from(context, field, [datum], strength=strength):
                    different.setdefault((str(claim.value), mark), replace(claim, mark=mark or None))
        yield from list(different.values())[:_MOST_PRICES]


def _prices(terms: Datum) -> Iterator[tuple[Datum, Datum, float]]:
    if own := terms.all("price"):
        yield from ((terms, price, 1) for price in own)
        return
    payable = [each for each in terms.all("priceSpecification") if _is_payable(each)]
    with_tax = [each for each in payable if each.first("valueAddedTaxIncluded") and _includes_tax(each)]
    yield from ((each, price, 1) for each in with_tax or payable for price in each.all("price"))
    if lowest := terms.first("lowPrice"):
        is_only_price = terms.text("highPrice") == lowest.scalar or terms.text("offerCount") == "1"
        yield terms, lowest, 1 if is_only_price else _LOWEST_PRICE_STRENGTH


def payable_amounts(page: Page, offer: Offer) -> set[Decimal]:
    """What an offer asks, leaving out the lower end of a range."""
    amounts = (parse_money(datum.value, page) for _, datum, strength in _prices(offer.terms) if strength == 1)
    return {each for each in amounts if each}


def _includes_tax(specification: Datum) -> bool:
    return any(str(flag.value).lower() == "true" for flag in specification.all("valueAddedTaxIncluded"))


def _is_payable(specification: Datum) -> bool:
    """Not a list price, a delivery charge, a member's price, an instalment or a price for a measure."""
    price_type = specification.text("priceType").lower()
    is_other_type = any(word in price_type for word in phrases(WORDS, "declared", "other_price_types"))
    conditions = ("validForMemberTier", "referenceQuantity.unitCode", "billingDuration", "priceComponentType")
    is_charge = any("charge" in name for name in specification.types)
    return not (is_other_type or is_charge or specification.first(*conditions))


def offered_stock(context: Context, field: Field) -> Iterator[Claim]:
    """Where no variant is selected, the item is in stock if any variant is."""
    for offers in offers_by_declaration(context):
        stated = [datum for offer in offers for datum in offer.terms.all("availability")]
        stated = stated or [datum for offer in offers[:1] for datum in offer.item.all("offers.availability")]
        available = [datum for datum in stated if stock_from_declared(datum.value)]
        yield from list(claims_from(context, field, available or stated))[:1]


def offered(*paths: str) -> Finder:
    """A property of the variant on offer, or of its offer; where variants differ in it, that of the whole item."""

    def find(context: Context, field: Field) -> Iterator[Claim]:
        def first_claim(*holders: Datum) -> Claim | None:
            data = (datum for path in paths for holder in holders for datum in holder.all(path))
            return next(claims_from(context, field, data), None)

        for thing, offers in zip(_declarations(context), offers_by_declaration(context), strict=True):
            is_one_of_several = len(offers) == 1 and len(thing.all("offers")) > 1
            own = [first_claim(*(reversed(offer) if is_one_of_several else offer)) for offer in offers]
            if len({claim.value if claim else None for claim in own}) == 1 and own[0]:
                yield own[0]
            elif (not group_of(thing) or "productgroup" in thing.types) and (claim := first_claim(thing)):
                yield claim

    return find
