"""Where an amount starts and ends in a text, and which mark, cents and multiplier belong to it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pagewarden.values import currency
from pagewarden.values.locale import UNKNOWN, SiteLocale
from pagewarden.values.number import NUMBER, readings
from pagewarden.values.vocabulary import WORD_EDGE, any_of, load, phrases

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
_IS_LETTER = re.compile("[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ]")
_MARK_REACH = 12
# A hundred pence are written as a pound, so "720p" is no money. A price by measure may have tenths of a cent.
_HUNDREDTHS = re.compile(r"[1-9]\d?")
_CENTS_AND_TENTHS = re.compile(r"[1-9]\d{0,2}(?:\.\d)?")
_CARATS = range(25)


class _Grammar(NamedTuple):
    any_mark: re.Pattern[str]
    mark_before: re.Pattern[str]  # matched against the reversed text, so that it is anchored at the number
    mark_after: re.Pattern[str]
    power: re.Pattern[str]
    letter_power: re.Pattern[str]
    minor_unit: re.Pattern[str]
    powers: dict[str, int]
    doubtful: frozenset[str]
    range_words: frozenset[str]


class Written(NamedTuple):
    """An amount before its separators are settled."""

    start: int
    end: int
    digits: str
    mark: str | None
    cents: str = ""
    power: int = 0


def _one_of(words: Iterable[str]) -> str:
    """Longest first. A word that ends in a letter must end there."""
    return any_of(sorted(words)) + WORD_EDGE


@cache
def grammar() -> _Grammar:
    marks, words = currency.codes_by_mark(), load("amounts")
    powers, letters = (
        {word: int(power) for power, listed in words[table].items() for word in listed}
        for table in ("powers", "letter_powers")
    )
    doubtful = load("currencies")["doubtful_marks"]
    minor = _one_of({word for row in load("currencies")["minor_units"] for word in row["written"]})
    firsts = re.escape("".join(sorted({mark[0] for mark in marks})))
    return _Grammar(
        any_mark=re.compile(rf"(?=[\d{firsts}])(?:{WORD_EDGE}{_one_of(marks)}|\d ?{minor})"),
        minor_unit=re.compile(rf" ?({minor})(?![\d-]\w)"),
        mark_before=re.compile(rf"(?:\s{{0,3}}|\s?:)({_one_of(mark[::-1] for mark in marks if mark != ':-')})"),
        mark_after=re.compile(rf"\s{{0,3}}({_one_of(marks)})"),
        power=re.compile(rf" ?({_one_of(powers)})(?: de| di| of)?", re.I),
        letter_power=re.compile(rf"({_one_of(letters)})(?![²³\d])| ([kKM])(?= ?[$€£]| Ft| Kč)"),
        powers=powers | letters,
        doubtful=frozenset(form for mark in doubtful for form in (mark, mark.upper(), mark.capitalize())),
        range_words=frozenset(phrases("amounts", "range")),
    )


def scan(text: str, locale: SiteLocale) -> Iterator[Written]:
    taken = position = 0
    while number := _NUMBER.search(text, position):
        position = number.end()
        if written := _around(text, number, taken, locale):
            taken = position = written.end
            yield written


def _around(text: str, number: re.Match[str], taken: int, locale: SiteLocale) -> Written | None:
    """The number with what belongs to it on either side. Text before `taken` belongs to an earlier amount."""
    start, end = number.span()
    if _PERCENT.match(text, end):
        return None
    before = grammar().mark_before.match(text[max(taken, start - _MARK_REACH) : start][::-1])
    written = _with_ending(text, Written(start, end, number[0], None), marked=bool(before))
    if before and _counts(before[1][::-1], written, locale):
        written = written._replace(start=start - before.end(), mark=before[1][::-1])
    marked = _with_mark_after(text, written, locale)
    if marked.mark is None and start and _IS_LETTER.match(text[start - 1]):
        return None
    if not written.mark and (minor := _in_minor_units(text, written, locale)):
        return minor
    written = marked
    if written.mark and _is_whole(written) and (cents := _TRAILING_CENTS.match(text, written.end)):
        return written._replace(end=cents.end(), cents=cents[1])
    return written


def _in_minor_units(text: str, written: Written, locale: SiteLocale) -> Written | None:
    """`85p` or `75¢`, with the mark of the whole unit. Most words for a hundredth have other meanings too."""
    unit = grammar().minor_unit.match(text, written.end)
    if not unit or written.cents or written.power:
        return None
    word, is_sign = unit[1], unit[1] in currency.CENT_SIGNS
    if not (_CENTS_AND_TENTHS if is_sign else _HUNDREDTHS).fullmatch(written.digits):
        return None
    stands_alone = not (text[: written.start].strip() or text[unit.end() :].strip(" *"))
    is_british = unit[0] in ("p", " pence") and currency.local_currency(locale) == "GBP"
    if not (is_sign or is_british or stands_alone) or (word == "ct" and int(written.digits) in _CARATS):
        return None
    # Colones and cedis are written with this sign too, set apart from the figure.
    if is_sign and (currency.local_currency(locale) in ("CRC", "GHS") or (locale == UNKNOWN and unit[0] != word)):
        return None
    mark = currency.mark_of_whole_unit(word, locale)
    return written._replace(end=unit.end(), mark=mark, power=-2) if mark else None


def _is_whole(written: Written) -> bool:
    meant = readings(written.digits)
    return not (written.cents or written.power) and bool(meant) and meant[0].as_tuple().exponent == 0


def _with_ending(text: str, written: Written, *, marked: bool) -> Written:
    """Takes in the cents or the multiplier that follow the digits."""
    words, end = grammar(), written.end
    if end == len(text):
        return written
    if dash := _NO_CENTS.match(text, end):
        return written._replace(end=dash.end(), cents="00" if _is_whole(written) else "")
    if word := words.power.match(text, end):
        return _with_lower_units(text, written._replace(end=word.end(), power=words.powers.get(word[1].lower(), 0)))
    if (letter := words.letter_power.match(text, end)) and not words.mark_after.match(text, end):
        power = words.powers[letter[1] or letter[2]]
        if marked or letter[1] == "k" or words.mark_after.match(text, letter.end()):
            return written._replace(end=letter.end(), power=power)
    cents = _RAISED_CENTS.match(text, end)
    if not cents and (spaced := _SPACED_CENTS.match(text, end) or _CENTS_BEFORE_MARK.match(text, end)):
        closing = words.mark_after.match(text, spaced.end())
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


def _with_lower_units(text: str, written: Written) -> Written:
    """Chinese, Japanese and Korean write one number in parts: 1億2000万, 3万5000."""
    if text[written.end - 1] < "\u3400" or not (meant := readings(written.digits)):
        return written
    total, power, end = meant[0].scaleb(written.power), written.power, written.end
    while power and (part := _NUMBER.match(text, end + text.startswith(" ", end))) and (meant := readings(part[0])):
        word = grammar().power.match(text, part.end())
        lower = grammar().powers.get(word[1].lower(), 0) if word else 0
        closed = word or grammar().mark_after.match(text, part.end())
        if lower >= power or meant[0].scaleb(lower) >= 10**power or (part.start() > end and not closed):
            break
        total, power, end = total + meant[0].scaleb(lower), lower, (word or part).end()
    return written if end == written.end else written._replace(end=end, digits=str(int(total)), power=0)


def _with_mark_after(text: str, written: Written, locale: SiteLocale) -> Written:
    after = grammar().mark_after.match(text, written.end)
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
        if (spaced or mark == "€") and not grammar().mark_after.match(text, follower.end()):
            return written
    elif spaced and _leads_next_amount(text, written, after.end()):
        return written
    second = grammar().mark_after.match(text, after.end())
    if second and second[1] in currency.codes_for(mark) and second[1] != mark:
        return written._replace(end=second.end(), mark=second[1])
    return written._replace(end=after.end(), mark=mark)


def _leads_next_amount(text: str, written: Written, mark_end: int) -> bool:
    """In "Pack of 2 € 15,00" the mark belongs to the number with cents."""
    following = _NUMBER.match(text, mark_end + 1) if text.startswith(" ", mark_end) else None
    if not following or not written.digits.isdigit() or written.cents or following[0].isdigit():
        return False
    return not grammar().mark_after.match(text, following.end()) and not _PERCENT.match(text, following.end())


def _counts(mark: str, written: Written, locale: SiteLocale) -> bool:
    if mark not in grammar().doubtful or currency.local_currency(locale) in currency.codes_for(mark):
        return True
    if mark.lower() == "ft":
        return mark == "Ft" and locale.language != "en"
    has_cents = written.digits[-3:-2] in (".", ",")
    return has_cents and (len(mark) > 1 or mark in "Rр") and mark.upper() != "KM"
