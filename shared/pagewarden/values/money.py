"""Amounts of money as pages show them, as programs declare them and as people type them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from pagewarden.values import currency
from pagewarden.values.amount_syntax import Written, grammar, scan
from pagewarden.values.locale import UNKNOWN, SiteLocale
from pagewarden.values.number import (
    declared_number,
    plain_digits,
    readings,
    separator_of,
    visible_positions,
    without_invisibles,
)
from pagewarden.values.vocabulary import fold, matcher

CENT = Decimal("0.01")

_DIGIT = re.compile(r"\d")
_WORDS_REACH = 24
_FLOAT_NOISE_PLACES = 6
_FUEL_PRICE_LIMIT = 10
_MAX_DIGITS = 15


@dataclass(frozen=True, slots=True)
class Amount:
    """`text[start:end]` is the amount with its mark."""

    start: int
    end: int
    value: Decimal
    mark: str | None = None
    is_range: bool = False  # one end of a range; both ends are found, and share their mark
    is_from: bool = False  # the lowest of several prices


def might_hold_amount(text: str) -> bool:
    """A quick test for a digit and a currency mark. Without them, `find_amounts` finds no amount with a mark."""
    return bool(_DIGIT.search(text) and grammar().any_mark.search(plain_digits(without_invisibles(text))))


def find_amounts(text: str, locale: SiteLocale = UNKNOWN) -> list[Amount]:
    """Every number in the text that can be money, with or without a mark. An ambiguous one is left out."""
    visible = without_invisibles(text)
    amounts = _amounts(plain_digits(visible), locale)
    if not amounts or len(visible) == len(text):
        return amounts
    positions = visible_positions(text)
    return [replace(each, start=positions[each.start], end=positions[each.end - 1] + 1) for each in amounts]


def _amounts(plain: str, locale: SiteLocale) -> list[Amount]:
    amounts: list[Amount] = []
    previous: Written | None = None
    for written in scan(plain, locale):
        if previous and _are_joined(plain, previous, written) and (ends := _range(previous, written, locale)):
            if amounts and amounts[-1].start == previous.start:
                amounts.pop()
            amounts += ends
            previous = None
            continue
        if (value := _value(written, locale)) is not None:
            amounts.append(Amount(written.start, written.end, value, written.mark, is_from=_is_from(plain, written)))
        previous = written
    return amounts


def _are_joined(text: str, low: Written, high: Written) -> bool:
    """Whether the words make a range of two amounts. "And" does so only after "between"."""
    joint = text[low.end : high.start].strip().lower()
    if joint in grammar().range_words:
        return True
    if not matcher("amounts", "between", "and").fullmatch(joint):
        return False
    words = fold(text[max(0, low.start - _WORDS_REACH) : low.start]).split()
    return bool(words and matcher("amounts", "between", "opening").fullmatch(words[-1]))


def _value(written: Written, locale: SiteLocale) -> Decimal | None:
    meant = readings(written.digits)
    if not meant or meant[0].adjusted() + written.power > _MAX_DIGITS:
        return None
    if written.cents:
        return meant[0] + Decimal(written.cents).scaleb(-2)
    value = meant[0] if len(meant) == 1 else _settle(written, meant, locale)
    return value if value is None or not written.power else value * Decimal(10) ** written.power


def _settle(written: Written, meant: tuple[Decimal, ...], locale: SiteLocale) -> Decimal | None:
    """Chooses between the thousand and the fraction that `1.234` can be."""
    grouped, fraction = meant
    separator = separator_of(written.digits)
    site_says_fraction = separator == locale.decimal_mark
    codes = currency.codes_for(written.mark)
    code = currency.settle_currency(written.mark, locale) if codes else currency.local_currency(locale)
    if code in currency.listed("three_decimals"):
        return fraction if separator == "." or code in currency.listed("decimal_comma") else grouped
    if written.power and site_says_fraction:
        return fraction
    if code in currency.listed("no_decimals") or code in currency.listed("whole_in_practice"):
        return grouped
    if locale.decimal_mark and not site_says_fraction:
        return grouped
    if not codes:
        return None
    if (separator == ",") != ((code or codes[0]) in currency.listed("decimal_comma")):
        # The currency's home groups with this separator. Only a small amount could be priced to a tenth of a cent.
        could_be_fraction = site_says_fraction and fraction < _FUEL_PRICE_LIMIT and not written.digits.endswith("0")
        return None if could_be_fraction else grouped
    if not locale.decimal_mark:
        return grouped if separator == "," else None
    return fraction if fraction < _FUEL_PRICE_LIMIT and not written.digits.endswith("0") else None


def _range(low: Written, high: Written, locale: SiteLocale) -> list[Amount]:
    marks = set(currency.codes_for(low.mark)), set(currency.codes_for(high.mark))
    if all(marks) and not marks[0] & marks[1]:
        return []
    mark = min((end.mark for end in (low, high) if end.mark), key=lambda m: len(currency.codes_for(m)), default=None)
    top = _value(high._replace(mark=mark), locale)
    # In "50-60k" the multiplier serves both ends; in "900-1.2k" it does not.
    for power in (low.power or (0 if low.mark and high.power < 0 else high.power), low.power):
        bottom = _value(low._replace(mark=mark, power=power), locale)
        if bottom is not None and top is not None and bottom < top:
            first = Amount(low.start, low.end, bottom, mark, is_range=True)
            return [first, replace(first, start=high.start, end=high.end, value=top)]
    return []


def _is_from(text: str, written: Written) -> bool:
    if not written.mark:
        return False
    before = fold(text[max(0, written.start - _WORDS_REACH) : written.start]).rstrip(": ")
    if any(word.end() == len(before) for word in matcher("amounts", "from_before").finditer(before)):
        return True
    after = text[written.end : written.end + _WORDS_REACH]
    return bool(after and matcher("amounts", "from_after").match(fold(after)))


def declared_amount(value: object, locale: SiteLocale = UNKNOWN) -> Decimal | None:
    """An amount that a program wrote. A string in a display format is read as one, if it holds a single amount."""
    number = declared_number(value)
    if number is None and isinstance(value, str) and not value.lstrip().startswith("-"):
        amounts = find_amounts(value, locale)
        number = amounts[0].value if len(amounts) == 1 else None
    if number is None or number < 0 or number.adjusted() > _MAX_DIGITS:
        return None
    rounded = round(number, _FLOAT_NOISE_PLACES)
    return number if rounded == number else Decimal(f"{rounded.normalize():f}")


def typed_amount(text: str) -> list[Decimal]:
    """What a person may mean by the one amount in the text. The page decides between the two meanings of `1.234`."""
    found = list(scan(plain_digits(without_invisibles(text)), UNKNOWN))
    if len(found) != 1:
        return []
    if found[0].cents:
        return [value for value in [_value(found[0], UNKNOWN)] if value is not None]
    return [meant * Decimal(10) ** found[0].power for meant in readings(found[0].digits)]
