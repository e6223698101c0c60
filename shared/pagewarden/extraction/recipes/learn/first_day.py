"""The page as it was when a watch began, found no list, and was not told why in words that it knows.

The list is null on that day, since it may be there unread. What stands on the page later shows whether it was.
"""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.digests import digest
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import HEADING_TAGS, first_class, lineage
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import is_own_content
from pagewarden.extraction.recipes.fingerprint.surroundings import form_of
from pagewarden.extraction.recipes.locate.location import runs_in, words_in
from pagewarden.extraction.recipes.locate.unavailable import is_switched_off

# The first of the notes: no list has been read yet, or one has come that was not there on the first day.
WAITING, ARRIVED = "waiting", "arrived"
# The others begin with what they stand for: the texts in order, those of them that could be items, and figures.
_TEXT, _ITEM, _FIGURES = "-", "#", "~"
_LEVELS = 3
_MOST_TEXTS = 1000


class Arrival(NamedTuple):
    """A text with figures that was not on the page, and that replaces nothing which could have been an item."""

    run: LexborNode
    # It stands where other words stood, such as a notice, or right under a heading.
    fills_a_gap: bool


def has_figures(run: LexborNode) -> bool:
    return any(map(str.isdigit, words_in(run)))


def place_of(run: LexborNode) -> str:
    """The same for texts that are built and worded alike, whatever their figures."""
    return digest(form_of(words_in(run)), *(f"{node.tag}.{first_class(node)}" for node in _around(run)))[:8]


def first_day_notes(page: Page, items: Collection[int]) -> list[str]:
    """`items` has the `mem_id` of each text that could be an item. A page that is too long to remember gives none."""
    order = [(_ITEM if run.mem_id in items and not _is_heading(run) else _TEXT) + _key(run) for run in _shown(page)]
    figures = dict.fromkeys(_figures(run) for run in _offered(page) if has_figures(run))
    return [WAITING, *order, *figures] if 0 < len(order) <= _MOST_TEXTS >= len(figures) else []


def is_as_on_first_day(page: Page, notes: Sequence[str]) -> bool:
    return [_key(run) for run in _shown(page)] == [note[1:] for note in _order(notes)]


@computed_once
def arrivals(page: Page, notes: tuple[str, ...]) -> list[Arrival]:
    order, runs = _order(notes), _shown(page)[: 2 * _MOST_TEXTS]
    then, now = [note[1:] for note in order], [_key(run) for run in runs]
    known, found = {*then, *notes}, []
    for _, start, end, first, last in SequenceMatcher(None, then, now).get_opcodes():
        if any(note.startswith(_ITEM) for note in order[start:end]):
            continue
        fills_a_gap = end > start or (first > 0 and _is_heading(runs[first - 1]))
        for run, key in zip(runs[first:last], now[first:last], strict=True):
            if has_figures(run) and known.isdisjoint((key, _figures(run))) and not _is_heading(run):
                found.append(Arrival(run, fills_a_gap))
    return found


def _order(notes: Sequence[str]) -> list[str]:
    return [note for note in notes if note.startswith((_TEXT, _ITEM))]


def _offered(page: Page) -> Iterator[LexborNode]:
    """Hidden texts too. A slot that is booked is not there yet."""
    return (run for run in runs_in(page.body) if not (has_figures(run) and any(map(is_switched_off, _around(run)))))


@computed_once
def _shown(page: Page) -> list[LexborNode]:
    return [run for run in _offered(page) if run.parent and is_own_content(page, run.parent)]


def _key(run: LexborNode) -> str:
    """A clock or a counter stays the same text."""
    return place_of(run) if has_figures(run) else digest(words_in(run))[:8]


def _figures(run: LexborNode) -> str:
    return _FIGURES + digest(words_in(run))[:8]


def _is_heading(run: LexborNode) -> bool:
    return any(node.tag in HEADING_TAGS for node in _around(run))


def _around(run: LexborNode) -> Iterator[LexborNode]:
    return islice(lineage(run.parent or run), _LEVELS)
