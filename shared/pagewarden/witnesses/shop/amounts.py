"""The amounts that a text shows, put together again where markup splits sign, units and cents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.prose import Prose
from pagewarden.values.currency import codes_for
from pagewarden.values.money import Amount, find_amounts, might_hold_amount
from pagewarden.vocabulary import matcher

_DIGIT = re.compile(r"\d")
_FIGURES = re.compile(r"[\d.,'’ ]{1,14}[-–—]?|[-–—]")
_CENTS = re.compile(r"[.,]? ?\d\d(?!\d)")
_PRICE_ENDING = re.compile(r"\d[.,](?:\d\d|[-–—])$")
_LONGEST_MARK = 6
_LONGEST_RUN = 300
_MOST_PARTS = 3
_LEVELS_NAMED = 2


@dataclass(slots=True)
class Shown:
    """An amount at `text[start:end]`. Its role is unset until the words and markup around it are read."""

    value: Decimal
    mark: str | None
    start: int
    end: int
    node: LexborNode
    is_range: bool = False
    is_from: bool = False
    role: str | None = None


def shown_amounts(page: Page, text: Prose) -> list[Shown]:
    found: list[Shown] = []
    for number, run in text.short_runs(_LONGEST_RUN):
        is_mark = len(run) <= _LONGEST_MARK and bool(codes_for(run.strip("* ")))
        if (is_mark or _DIGIT.search(run)) and (not found or found[-1].end <= text.starts[number]):
            taken = text.run_at(found[-1].end - 1) + 1 if found else 0
            if is_mark or might_hold_amount(run):
                found += _around_mark(page, text, number, taken)
            elif _FIGURES.fullmatch(run):
                # A former and a current price may share one sign.
                shares_mark = (
                    bool(found) and taken == number and _PRICE_ENDING.search(run) and not _mark_follows(text, number)
                )
                if shares_mark or _is_unmarked_price(text, number):
                    found += _in_runs(page, text, number, number)
    return found


def _mark_follows(text: Prose, number: int) -> bool:
    return any(codes_for(run.strip("* ")) for run in text.runs[number + 1 : number + 2])


def _around_mark(page: Page, text: Prose, number: int, taken: int) -> list[Shown]:
    alone = [shown for shown in _in_runs(page, text, number, number) if shown.mark or shown.is_range]
    for first, last in _widenings(text, number, taken):
        joined = [shown for shown in _in_runs(page, text, first, last) if shown.mark]
        whole = next(
            (s for s in joined if s.start < text.starts[first] + len(text.runs[first]) and s.end > text.starts[last]),
            None,
        )
        if whole and _belong_together(text, whole, first, last):
            return joined
    return alone


def _widenings(text: Prose, number: int, taken: int) -> list[tuple[int, int]]:
    """The stretches of bare figures around a run, widest first."""
    first = last = number
    while first > max(taken, number - _MOST_PARTS) and _FIGURES.fullmatch(text.runs[first - 1]):
        first -= 1
    while last < min(len(text.runs) - 1, number + _MOST_PARTS) and _FIGURES.fullmatch(text.runs[last + 1]):
        last += 1
    stretches = [(a, b) for a in range(first, number + 1) for b in range(number, last + 1) if a < b]
    return sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])


def _belong_together(text: Prose, whole: Shown, first: int, last: int) -> bool:
    """A count beside a price must not become its cents or its thousands."""
    is_all_of_its_element = text.extents.get(whole.node.mem_id) == (first, last + 1)
    for number in range(first + 1, last + 1):
        left, right = text.runs[number - 1], text.runs[number]
        on_one_line = text.text[text.starts[number] - 1] != "\n"
        if not (_DIGIT.search(right) and any(map(_DIGIT.search, text.runs[first:number]))):
            fits = on_one_line or is_all_of_its_element
        elif _CENTS.match(right):
            is_signed = right[0] in ".," or left[-1] in ".," or _is_raised(text.owners[number])
            # After the sign, as in "899 ₽ 41", a figure is more often a count of bonus points than the cents.
            fits = (is_all_of_its_element and left[-1].isdigit()) or (is_signed and on_one_line)
        else:
            fits = text.owners[number].mem_id == text.owners[number - 1].mem_id or right[0] in ".,"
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
    if any(
        _FIGURES.fullmatch(run) or _CENTS.match(run) or run == "%" or codes_for(run.strip("* ")) for run in neighbours
    ):
        return False
    named = (each for each in islice(lineage(owner), _LEVELS_NAMED) if text.text_in(each) == text.runs[number])
    return any(" price " in names_of(each) for each in named)


def _in_runs(page: Page, text: Prose, first: int, last: int) -> Iterator[Shown]:
    offset = text.starts[first]
    amounts: list[Amount] = find_amounts(" ".join(text.runs[first : last + 1]), page.locale)
    for amount in amounts:
        start, end = offset + amount.start, offset + amount.end
        yield Shown(amount.value, amount.mark, start, end, text.holder(start, end), amount.is_range, amount.is_from)
