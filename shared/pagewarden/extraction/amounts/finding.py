"""The amounts that a text shows, put together again where markup splits sign, units and cents."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from typing import Literal

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.nodes import lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import Prose
from pagewarden.extraction.objections import Objection
from pagewarden.values.currency import codes_for
from pagewarden.values.money import Amount, find_amounts, might_hold_amount
from pagewarden.values.number import INVISIBLES, without_invisibles
from pagewarden.values.vocabulary import matcher

_DIGIT = re.compile(r"\d")
_FIGURES = re.compile(rf"[\d.,'’ {INVISIBLES}]{{1,14}}[-–—]?|[-–—]")
_CENTS = re.compile(r"[.,]? ?\d\d(?!\d)")
_PRICE_ENDING = re.compile(r"\d[.,](?:\d\d|[-–—])$")
_DASH_FOR_CENTS = re.compile(r"\d[.,][-–—]$")
# Where markup parts a number at its separators, the runs are joined without moving any character.
_GAP_AT_A_SEPARATOR = re.compile(r"(?<=\d)\n(?=[.,'’](?:\n?\d))|(?<=\d\n[.,'’])\n(?=\d)|(?<=\d[.,'’])\n(?=\d{3})")
_JOINER = "\u2060"
_SEPARATORS = ".,'’"
_END_OF_MARK = re.compile(r"[ /*(]")
_LONGEST_MARK = 6
_LONGEST_RUN = 300
_MOST_PARTS = 3
_LEVELS_NAMED = 2


@dataclass(slots=True)
class ShownAmount:
    """An amount at `text[start:end]`. Its role is unset until the words and markup around it are read."""

    value: Decimal
    mark: str | None
    start: int
    end: int
    node: LexborNode
    is_from: bool = False
    # It is a former price whatever its words: it is struck through, or a bare lower one stands beside it.
    is_replaced: bool = False
    # For the lower end of a range: the upper one.
    up_to: Decimal | None = None
    role: str | None = None
    # Why it is not the price of the item that the text is about.
    objection: Objection | None = None
    # The folded words that lead up to it, and those that follow on its line.
    before: str = ""
    after: str = ""
    # Those that follow run up to the next amount, and so may be its label.
    leads_on: bool = False
    # Where the next amount starts.
    ceiling: int = 0
    # Words that lead up to the amount, and are not understood.
    label: str = ""
    # Such words follow it.
    has_note: bool = False
    # The words that markup or the line binds to it and to no other amount, and that are not understood.
    extra_words: tuple[str, ...] = ()
    # Such words from here to the next amount if that is near, or else on the next line. They may be about either.
    words_after: tuple[str, ...] = ()
    # A link to another page, or a subheading, stands just before it in its box.
    is_under_a_name: bool = False
    # Unknown words leave it open, but a lower amount beside it is set forth as the one in force.
    may_be_former: bool = False
    # On which side words say that tax is included.
    with_tax: Literal["before", "after"] | None = None
    # Words, and not only a class, say that tax is left out.
    is_worded_net: bool = False
    # It stands beside its former price.
    is_reduced: bool = False
    # It stands beside a lower price for members, for a quantity or for a month.
    is_full_price: bool = False
    # Its label is accounted for: it stands beside itself before tax or in instalments, or is the chosen option.
    is_explained: bool = False

    @property
    def is_former(self) -> bool:
        return self.role in ("former", "named_former")


def shown_amounts(page: Page, text: Prose) -> list[ShownAmount]:
    found: list[ShownAmount] = []
    for number, run in text.short_runs(_LONGEST_RUN):
        is_mark = _is_mark(text, number)
        if (is_mark or _DIGIT.search(run)) and (not found or found[-1].end <= text.starts[number]):
            taken = text.run_at(found[-1].end - 1) + 1 if found else 0
            if is_mark or might_hold_amount(run):
                found += _around_mark(page, text, number, taken)
            elif _FIGURES.fullmatch(run):
                # A former and a current price may share one sign.
                shares_mark = (
                    bool(found) and taken == number and _PRICE_ENDING.search(run) and not _mark_follows(text, number)
                )
                if shares_mark or _is_unmarked_price(text, number) or _ends_as_money(text, number):
                    found += _in_runs(page, text, number, number)
                elif _has_raised_cents(text, number):
                    found += _with_raised_cents(page, text, number)
    return found


def _is_mark(text: Prose, number: int) -> bool:
    """Whether a run is a currency mark, or has one at the end that meets a figure: "<b>49</b> € incl. VAT"."""
    run = text.runs[number]
    if len(run) <= _LONGEST_MARK and codes_for(run.strip("* ")):
        return True
    if number and text.runs[number - 1][-1].isdigit() and _opens_with_mark(run):
        return True
    leads_on = number + 1 < len(text.runs) and text.runs[number + 1][0].isdigit()
    return leads_on and bool(codes_for(run.rpartition(" ")[2]))


def _opens_with_mark(run: str) -> bool:
    return bool(codes_for(_END_OF_MARK.split(run.lstrip("* "), maxsplit=1)[0]))


def _ends_as_money(text: Prose, number: int) -> bool:
    """Only money is written "499,-"."""
    return bool(_DASH_FOR_CENTS.search(text.runs[number])) and not _is_beside_mark(text, number, number)


def _has_raised_cents(text: Prose, number: int) -> bool:
    """Whether this run and the next are all of an element that is named as the price."""
    cents = "".join(text.runs[number + 1 : number + 2])
    if not _CENTS.fullmatch(cents) or not _is_raised(text.owners[number + 1]):
        return False
    whole = text.holder(text.starts[number], text.starts[number + 1] + len(cents))
    is_all = text.extents.get(whole.mem_id) == (number, number + 2)
    return is_all and " price " in names_of(whole) and not _is_beside_mark(text, number, number + 1)


def _with_raised_cents(page: Page, text: Prose, number: int) -> list[ShownAmount]:
    start, cents = text.starts[number], text.runs[number + 1]
    end = text.starts[number + 1] + len(cents)
    units = [amount.value for amount in find_amounts(text.runs[number], page.locale) if not amount.value % 1]
    return [
        ShownAmount(value + Decimal(cents[-2:]).scaleb(-2), None, start, end, text.holder(start, end))
        for value in units
    ]


def _is_beside_mark(text: Prose, first: int, last: int) -> bool:
    return _mark_follows(text, last) or (first > 0 and _is_mark(text, first - 1))


def _mark_follows(text: Prose, number: int) -> bool:
    return any(codes_for(run.strip("* ")) or _opens_with_mark(run) for run in text.runs[number + 1 : number + 2])


def _around_mark(page: Page, text: Prose, number: int, taken: int) -> list[ShownAmount]:
    for first, last in _widenings(text, number, taken):
        joined = [shown for shown in _in_runs(page, text, first, last) if shown.mark]
        whole = next(
            (s for s in joined if s.start < text.starts[first] + len(text.runs[first]) and s.end > text.starts[last]),
            None,
        )
        if whole and _belong_together(text, whole, first, last):
            return joined
    return [shown for shown in _in_runs(page, text, number, number) if shown.mark]


def _widenings(text: Prose, number: int, taken: int) -> list[tuple[int, int]]:
    """The stretches of bare figures around a run, widest first."""
    first = last = number
    if not any(map(_FIGURES.fullmatch, text.runs[max(0, number - 1) : number + 2])):
        return []
    near = text.runs[max(0, number - 2 * _MOST_PARTS) : number + 2 * _MOST_PARTS + 1]
    reach = _MOST_PARTS + sum(not without_invisibles(run).strip(_SEPARATORS) for run in near)
    while first > max(taken, number - reach) and _FIGURES.fullmatch(text.runs[first - 1]):
        first -= 1
    while last < min(len(text.runs) - 1, number + reach) and _FIGURES.fullmatch(text.runs[last + 1]):
        last += 1
    stretches = [(a, b) for a in range(first, number + 1) for b in range(number, last + 1) if a < b]
    return sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])


def _belong_together(text: Prose, whole: ShownAmount, first: int, last: int) -> bool:
    """A count beside a price must not become its cents or its thousands."""
    is_all_of_its_element = text.extents.get(whole.node.mem_id) == (first, last + 1)
    visible = [(n, run) for n in range(first, last + 1) if (run := without_invisibles(text.runs[n]))]
    for (previous, left), (number, right) in pairwise(visible):
        on_one_line = text.text[text.starts[number] - 1] != "\n"
        if not (_DIGIT.search(right) and any(map(_DIGIT.search, text.runs[first:number]))):
            fits = on_one_line or is_all_of_its_element
        elif _CENTS.match(right):
            is_signed = right[0] in ".," or left[-1] in ".," or _is_raised(text.owners[number])
            # After the sign, as in "899 ₽ 41", a figure is more often a count of bonus points than the cents.
            fits = (is_all_of_its_element and left[-1].isdigit()) or (is_signed and on_one_line)
        else:
            is_joined = right[0] in _SEPARATORS or (left[-1] in _SEPARATORS and on_one_line)
            is_the_price = is_all_of_its_element and on_one_line and " price " in names_of(whole.node)
            fits = text.owners[number].mem_id == text.owners[previous].mem_id or is_joined or is_the_price
        if not fits:
            return False
    return True


def _is_raised(node: LexborNode) -> bool:
    return node.tag in ("sup", "small") or bool(matcher("markup_names", "price", "cents").search(names_of(node)))


def _is_unmarked_price(text: Prose, number: int) -> bool:
    """Some shops draw the currency sign with a style rule or an icon."""
    owner = text.owners[number]
    if text.extents.get(owner.mem_id) != (number, number + 1) or _is_raised(owner):
        return False
    neighbours = text.runs[max(0, number - 1) : number] + text.runs[number + 1 : number + 2]
    if any(_FIGURES.fullmatch(run) or _CENTS.match(run) or run == "%" or _opens_with_mark(run) for run in neighbours):
        return False
    named = (each for each in islice(lineage(owner), _LEVELS_NAMED) if text.text_in(each) == text.runs[number])
    return any(" price " in names_of(each) for each in named)


def _in_runs(page: Page, text: Prose, first: int, last: int) -> list[ShownAmount]:
    offset, found = text.starts[first], list[ShownAmount]()
    runs = text.runs[first : last + 1]
    # Cents that are set apart are known by ending the text, so the words beyond a mark are cut off.
    if first < last and not _DIGIT.search(runs[-1]) and not codes_for(runs[-1]) and _opens_with_mark(runs[-1]):
        runs[-1] = _END_OF_MARK.split(runs[-1], maxsplit=1)[0]
    elif first < last and not _DIGIT.search(runs[0]) and not codes_for(runs[0]):
        words, space, runs[0] = runs[0].rpartition(" ")
        offset += len(words + space)
    written = _GAP_AT_A_SEPARATOR.sub(_JOINER, "\n".join(runs)).replace("\n", " ")
    amounts: list[Amount] = find_amounts(written, page.locale)
    lower_end: ShownAmount | None = None
    for amount in amounts:
        start, end = offset + amount.start, offset + amount.end
        shown = ShownAmount(amount.value, amount.mark, start, end, text.holder(start, end), amount.is_from)
        if amount.is_range and lower_end:
            lower_end.is_from, lower_end.up_to, shown.role = True, shown.value, "range"
        lower_end = shown if amount.is_range and not lower_end else None
        found.append(shown)
    return found
