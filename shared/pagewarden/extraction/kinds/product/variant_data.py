"""The lists of variants in a page's declarations and script state."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import orjson

from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import why_elsewhere
from pagewarden.extraction.fields import Context
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.offers import Offer, all_offers, is_elsewhere, is_new, payable_amounts
from pagewarden.extraction.kinds.product.records import PRICE_KEYS, amount_in
from pagewarden.extraction.kinds.product.settled import Price, settled_price
from pagewarden.extraction.parsers import parse_url
from pagewarden.extraction.witnesses.declared import main_things
from pagewarden.extraction.witnesses.state import at_keys, item_records
from pagewarden.values.likeness import plain_key, same_path
from pagewarden.values.stock import stock_from_declared
from pagewarden.values.text import declared_text, words
from pagewarden.values.vocabulary import fold, matcher, phrases

# Shop software, and this engine, cut a list off at about this length.
MOST_VARIANTS = 200
_LONGEST_NAME = 200
# A variant that is this many times dearer than the price more likely counts cents.
_OUT_OF_SCALE = 50
_LISTS = ("variants", "variants.nodes", "variants.edges.node", "variations", "skus", "sizes")
_IN_A_FORM = "data-product_variations"
_TRAITS = ("color", "colour", "size", "material", "pattern")
_STOCK_KEYS = ("available", "instock", "isinstock", "isavailable", "availableforsale", "availability", "stockstatus")
_SEPARATORS = " -–—,:/|"
_LABEL = re.compile(r"([^\W\d]+)(?:: ?| (?=\d|[A-Z]+\b))")


@dataclass(frozen=True)
class Variant:
    name: str | None = None
    sku: str | None = None
    price: Decimal | None = None
    in_stock: bool | None = None
    url: str | None = None
    # What the shop's forms call it.
    id: str | None = None


class Listed(NamedTuple):
    witness: str
    origin: Origin
    variants: list[Variant]
    # False if the source shows that there are others.
    is_whole: bool = True


@lru_cache(maxsize=4096)
def name_key(name: str | None) -> str:
    """`Navy Blue` and `navy-blue` are one name, but `4.5` and `45` are two."""
    return " ".join(words(name or ""))


def without_label(name: str) -> str:
    """`Size: M` and `Size 43` are `M` and `43`."""
    label = _LABEL.match(name)
    return name[label.end() :] if label and matcher(WORDS, "options", "names").fullmatch(fold(label[1])) else name


def listed_variants(context: Context) -> list[Listed]:
    """Script state comes first, since it names variants as the shop's pickers do."""
    price = settled_price(context)
    found = (*_recorded(context, price), *_declared(context, price))
    return [each for each in found if each.variants]


def _declared(context: Context, price: Price | None) -> Iterator[Listed]:
    page, things = context.page, main_things(context)
    members = [each for thing in things for each in thing.all("hasVariant")]
    counts = [thing.text("offers.offerCount") for thing in things]
    for declared in all_offers(context):
        offers = [each for each in declared if _is_an_option(page, each, price)]
        are_items = len({id(offer.item.value) for offer in offers}) > 1 or bool(members)
        are_sellers = len({offer.terms.text("seller.name", "seller") for offer in offers} - {""}) > 1
        addresses = (parse_url(offer.terms.text("url"), page) for offer in offers)
        if not are_items and (are_sellers or not all(same_path(url, page.snapshot.url) for url in addresses if url)):
            continue
        items = [offer.item if are_items else offer.terms.first("itemOffered") or offer.terms for offer in offers]
        names = _names(context, [(_traits(item), item.text("name")) for item in items])
        rows = (_offered(page, *each) for each in zip(offers, items, names, strict=True))
        variants = _verified(list(dict.fromkeys(rows)), price)
        # Offers that have only a name may as well be plans or sellers.
        is_coded = are_items or any(each.sku or each.url for each in variants) or any(map(_traits, items))
        is_cut = any(count.isdecimal() and Decimal(count) > len(declared) for count in counts)
        is_whole = len(variants) > 1 and not is_cut and all(each.first("offers") for each in members)
        if variants and is_coded and (len(variants) > 1 or members):
            yield Listed("declared", offers[0].terms.origin, variants, is_whole)


def _is_an_option(page: Page, offer: Offer, price: Price | None) -> bool:
    """Not another item's offer, a used one, a rate for members or for a quantity, or one in another currency."""
    terms = offer.terms
    is_for_all = not terms.first("validForMemberTier") and terms.text("eligibleQuantity.minValue") in ("", "1")
    is_own = terms.origin.source == "json-ld" or not is_elsewhere(page, offer)
    return is_for_all and is_own and is_new(offer) and (not price or price.is_in(terms.text("priceCurrency")))


def _offered(page: Page, offer: Offer, item: Datum, name: str | None) -> Variant:
    amounts, stock = payable_amounts(page, offer), offer.terms.first("availability")
    return Variant(
        name,
        _text(item.text("sku") or offer.terms.text("sku")),
        amounts.pop() if len(amounts) == 1 else None,
        stock_from_declared(stock.value) if stock else None,
        parse_url(offer.terms.text("url") or item.text("url"), page),
    )


def _recorded(context: Context, price: Price | None) -> Iterator[Listed]:
    lists = [at_keys(record, path) for record in item_records(context) for path in _LISTS]
    for found in (*lists, *_in_forms(context.page)):
        records = [each for datum in found for each in datum.members() if isinstance(each.value, dict)]
        records = records[:MOST_VARIANTS]
        titles = (each.text("public_title", "title", "name", "label") for each in records)
        names = _names(context, list(zip(map(_chosen_values, records), titles, strict=True)))
        variants = _verified([_of_record(context.page, *each) for each in zip(records, names, strict=True)], price)
        # A list of mere names may be a size chart, or the sizes of a picture.
        if all(names) and any(each.price or each.in_stock is not None for each in variants):
            yield Listed("state", found[0].origin, variants)


def _in_forms(page: Page) -> Iterator[list[Datum]]:
    forms = (node for node in page.tree.css(f"[{_IN_A_FORM}]") if not why_elsewhere(page, node))
    if (form := next(forms, None)) is not None:
        with suppress(orjson.JSONDecodeError):
            yield [Datum(orjson.loads(form.attrs.sget(_IN_A_FORM)), Origin("state", (_IN_A_FORM,), form, _IN_A_FORM))]


def _of_record(page: Page, record: Datum, name: str | None) -> Variant:
    values = {plain_key(key): value for key, value in record.value.items()}
    stated = (stock_from_declared(values.get(key)) for key in _STOCK_KEYS)
    is_awaited = "backorder" in str(values.get("availabilityhtml"))
    return Variant(
        name,
        _text(values.get("sku")),
        amount_in(record, ("displayprice", *PRICE_KEYS)),
        False if is_awaited else next((each for each in stated if each is not None), None),
        parse_url(values.get("url"), page),
        _text(values.get("id") or values.get("variationid")),
    )


def _traits(item: Datum) -> list[str]:
    return [item.text(key, f"{key}.name", f"{key}.title", f"{key}.label") for key in _TRAITS if item.first(key)]


def _chosen_values(record: Datum) -> list[str]:
    """The value that a variant has of each option, in the forms that shop software gives them."""
    for found in (record.all(key) for key in ("options", "selectedOptions", "attributes")):
        values = [each.scalar or each.text("value", "option") for each in found]
        if len(found) == 1 and isinstance(found[0].value, dict) and not values[0]:
            values = [found[0].child(key).scalar for key in found[0].value]
        if any(values):
            return values
    return _traits(record)


def _text(raw: object) -> str | None:
    text = declared_text(raw)
    is_filled_in = text and len(text) <= _LONGEST_NAME and fold(text) not in phrases(WORDS, "declared", "placeholders")
    return text if is_filled_in and "{{" not in str(text) else None


def _names(context: Context, given: list[tuple[list[str], str]]) -> list[str | None]:
    """From each variant's traits, or else from its title: whichever tells them apart."""
    things = (thing.text("name") for thing in main_things(context) if thing.first("hasVariant"))
    item_names = [html.unescape(str(each)) for each in (*things, context.verdict("product_name").value) if each]

    def own(written: str) -> str:
        text = _text(written) or ""
        length = max((len(each) for each in item_names if text.lower().startswith(each.lower())), default=0)
        rest = text[length:].strip(_SEPARATORS)
        return without_label(rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest)

    by_traits = [" / ".join(filter(None, map(own, traits))) for traits, _ in given]
    fitting = (names for names in (by_traits, [own(title) for _, title in given]) if _tell_apart(map(name_key, names)))
    return [*next(fitting, [None] * len(given))]


def _tell_apart(values: Iterable[str | None]) -> bool:
    counts = Counter(values)
    return all(counts) and set(counts.values()) <= {1}


def _verified(variants: list[Variant], price: Price | None) -> list[Variant]:
    """Without the members that cannot be trusted. Empty if the variants cannot be told apart.

    Prices count only if one of them is the item's: that shows their unit, and that they are not stale or before tax.
    """
    if not any(_tell_apart(getattr(each, key) for each in variants) for key in ("name", "sku")):
        return []
    places = price.places_in(each.price for each in variants) if price else None
    skus, urls = Counter(each.sku for each in variants), Counter(each.url for each in variants)

    def in_units(amount: Decimal | None) -> Decimal | None:
        if not (amount and price) or places is None:
            return None
        value = amount.scaleb(-places)
        return value if price.value / _OUT_OF_SCALE < value < price.value * _OUT_OF_SCALE else None

    return [
        replace(
            each,
            sku=each.sku if skus[each.sku] == 1 else None,
            url=each.url if urls[each.url] == 1 else None,
            price=in_units(each.price),
        )
        for each in variants
    ]
