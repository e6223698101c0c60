"""A list of slots that was empty when its watch was set up. The first slot to appear serves as its example.

A page has other dates and times, such as opening hours. They are told apart by having been there on the empty day.
If the page did not say then that it was empty, the notes of that day are those of `first_day.py`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.errors import PageError
from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.emptiness import empty_notice, is_loading
from pagewarden.extraction.documents.nodes import (
    children,
    contains,
    first_class,
    lineage,
    name_words,
    names_of,
    text_of,
)
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import is_own_content
from pagewarden.extraction.recipes.fingerprint.surroundings import column_head
from pagewarden.extraction.recipes.learn.first_day import (
    ARRIVED,
    WAITING,
    arrivals,
    first_day_notes,
    has_figures,
    is_as_on_first_day,
    place_of,
)
from pagewarden.extraction.recipes.learn.list_items import Members
from pagewarden.extraction.recipes.learn.lists import TypedRecord, from_items
from pagewarden.extraction.recipes.learn.values import Taught
from pagewarden.extraction.recipes.locate.location import runs_in, texts_beside, words_in
from pagewarden.extraction.recipes.locate.unavailable import is_unavailable
from pagewarden.values.dates import find_dates

_CLOCK = re.compile(r"(?<![\d.,:/])(?:(?:[01]?\d|2[0-3])[:h][0-5]\d(?: ?[ap]m)?|\d\d? ?[ap]m)(?!\w)", re.I)
_FIGURE_AND_WORD = re.compile(r"\d\W*[^\W\d]|[^\W\d]\W*\d")
_TIME_NAME = re.compile(r" (?:times?|hours?|start|starts|at) ")
_CONTROLS = ("a", "button", "label", "option")
_BUTTONS = ("button", "label", "option")
_ROWS = ("li", "tr")
_EMPTY = "empty"
_LEVELS = 3
_LONGEST_SLOT = 200
_MOST_PLACES = 500
_MOST_TRIED = 8


class _Slot(NamedTuple):
    """A text that could give a slot's day or time, and the element that would be the slot."""

    run: LexborNode
    box: LexborNode


def notes_without_list(page: Page, name: str) -> list[str]:
    """What to remember of a page on which no list was found, and which does not say that it is empty."""
    if page.is_data or is_loading(page):
        return []
    return first_day_notes(page, {slot.run.mem_id for slot in _new_slots(page, name, [])})


def notes_with_list(page: Page, claim: Claim, notes: Sequence[str]) -> list[str]:
    """What to remember once the list has a value. On an empty day that is where figures stand."""
    if was_awaited(page, claim, notes):
        return [ARRIVED, *notes[1:]]
    if claim.value != [] or page.is_data:
        return []
    return [_EMPTY, *islice(dict.fromkeys(map(place_of, _runs_with_figures(page))), _MOST_PLACES)]


def was_awaited(page: Page, claim: Claim, notes: Sequence[str]) -> bool:
    """Whether the first list that the watch read had come since its first day, and was not just unread until then."""
    holder, items = claim.origin.node, claim.value
    if WAITING not in notes or holder is None or not isinstance(items, list):
        return ARRIVED in notes
    return 0 < len(items) <= sum(contains(holder, each.run) for each in arrivals(page, tuple(notes)))


def empty_as_before(page: Page, notes: Sequence[str]) -> Claim | None:
    """A list has come since the first day, so the page of that day is how the site says that there is nothing."""
    if ARRIVED not in notes or not is_as_on_first_day(page, notes) or is_loading(page):
        return None
    return Claim("layout", [], Origin("dom", node=page.body), "the page is as it was before it had any")


def says_why_empty(notes: Sequence[str]) -> bool:
    """Whether the notes are of a day on which the page said that it had nothing."""
    return _EMPTY in notes


def may_offer_slots(page: Page, name: str, empty_day: Sequence[str]) -> bool:
    """Whether something speaks against the page's notice, which may be about one day of several."""
    slots = _new_slots(page, name, empty_day)
    if empty_day:
        return any(slots)
    return any(_is_in_control(slot.run) and _CLOCK.search(words_in(slot.run)) for slot in slots)


def from_first_items(page: Page, name: str, members: Members, empty_day: Sequence[str]) -> Taught | None:
    """The fullest list that stands where no figures stood on the empty day, unless another is as full."""
    found: dict[str, Taught] = {}
    for slot in islice({place_of(each.run): each for each in _new_slots(page, name, empty_day)}.values(), _MOST_TRIED):
        if record := _record(page, members, slot):
            with suppress(PageError):
                taught = from_items(page, name, members, [record])
                if _is_made_of(page, taught[1], slot, empty_day):
                    found[repr(taught[1].value)] = taught
    ranked = sorted(found.values(), key=lambda taught: -_values_in(taught[1]))
    is_clear = len(ranked) == 1 or (ranked and _values_in(ranked[0][1]) > _values_in(ranked[1][1]))
    return ranked[0] if is_clear else None


def _runs_with_figures(page: Page) -> Iterator[LexborNode]:
    for run in runs_in(page.body):
        if has_figures(run) and run.parent and is_own_content(page, run.parent):
            yield run


def _new_figures(page: Page, empty_day: Sequence[str]) -> Iterator[LexborNode]:
    if not empty_day or says_why_empty(empty_day):
        return (run for run in _runs_with_figures(page) if place_of(run) not in empty_day)
    # No known notice has gone, so a mere date that is added somewhere may be any news.
    return (
        run
        for run, fills_a_gap in arrivals(page, tuple(empty_day))
        if _CLOCK.search(words_in(run))
        or ((fills_a_gap or _is_in_control(run, _BUTTONS)) and find_dates(words_in(run), page.locale))
    )


def _new_slots(page: Page, name: str, empty_day: Sequence[str]) -> Iterator[_Slot]:
    notice = empty_notice(page)
    for run in _new_figures(page, empty_day):
        text = words_in(run)
        if len(text) > _LONGEST_SLOT or not (box := _box(run, name)):
            continue
        has_time, has_date = bool(_CLOCK.search(text)), bool(find_dates(text, page.locale))
        # While the page still says that there is nothing, a new line with a date may be any news.
        is_slot = (
            has_time or (has_date and _is_in_control(run))
            if notice
            else has_time or has_date or _FIGURE_AND_WORD.search(text)
        )
        if (
            is_slot
            and not (notice and contains(box, notice[0]))
            and not is_unavailable(box, [run.parent or box], is_dated=True)
        ):
            yield _Slot(run, box)


def _box(run: LexborNode, name: str) -> LexborNode | None:
    """A row, a control, or an element that is repeated or named like the field. A sentence has none."""
    around = [each for each in islice(lineage(run.parent or run), _LEVELS) if len(text_of(each)) <= _LONGEST_SLOT]
    item_name = name_words(name.removesuffix("s"))
    for is_item in (
        lambda node: node.tag in _CONTROLS and _is_repeated(node),
        lambda node: node.tag in _ROWS,
        lambda node: node.tag in _CONTROLS,
    ):
        if box := next(filter(is_item, around), None):
            return box
    return next(
        (
            each
            for each in reversed(around)
            if item_name in names_of(each) or (first_class(each) and _is_repeated(each))
        ),
        None,
    )


def _is_repeated(node: LexborNode) -> bool:
    alike = (
        each for each in children(node.parent or node) if (each.tag, first_class(each)) == (node.tag, first_class(node))
    )
    return sum(any(map(str.isdigit, text_of(each))) for each in islice(alike, _MOST_TRIED)) > 1


def _is_in_control(run: LexborNode, tags: Sequence[str] = _CONTROLS) -> bool:
    return any(each.tag in tags for each in islice(lineage(run.parent or run), _LEVELS))


def _record(page: Page, members: Members, slot: _Slot) -> TypedRecord | None:
    """The slot, as a person would type it for an example. A value that could be either of two texts is left out."""
    if "" in members:
        return {"": words_in(slot.run) if slot.box.tag == "tr" else text_of(slot.box)}
    runs = list(runs_in(slot.box))
    # A time may stand under its day.
    texts = [words_in(run) for run in (*runs, *texts_beside(slot.box, forward=False))]
    day = next((text[each.start : each.end] for text in texts for each in find_dates(text, page.locale)), None)
    time = next((match[0] for text in texts[: len(runs)] if (match := _CLOCK.search(text))), None)
    record: TypedRecord = {}
    for name, field in members.items():
        if field.type in ("date", "datetime") and not record.keys() & _dated(members):
            record[name] = day if field.type == "date" else day and time and f"{day} {time}"
        elif field.type == "text" and time and _TIME_NAME.search(name_words(name)):
            record[name] = time
    if not record or None in record.values():
        return None
    rest = [
        (run, text)
        for run in runs
        if (text := _besides_dates(page, run)) and not (_is_in_control(run) and slot.box.tag not in _CONTROLS)
    ]
    unfilled = [name for name, field in members.items() if name not in record and field.type != "url"]
    for name in unfilled:
        named = [
            text
            for run, text in rest
            if run.parent and name_words(name) in names_of(run.parent) + name_words(column_head(run.parent))
        ]
        fitting = named or [text for _, text in rest if len(unfilled) == 1]
        if len(fitting) == 1 and members[name].parse(fitting[0], page) is not None:
            record[name] = fitting[0]
    return record


def _dated(members: Members) -> set[str]:
    return {name for name, field in members.items() if field.type in ("date", "datetime")}


def _besides_dates(page: Page, run: LexborNode) -> str:
    """What a text says after its dates and times. Before them stands only the day of the week."""
    text = words_in(run)
    ends = [*(each.end for each in find_dates(text, page.locale)), *(each.end() for each in _CLOCK.finditer(text))]
    return text[max(ends, default=0) :].strip(" ,;:|·–—-")


def _is_made_of(page: Page, claim: Claim, slot: _Slot, empty_day: Sequence[str]) -> bool:
    """Whether the list holds the slot, and has no more items than there are new figures in it."""
    holder = claim.origin.node
    if holder is None or not isinstance(claim.value, list) or not contains(holder, slot.box):
        return False
    return 0 < len(claim.value) <= sum(contains(holder, run) for run in _new_figures(page, empty_day))


def _values_in(claim: Claim) -> int:
    items = claim.value if isinstance(claim.value, list) else []
    return sum(sum(value is not None for value in item.values()) if isinstance(item, dict) else 1 for item in items)
