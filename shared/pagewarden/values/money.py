"""Amounts of money as pages show them, as programs declare them and as people type them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from pagewarden.values import currency
from pagewarden.values.locale import UNKNOWN, SiteLocale
from pagewarden.values.number import NUMBER, declared_number, plain_digits, readings, separator_of
from pagewarden.vocabulary import fold, load, matcher, phrases

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(rf"(?<![^$£€ ])\.\d\d(?!\d|[.,]\d)|{NUMBER}", re.ASCII)
_NO_CENTS = re.compile(r"[.,] ?(?:[-–—]{1,2}|=)(?! ?\d)|/-")
_RAISED_CENTS = re.compile(r"[.,]? ?([⁰¹²³⁴-⁹]{2})")
_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
# Cents in an element of their own come out of the markup with a space beside the separator, or in place of it.
_SPACED_CENTS = re.compile(r"(?: [.,] ?|[.,] )(\d\d)(?![\d%]|[.,]\d)")
_TRAILING_CENTS = re.compile(r" ?(\d\d)(?=\s*\*?\s*$)")
_JOINED_CENTS = re.compile(r"(\d\d)(?![\d%€]|[.,]\d)")
_CENTS_BEFORE_MARK = re.compile(r" (\d\d)(?![\d.,])")
_PERCENT = re.compile(r" ?[%‰]")
_LETTER = r"[A-Za-zÀ-ɏͰ-ӿ]"
_IS_LETTER = re.compile(_LETTER)
_MARK_REACH = 12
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


class _Grammar(NamedTuple):
    any_mark: re.Pattern[str]
    mark_before: re.Pattern[str]  # matched against the reversed text, so that it is anchored at the number
    mark_after: re.Pattern[str]
    power: re.Pattern[str]
    letter_power: re.Pattern[str]
    powers: dict[str, int]
    doubtful: frozenset[str]
    range_words: frozenset[str]


class _Written(NamedTuple):
    """An amount before its separators are settled."""

    start: int
    end: int
    digits: str
    mark: str | None
    cents: str = ""
    power: int = 0


def _one_of(words: Iterable[str]) -> str:
    """Longest first. A word that ends in a letter must end there."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    firsts = "".join(sorted({re.escape(word[0]) for word in ordered}))
    choices = (re.escape(word) + (f"(?!{_LETTER})" if _IS_LETTER.match(word[-1]) else "") for word in ordered)
    return f"(?=[{firsts}])(?:{'|'.join(choices)})"


@cache
def _grammar() -> _Grammar:
    marks, words = currency.codes_by_mark(), load("amounts")
    powers, letters = (
        {word: int(power) for power, listed in words[table].items() for word in listed}
        for table in ("powers", "letter_powers")
    )
    doubtful = load("currencies")["doubtful_marks"]
    return _Grammar(
        any_mark=re.compile(rf"(?<!{_LETTER}){_one_of(marks)}|[$€£¥]"),
        mark_before=re.compile(rf"(?:\s{{0,3}}|\s?:)({_one_of(mark[::-1] for mark in marks if mark != ':-')}|[$€£¥])"),
        mark_after=re.compile(rf"\s{{0,3}}({_one_of(marks)})"),
        power=re.compile(rf" ?({_one_of(powers)})(?: de| di| of)?", re.I),
        letter_power=re.compile(rf"({_one_of(letters)})(?![²³\d])| ([kKM])(?= ?[$€£]| Ft| Kč)"),
        powers=powers | letters,
        doubtful=frozenset(form for mark in doubtful for form in (mark, mark.upper(), mark.capitalize())),
        range_words=frozenset(phrases("amounts", "range")),
    )


def might_hold_amount(text: str) -> bool:
    """A quick test for a digit and a currency mark. Without them, `find_amounts` finds no amount with a mark."""
    return bool(_DIGIT.search(text) and _grammar().any_mark.search(plain_digits(text)))


def find_amounts(text: str, locale: SiteLocale = UNKNOWN) -> list[Amount]:
    """Every number in the text that can be money, with or without a mark. An ambiguous one is left out."""
    plain = plain_digits(text)
    amounts: list[Amount] = []
    previous: _Written | None = None
    for written in _scan(plain, locale):
        joined = previous and plain[previous.end : written.start].strip().lower() in _grammar().range_words
        if previous and joined and (ends := _range(previous, written, locale)):
            if amounts and amounts[-1].start == previous.start:
                amounts.pop()
            amounts += ends
            previous = None
            continue
        if (value := _value(written, locale)) is not None:
            amounts.append(Amount(written.start, written.end, value, written.mark, is_from=_is_from(plain, written)))
        previous = written
    return amounts


def _scan(text: str, locale: SiteLocale) -> Iterator[_Written]:
    taken = position = 0
    while number := _NUMBER.search(text, position):
        position = number.end()
        if written := _around(text, number, taken, locale):
            taken = position = written.end
            yield written


def _around(text: str, number: re.Match[str], taken: int, locale: SiteLocale) -> _Written | None:
    """The number with what belongs to it on either side. Text before `taken` belongs to an earlier amount."""
    start, end = number.span()
    if _PERCENT.match(text, end):
        return None
    before = _grammar().mark_before.match(text[max(taken, start - _MARK_REACH) : start][::-1])
    written = _with_ending(text, _Written(start, end, number[0], None), marked=bool(before))
    if before and _counts(before[1][::-1], written, locale):
        written = written._replace(start=start - before.end(), mark=before[1][::-1])
    written = _with_mark_after(text, written, locale)
    if written.mark is None and start and _IS_LETTER.match(text[start - 1]):
        return None
    if written.mark and _is_whole(written) and (cents := _TRAILING_CENTS.match(text, written.end)):
        return written._replace(end=cents.end(), cents=cents[1])
    return written


def _is_whole(written: _Written) -> bool:
    meant = readings(written.digits)
    return not (written.cents or written.power) and bool(meant) and meant[0].as_tuple().exponent == 0


def _with_ending(text: str, written: _Written, *, marked: bool) -> _Written:
    """Takes in the cents or the multiplier that follow the digits."""
    grammar, end = _grammar(), written.end
    if end == len(text):
        return written
    if dash := _NO_CENTS.match(text, end):
        return written._replace(end=dash.end(), cents="00" if _is_whole(written) else "")
    if word := grammar.power.match(text, end):
        return _with_lower_units(text, written._replace(end=word.end(), power=grammar.powers.get(word[1].lower(), 0)))
    if (letter := grammar.letter_power.match(text, end)) and not grammar.mark_after.match(text, end):
        power = grammar.powers[letter[1] or letter[2]]
        if marked or letter[1] == "k" or grammar.mark_after.match(text, letter.end()):
            return written._replace(end=letter.end(), power=power)
    cents = _RAISED_CENTS.match(text, end)
    if not cents and (spaced := _SPACED_CENTS.match(text, end) or _CENTS_BEFORE_MARK.match(text, end)):
        closing = grammar.mark_after.match(text, spaced.end())
        stands_alone = written.start < _MARK_REACH and len(text[(closing or spaced).end() :].strip(" *")) == 0
        opens_text = marked or not text[: written.start].strip()
        cents = (
            spaced
            if (stands_alone and opens_text and (closing or marked or spaced[0][0] != " "))
            or spaced[0][:2] in (" ,", " .")
            else None
        )
    if cents and _is_whole(written):
        return written._replace(end=cents.end(), cents=cents[1].translate(_RAISED_DIGITS))
    return written


def _with_lower_units(text: str, written: _Written) -> _Written:
    """Chinese, Japanese and Korean write one number in parts: 1億2000万, 3万5000."""
    if text[written.end - 1] < "\u3400" or not (meant := readings(written.digits)):
        return written
    total, power, end = meant[0].scaleb(written.power), written.power, written.end
    while power and (part := _NUMBER.match(text, end + text.startswith(" ", end))) and (meant := readings(part[0])):
        word = _grammar().power.match(text, part.end())
        lower = _grammar().powers.get(word[1].lower(), 0) if word else 0
        closed = word or _grammar().mark_after.match(text, part.end())
        if lower >= power or meant[0].scaleb(lower) >= 10**power or (part.start() > end and not closed):
            break
        total, power, end = total + meant[0].scaleb(lower), lower, (word or part).end()
    return written if end == written.end else written._replace(end=end, digits=str(int(total)), power=0)


def _with_mark_after(text: str, written: _Written, locale: SiteLocale) -> _Written:
    after = _grammar().mark_after.match(text, written.end)
    if not after or not _counts(after[1], written, locale):
        return written
    mark, spaced = after[1], after.start(1) > written.end
    follower = _NUMBER.match(text, after.end())
    if written.mark:
        # In "$20 CAD" the code narrows the sign; in "$20 $15" the second sign opens the next amount.
        narrows = len(codes := currency.codes_for(mark)) == 1 and currency.code_fits_mark(codes[0], written.mark)
        next_amount = _NUMBER.match(text, after.end() + text.startswith(" ", after.end()))
        opens_next = follower or (next_amount and mark == written.mark)
        return written._replace(end=after.end(), mark=mark) if narrows and not opens_next else written
    if follower:
        cents = _JOINED_CENTS.match(text, after.end())
        if cents and mark == "€" and _is_whole(written) and not spaced:
            return written._replace(end=cents.end(), mark=mark, cents=cents[1])
        if (spaced or mark == "€") and not _grammar().mark_after.match(text, follower.end()):
            return written
    elif spaced and _leads_next_amount(text, written, after.end()):
        return written
    second = _grammar().mark_after.match(text, after.end())
    if second and second[1] in currency.codes_for(mark) and second[1] != mark:
        return written._replace(end=second.end(), mark=second[1])
    return written._replace(end=after.end(), mark=mark)


def _leads_next_amount(text: str, written: _Written, mark_end: int) -> bool:
    """In "Pack of 2 € 15,00" the mark belongs to the number with cents."""
    following = _NUMBER.match(text, mark_end + 1) if text.startswith(" ", mark_end) else None
    if not following or not written.digits.isdigit() or written.cents or following[0].isdigit():
        return False
    return not _grammar().mark_after.match(text, following.end()) and not _PERCENT.match(text, following.end())


def _counts(mark: str, written: _Written, locale: SiteLocale) -> bool:
    if mark not in _grammar().doubtful or currency.local_currency(locale) in currency.codes_for(mark):
        return True
    if mark.lower() == "ft":
        return mark == "Ft" and locale.language != "en"
    has_cents = written.digits[-3:-2] in (".", ",")
    return has_cents and (len(mark) > 1 or mark in "Rр") and mark.upper() != "KM"


def _value(written: _Written, locale: SiteLocale) -> Decimal | None:
    meant = readings(written.digits)
    if not meant:
        return None
    if written.cents:
        return meant[0] + Decimal(written.cents).scaleb(-2)
    value = meant[0] if len(meant) == 1 else _settle(written, meant, locale)
    return value if value is None or not written.power else value * 10**written.power


def _settle(written: _Written, meant: tuple[Decimal, ...], locale: SiteLocale) -> Decimal | None:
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


def _range(low: _Written, high: _Written, locale: SiteLocale) -> list[Amount]:
    marks = set(currency.codes_for(low.mark)), set(currency.codes_for(high.mark))
    if all(marks) and not marks[0] & marks[1]:
        return []
    mark = min((end.mark for end in (low, high) if end.mark), key=lambda m: len(currency.codes_for(m)), default=None)
    top = _value(high._replace(mark=mark), locale)
    # In "50-60k" the multiplier serves both ends; in "900-1.2k" it does not.
    for power in (low.power or high.power, low.power):
        bottom = _value(low._replace(mark=mark, power=power), locale)
        if bottom is not None and top is not None and bottom < top:
            first = Amount(low.start, low.end, bottom, mark, is_range=True)
            return [first, replace(first, start=high.start, end=high.end, value=top)]
    return []


def _is_from(text: str, written: _Written) -> bool:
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
    found = list(_scan(plain_digits(text), UNKNOWN))
    if len(found) != 1:
        return []
    if found[0].cents:
        return [value for value in [_value(found[0], UNKNOWN)] if value is not None]
    return [meant * 10 ** found[0].power for meant in readings(found[0].digits)]
