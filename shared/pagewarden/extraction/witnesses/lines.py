"""The lines that a visitor reads as being about the page's own item, each with its distance from the heading."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, groupby, islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.claims import LONGEST_SNIPPET, Claim, Value
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage, name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import headed_strips, why_elsewhere
from pagewarden.values.vocabulary import fold

_LONGEST_CAPTION = 50
# At this distance, in characters read, a line counts half as much as one beside the heading.
_HALF_AS_NEAR = 500
_MOST_LINES = 3000
_MOST_HEADINGS = 3
_MOST_MARKS = 12
_DESCRIBING = ("title", "aria-label", "alt", "data-label", "class", "data-testid", "itemprop", "href", "xlink:href")
_WORDS_REACH = 40
_DIGIT = re.compile(r"\d")
_BREAK = re.compile(r"\d|[|•·;,] | [-–—] ")


@dataclass
class Line:
    page: Page
    # The numbers of its visible runs in the page's prose.
    runs: list[int]
    text: str
    distance: int = 0

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @property
    def nearness(self) -> float:
        """From 1 at the heading towards 0."""
        return _HALF_AS_NEAR / (_HALF_AS_NEAR + self.distance)

    @cached_property
    def node(self) -> LexborNode:
        return self.holder(0, len(self.text))

    @cached_property
    def _run_ends(self) -> list[int]:
        return list(accumulate(len(prose(self.page).runs[number]) + 1 for number in self.runs))

    def holder(self, start: int, end: int) -> LexborNode:
        """The smallest element that holds this stretch of the line."""
        text = prose(self.page)
        first, last = (self.runs[min(bisect_left(self._run_ends, at), len(self.runs) - 1)] for at in (start + 1, end))
        return text.holder(text.starts[first], text.starts[last] + 1)

    @cached_property
    def caption(self) -> str:
        """The folded words that label this line: its term or row heading, or the one other line in its box."""
        text = prose(self.page)
        first, last = self.runs[0], self.runs[-1]
        start, end = text.starts[first], text.starts[last] + len(text.runs[last])
        wrappers = self._wrappers()
        box = wrappers[-1].parent if wrappers else self.node
        box_start, box_end = text.span(box) if box else (start, end)
        before = text.text[max(box_start, start - _LONGEST_CAPTION - 2) : start].strip()
        after = text.text[end : min(box_end, end + _LONGEST_CAPTION + 2)].strip()
        is_cell = any(node.tag in ("dd", "td") for node in wrappers)
        if is_cell or before.endswith((":", "：")):
            before, after = before.rpartition("\n")[2], ""
        other = "" if before and after else before or after
        is_label = len(other) <= _LONGEST_CAPTION and "\n" not in other and not other[:1].isdigit()
        return fold(other).rstrip(": ") if is_label else ""

    def marks(self, node: LexborNode) -> str:
        """What the icons and attributes around one element of this line call it, as folded words."""
        extents = prose(self.page).extents
        own = [each for each in islice(lineage(node), 4) if extents.get(each.mem_id) == extents.get(node.mem_id)]
        described = (each.attributes for each in islice(own[-1].traverse(), _MOST_MARKS) if each.is_element_node)
        written = (value for attributes in described for key in _DESCRIBING if (value := attributes.get(key)))
        return " ".join(name_words(value).strip() if value.isascii() else fold(value) for value in written)

    def _wrappers(self) -> list[LexborNode]:
        """The elements that hold this line and no other."""
        text = prose(self.page)
        found = []
        for node in lineage(self.node):
            start, end = text.span(node)
            if text.text.find("\n", start, end) >= 0:
                break
            found.append(node)
        return found


@computed_once
def own_lines(page: Page, nearness: float = 0) -> list[Line]:
    """Those at least so near, nearest first. Side columns count, since a price or a salary often stands in one."""
    text, found = prose(page), list[Line]()
    for start in [text.span(node)[0] for node in main_headings(page)[:_MOST_HEADINGS]] or [0]:
        first = text.run_at(text.text.rfind("\n", 0, start) + 1)
        later, earlier = _lines(page, range(first, len(text.runs))), _lines(page, reversed(range(first)))
        found += islice(chain(later, earlier), 1)
        found += (line for side in (later, earlier) for line in _outwards(side, nearness))
    nearest: dict[int, Line] = {}
    for line in sorted(found, key=lambda line: (line.distance, line.runs[0])):
        nearest.setdefault(line.runs[0], line)
    return list(nearest.values())


def _lines(page: Page, runs: Iterable[int]) -> Iterator[Line]:
    shown = (number for number in runs if _is_about_the_item(page, number))
    for _, group in groupby(shown, _line_numbers(page).__getitem__):
        numbers = sorted(group)
        yield Line(page, numbers, " ".join(prose(page).runs[number] for number in numbers))


@computed_once
def _line_numbers(page: Page) -> list[int]:
    text = prose(page)
    return list(accumulate(text.text[start - 1 : start] == "\n" for start in text.starts))


def _outwards(lines: Iterable[Line], nearness: float) -> Iterator[Line]:
    """Gives each line on one side of a heading its distance. The page beyond the last is never judged."""
    distance = 1
    for line in islice(lines, _MOST_LINES):
        line.distance = distance
        if line.nearness < nearness:
            return
        yield line
        distance += len(line.text)


def lines_under_heading(page: Page, reach: int) -> Iterator[Line]:
    """In the page's order, until so many characters have been read. Cheap, since the rest of the page is not judged."""
    text, runs = prose(page), list[int]()
    heading = next((text.extents[each.mem_id] for each in main_headings(page) if each.mem_id in text.extents), (0, 0))
    for number in range(heading[1], min(len(text.runs), heading[1] + _MOST_LINES)):
        node, end = text.owners[number], text.starts[number] + len(text.runs[number])
        if not (why_elsewhere(page, node) or node.tag == "option" or look_of(page, node).hidden):
            runs.append(number)
        if runs and text.text[end : end + 1] != " ":
            line = Line(page, runs, " ".join(text.runs[each] for each in runs))
            yield line
            if (reach := reach - len(line.text)) < 0:
                return
            runs = []


def _is_about_the_item(page: Page, run: int) -> bool:
    text = prose(page)
    node = text.owners[run]
    # Menus hold most of a page's text, and the first test rules a whole one out at its top.
    if why_elsewhere(page, node) or node.tag == "option" or look_of(page, node).hidden:
        return False
    return not any(text.starts[run] in strip for strip in headed_strips(page))


def claim_in_line(line: Line, value: Value, strength: float, node: LexborNode | None = None) -> Claim:
    snippet = f"{line.caption}: {line.text}" if line.caption else line.text
    return Claim("layout", value, Origin("dom", node=node or line.node), snippet[:LONGEST_SNIPPET], strength)


def words_around(folded: str, start: int, end: int) -> tuple[str, str]:
    """The words on each side of a value that speak of it: they stop at a separator or at another number."""
    preceding, following = folded[max(0, start - _WORDS_REACH) : start], folded[end : end + _WORDS_REACH]
    before, after = _BREAK.split(preceding)[-1], _BREAK.split(following)[0]
    # Words between two numbers go with the first in "3 beds 2 baths", and with the second in "Beds 3 Baths 2".
    labels_follow = folded[:1].isdigit() and ":" not in before + after
    if labels_follow and _DIGIT.match(preceding[: -len(before) or None][-1:]):
        before = ""
    if not labels_follow and _DIGIT.match(following[len(after) :]):
        after = ""
    return before.strip(), after.strip()
