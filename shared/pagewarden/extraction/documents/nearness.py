"""How far a place is from the main heading, counted in the pieces of text that a reader passes on the way."""

from bisect import bisect_left, bisect_right
from itertools import takewhile

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.heading import around_heading, main_headings
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose

# Nearness halves at this many pieces of text after the heading. What comes before a heading is seldom about it.
_HALF_AFTER = 25
_HALF_BEFORE = 6
# Beyond this many visible pieces, it no longer matters which are hidden.
_HORIZON = 150
_MOST_HEADINGS = 4


def run_of(page: Page, node: LexborNode) -> int:
    """The number of an element's first run; for one without text, that of the next text."""
    text = prose(page)
    current: LexborNode | None = node
    while current is not None:
        if extent := text.extents.get(current.mem_id):
            return extent[0]
        if current.next is None and current.parent is not None and (outer := text.extents.get(current.parent.mem_id)):
            return outer[1]
        current = current.next or current.parent
    return 0


@computed_once
def heading_runs(page: Page) -> list[int]:
    return [run_of(page, heading) for heading in main_headings(page)[:_MOST_HEADINGS]]


@computed_once
def _hidden_runs(page: Page) -> list[int]:
    text, hidden = prose(page), set[int]()
    for start in heading_runs(page):
        seen = 0
        for number in range(start, len(text.runs)):
            if look_of(page, text.owners[number]).hidden or text.owners[number].tag == "option":
                hidden.add(number)
            elif (seen := seen + 1) > _HORIZON:
                break
    return sorted(hidden)


def distance(page: Page, one: int, other: int) -> int:
    hidden = _hidden_runs(page)
    return abs(other - one - bisect_left(hidden, other) + bisect_left(hidden, one))


def runs_within(page: Page, reach: int, start: int, runs: range) -> range:
    """Those of the runs that are at most so far from the start."""

    def offset(run: int) -> int:
        return distance(page, start, run) * (1 if run >= start else -1)

    return runs[bisect_left(runs, -reach, key=offset) : bisect_right(runs, reach, key=offset)]


def box_of_runs(page: Page, runs: range) -> LexborNode:
    """An element that holds all whose `run_of` is among these. A selector costs less there than on the whole page."""
    text = prose(page)
    if not 0 < runs.start <= runs.stop < len(text.runs):
        return page.body
    return text.holder(text.starts[runs.start - 1], text.starts[runs.stop] + 1)


def near_heading(page: Page, run: int) -> float:
    """1 at the heading, falling towards 0."""
    return max(
        (
            1 / (1 + distance(page, start, run) / (_HALF_AFTER if run >= start else _HALF_BEFORE))
            for start in heading_runs(page)
        ),
        default=0,
    )


@computed_once
def small_boxes(page: Page, node: LexborNode, longest: int) -> list[LexborNode]:
    """The elements around a node that hold at most so many characters, and not the heading; innermost first."""
    boxes = takewhile(lambda box: box.mem_id not in around_heading(page), lineage(node))
    return list(takewhile(lambda box: (span := prose(page).span(box))[1] - span[0] <= longest, boxes))
