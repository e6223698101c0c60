"""Where the main item's price belongs, and which amounts stand somewhere else."""

import re
from bisect import bisect_left
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.amounts.finding import ShownAmount
from pagewarden.extraction.documents.heading import heading_text
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nearness import box_of_runs, distance, heading_runs, run_of, small_boxes
from pagewarden.extraction.documents.nodes import lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.extraction.kinds.product.controls import buy_controls, submit_buttons
from pagewarden.extraction.objections import AmountRole, Placement
from pagewarden.values.likeness import coverage
from pagewarden.values.stock import stock_from_text
from pagewarden.values.vocabulary import fold, matcher

# Distances, in pieces of text.
_SAME_BLOCK = 8
_BESIDE = 2
_RUNS_READ = 80

_LONGEST_NOTICE = 60
_LONGEST_SECTION = 600
_MOST_BADGE_WORDS = 4
_MOST_PRICE_BOXES = 200
_LEVELS_OF_PRICE_BOX = 3
_NAMES_THE_ITEM = 0.6
_PRICE_BOXES = ":is(div, p, span, strong, b):is([class*=price i], [id*=price i])"
_PERCENT = re.compile(r"([-−–] ?)?\d{1,2} ?%")


@computed_once
def control_runs(page: Page) -> list[int]:
    nodes = [control.node for control in buy_controls(page)] or submit_buttons(page)[:1]
    return [run_of(page, node) for node in nodes]


def past_the_prices_place(page: Page, amounts: list[ShownAmount], standing: list[ShownAmount]) -> list[ShownAmount]:
    """Amounts past the place where the price belongs: a former price, the buy control, or other items."""
    text = prose(page)
    passed = [
        text.run_at(shown.start) for shown in amounts if shown.objection in (AmountRole.FORMER, Placement.OTHER_ITEM)
    ]
    ends = sorted(passed + control_runs(page))
    plain = [text.run_at(shown.start) for shown in standing if not shown.label]
    late = []
    for shown in standing:
        run = text.run_at(shown.start)
        heading = max((start for start in heading_runs(page) if start <= run), default=run)
        end, first = _next_from(ends, heading, run), _next_from(plain, heading, run)
        control = _next_from(control_runs(page), heading, run)
        # A price, then the control that buys at it, and then this amount.
        if first < control < run or (end < run and distance(page, end, run) > _SAME_BLOCK):
            late.append(shown)
    return late


def _next_from(runs: list[int], start: int, otherwise: int) -> int:
    at = bisect_left(runs, start)
    return runs[at] if at < len(runs) else otherwise


def after_a_missing_price(page: Page, standing: list[ShownAmount]) -> list[ShownAmount]:
    """Amounts that come first only because the item's own price is withheld, withdrawn or still loading."""
    text, heading = prose(page), min(heading_runs(page), default=0)
    below = [shown for shown in standing if text.run_at(shown.start) >= heading]
    if not below:
        return []
    stretch = range(heading + 1, text.run_at(below[0].start) + 1)
    is_vacant = _has_a_vacant_box(page, stretch) or any(
        _withholds_price(page, run, below[0]) for run in stretch[:-1][:_RUNS_READ]
    )
    return below if is_vacant else []


def _withholds_price(page: Page, run: int, first: ShownAmount) -> bool:
    """After "sold out", an amount with words of its own is another offer, such as a used one."""
    text = prose(page)
    if len(words := text.runs[run]) > _LONGEST_NOTICE:
        return False
    is_other_offer = first.extra_words and not first.is_reduced and stock_from_text(words) is False
    is_notice = is_other_offer or matcher("price_roles", "withheld").search(fold(words))
    return bool(is_notice) and not why_unseen(page, text.owners[run])


def _has_a_vacant_box(page: Page, stretch: range) -> bool:
    """Whether an element there is named as the price, and is empty or holds a notice in its place."""
    text = prose(page)
    named = box_of_runs(page, stretch).css(_PRICE_BOXES)[:_MOST_PRICE_BOXES]
    for node in (each for each in named if run_of(page, each) in stretch):
        words, names = text.text_in(node), names_of(node)
        if len(words) > _LONGEST_NOTICE or matcher("markup_names", "role").search(names.replace(" current ", " ")):
            continue
        if words:
            is_notice = bool(matcher("price_roles", "loading").match(fold(words))) or stock_from_text(words) is False
            is_vacant = is_notice and not any(map(str.isdigit, words)) and " price |" in f"{names}|"
        else:
            is_vacant = " price " in names.split("|") and not _is_in_filled_price_box(page, node)
        if is_vacant and not why_unseen(page, node):
            return True
    return False


def _is_in_filled_price_box(page: Page, node: LexborNode) -> bool:
    outer = (each for each in islice(lineage(node), 1, _LEVELS_OF_PRICE_BOX + 1) if " price" in names_of(each))
    return any(any(map(str.isdigit, prose(page).text_in(each))) for each in outer)


def is_half_a_pair(page: Page, shown: ShownAmount, amounts: list[int]) -> bool:
    """A discount badge promises two amounts. Where only one is there, it may be either. `amounts` are their runs."""
    text = prose(page)
    first, last = text.run_at(shown.start), text.run_at(shown.end - 1)
    if bisect_left(amounts, last + _SAME_BLOCK) - bisect_left(amounts, first - _SAME_BLOCK) > 1:
        return False
    beside = [*range(max(0, first - _BESIDE), first), *range(last + 1, min(last + 1 + _BESIDE, len(text.runs)))]
    return any(_is_discount_badge(text.runs[run]) and not why_unseen(page, text.owners[run]) for run in beside)


def _is_discount_badge(words: str) -> bool:
    percent = _PERCENT.search(words) if len(words.split()) <= _MOST_BADGE_WORDS else None
    if not percent:
        return False
    before, after = fold(words[: percent.start()]), fold(words[percent.end() :])
    if not before:
        return bool(matcher("price_roles", "after", "saving").fullmatch(after) if after else percent[1])
    return bool(matcher("price_roles", "before", "saving").match(before)) and not before.startswith("extra")


def has_own_heading(page: Page, shown: ShownAmount) -> bool:
    """Whether the amount is in a small section about something else, away from the item's buy control."""
    text = prose(page)
    for box in small_boxes(page, shown.node, _LONGEST_SECTION):
        start, end = text.span(box)
        title = box.css_first(":is(h2, h3, h4)")
        if title is None or not (words := text.text_in(title)) or text.span(title)[1] > shown.start:
            continue
        is_own = matcher("price_roles", "before", "price").search(fold(words)) or (
            coverage(heading_text(page), words) >= _NAMES_THE_ITEM or not any(map(str.isalpha, words))
        )
        control = next(iter(control_runs(page)), -1)
        return not (is_own or text.run_at(start) <= control <= text.run_at(end) + _BESIDE)
    return False
