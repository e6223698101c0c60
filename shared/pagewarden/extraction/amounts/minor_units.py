"""Whole numbers in JSON that count a currency's minor unit, as 29900 does for 299."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pagewarden.extraction.amounts.roles import page_amounts
from pagewarden.extraction.documents.data import Datum
from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.objections import Placement
from pagewarden.values.currency import declared_currency, listed, local_currency, units_to_a_euro
from pagewarden.values.likeness import plain_key
from pagewarden.values.locale import SiteLocale
from pagewarden.values.money import find_amounts

_MINOR_NAME = re.compile(r" (?:cents?|pence|minor) ")
# Records with these keys come from shop software that counts in hundredths.
_CENTS_KEYS = frozenset(("compareatprice", "pricevaries", "centamount"))
_PLACES_KEYS = ("currencyminorunit", "fractiondigits", "exponent", "scale")
_DIVISOR_KEYS = ("divisor", "divider")
_CURRENCY_KEYS = ("currency", "currencycode", "salarycurrency")
_SCALE_KEY = re.compile("cents$|pence$|centamount|minorunit|fractiondigits|decimalplaces|exponent")
_MINOR_UNITS = ("cent", "cents", "minor", "CENT", "CENTS", "MINOR")
_DECIMAL = re.compile(r"\d{1,9}\.\d\d")
_LONGEST_COPY = 60
_LIKELY_CENTS = 1000


def is_whole(value: Any) -> bool:
    return type(value) is int or (
        type(value) is str and value.isascii() and value.isdigit() and len(value) <= _LONGEST_COPY
    )


def in_units(whole: Datum, places: int) -> Datum:
    return replace(whole, value=float(Decimal(whole.value).scaleb(-places))) if places else whole


def names_minor_units(name: str) -> bool:
    return bool(_MINOR_NAME.search(name_words(name)))


def decimal_places(holder: Datum, whole: Datum, locale: SiteLocale, variants: Sequence[Datum] = ()) -> int | None:
    """How many digits of a record's whole number are decimals. None if the record does not tell."""
    values = {plain_key(name): each for name, each in holder.value.items()}
    number, key = Decimal(whole.value), str(whole.origin.path[-1])
    for each in map(values.get, _PLACES_KEYS):
        if type(each) is int and each in (0, 1, 2, 3):
            return each
    for each in map(values.get, _DIVISOR_KEYS):
        if type(each) is int and each in (1, 10, 100, 1000):
            return len(str(each)) - 1
    copies = _written_out(holder, locale)
    if (places := next((n for n in (2, 3, 0) if number.scaleb(-n) in copies), None)) is not None:
        return places
    if any(names_minor_units(name) and str(each) == str(number * 100) for name, each in holder.value.items()):
        return 0
    if names_minor_units(key) or plain_key(key) == "unitamount":
        return 0 if _currency(holder) in listed("no_decimals") else 2
    keys = (plain_key(name) for each in (holder, *variants) for name in each.value)
    return 2 if isinstance(whole.value, int) and not _CENTS_KEYS.isdisjoint(keys) else None


def may_count_cents(whole: Decimal, *records: Datum) -> bool:
    """For a number whose record does not tell: 149 is taken as it stands, where 29900 may as well be 299."""
    return whole >= _LIKELY_CENTS and _currency(*records) not in listed("no_decimals")


def is_out_of_scale(page: Page, value: Decimal, records: list[Datum], usual: tuple[int, int]) -> bool:
    """The same, for an amount of a usual size. `usual` is the least and the most to expect, in euros."""
    records = [each for each in records if isinstance(each.value, dict)]
    written = shown_values(page).union(*(_written_out(each, page.locale) for each in records))
    if value % 1 or value in written:
        return False
    fields = [(plain_key(key), each) for record in records for key, each in record.value.items()]
    if value / 100 in written or any(each and (_SCALE_KEY.search(key) or each in _MINOR_UNITS) for key, each in fields):
        return True
    rate = units_to_a_euro(_currency(*records) or local_currency(page.locale))
    if page.is_data:
        return rate is not None and value >= usual[1] * rate
    # A page could show the amount, so its script speaks alone only if a hundredth would make no sense.
    return value / 100 >= usual[0] * (rate or 1)


def shown_values(page: Page) -> set[Decimal]:
    """The amounts that a visitor sees with the page's own item."""
    amounts = () if page.is_data else page_amounts(page)
    return {each.value for each in amounts if each.mark and not isinstance(each.objection, Placement)}


def _currency(*records: Datum) -> str | None:
    codes = (each for at in records for name, each in at.value.items() if plain_key(name) in _CURRENCY_KEYS)
    return next(filter(None, map(declared_currency, codes)), None)


def _written_out(holder: Datum, locale: SiteLocale) -> set[Decimal]:
    """The amounts that a record also gives for people, or with decimals: "€299.00", 299.0."""
    found = set[Decimal]()
    for each in holder.value.values():
        if isinstance(each, float) or (isinstance(each, str) and _DECIMAL.fullmatch(each)):
            found.add(Decimal(str(each)))
        elif isinstance(each, str) and len(each) <= _LONGEST_COPY and not each.isdigit():
            found.update(amount.value for amount in find_amounts(each, locale) if amount.mark)
    return found
