"""Finds the menus, footers, tables of contents, related links, filters and copies that a page does not mark as such.

A list of links may be the very thing that someone watches. So each rule needs a second sign beside the links.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, islice

from pagewarden.extraction.documents.cards import is_strip_heading
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.nodes import HEADING_TAGS, lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import is_named
from pagewarden.extraction.documents.text_lines import Block, Line, TextLines
from pagewarden.values.url import absolute_url, item_key
from pagewarden.values.vocabulary import fold

_FEWEST_LINKS = 3
_MOSTLY = 0.6
_LONGEST_LABEL = 30
_LONGEST_TITLE = 70
_SHORTEST_COPY = 60
_LINES_OF_A_CHOICE, _LEVELS_OF_A_FILTER = 2, 5
# The document is the smallest box with the heading and this share of the text that is not in links.
_DOCUMENT = 0.75
_SPOKEN = "[aria-live]:is([style*='clip:'], .sr-only, .visually-hidden, .screen-reader-text)"
_NO_LINE = Line()
_FIGURE = re.compile(r"\d")
_PLACE_ON_THE_PAGE = re.compile(r"#[^/!]")
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|zip|gz)(?:$|[?#])", re.I)


def _total(amounts: Iterable[int]) -> Callable[[int, int], int]:
    """The sum over any stretch of lines, in constant time."""
    sums = list(accumulate(amounts, initial=0))
    return lambda first, end: sums[end] - sums[first]


def unmarked_furniture(page: Page, text: TextLines, *, has_main: bool) -> set[int]:
    """The numbers of the lines to set aside. `has_main` says that the page marks its main part."""
    furniture = _Furniture(page, text, has_main=has_main)
    aside = _numbers_in(chain(furniture.stretches(), _filters(page, text), _announcements(page, text)))
    return aside | _numbers_in(furniture.copies(aside))


def _numbers_in(stretches: Iterable[tuple[int, int]]) -> set[int]:
    return {number for first, end in set(stretches) for number in range(first, end)}


def _filters(page: Page, text: TextLines) -> Iterator[tuple[int, int]]:
    """The choices by which a list is narrowed or ordered. The rest of a box that is named so may be the list."""
    with_checkbox = {each.mem_id for box in page.body.css("input[type=checkbox]") for each in lineage(box)}
    for node, first, end in text.blocks:
        # Options with figures may be the days that are still free.
        is_a_menu = node.tag == "select" and not any(_FIGURE.search(line.text) for line in text.lines[first:end])
        if is_a_menu or (end - first <= _LINES_OF_A_CHOICE and node.mem_id in with_checkbox):
            around = islice(lineage(node), _LEVELS_OF_A_FILTER)
            if any(is_named(names_of(each), "page_parts", "filters") for each in around if each.tag != "body"):
                yield first, end


def _announcements(page: Page, text: TextLines) -> Iterator[tuple[int, int]]:
    """What is only spoken by a screen reader as it happens, such as the title of the page that has just loaded."""
    spoken = {node.mem_id for node in page.body.css(_SPOKEN)}
    return ((first, end) for node, first, end in text.blocks if spoken and node.mem_id in spoken)


class _Furniture:
    def __init__(self, page: Page, text: TextLines, *, has_main: bool) -> None:
        self._page, self._has_main = page, has_main
        self._lines, self._blocks = lines, blocks = text.lines, text.blocks
        self._headings = {block.first for block in blocks if block.node.tag in HEADING_TAGS}
        kept = [_NO_LINE if line.is_aside else line for line in lines]
        plain = [max(0, len(line.text) - line.linked) for line in kept]
        self._length, self._linked = _total(len(line.text) for line in kept), _total(line.linked for line in kept)
        self._links, self._plain = _total(len(line.targets) if line.linked else 0 for line in kept), _total(plain)
        self._sentences = _total(
            n > _LONGEST_TITLE and "©" not in line.text for n, line in zip(plain, kept, strict=True)
        )
        self._entries = _total(line.linked and _is_an_entry(line) for line in kept)
        self._files = _total(any(map(_FILE.search, line.targets)) if line.targets else 0 for line in kept)
        self._notices = _total("©" in line.text for line in kept)
        inner = [bool(line.targets) and _leads_down_the_page(line) for line in lines]
        self._inner = _total(inner)
        self._others = _total(not (line.is_aside or is_inner) for line, is_inner in zip(lines, inner, strict=True))
        named = {node.mem_id for node in main_headings(page)}
        titles = (block.first for block in blocks if block.node.mem_id in named and not lines[block.first].is_aside)
        self._title = next(titles, None)

    def stretches(self) -> Iterator[tuple[int, int]]:
        document = self._document()
        for block in self._blocks:
            _, first, end = block
            if self._title is not None and first <= self._title < end:
                continue
            is_footer = document and first >= document.end and self._is_called_a_footer(block)
            if is_footer or (self._inner(first, end) and self._is_table_of_contents(block)):
                yield first, end
            elif document and self._is_made_of_links(first, end):
                if self._announces_others(first) or self._is_menu(block, document):
                    yield first, end
                elif first and first - 1 != self._title and self._announces_others(first - 1):
                    yield first - 1, end

    def copies(self, aside: set[int]) -> Iterator[tuple[int, int]]:
        """Boxes that repeat an earlier one, as for another size of screen or the loop of a carousel.

        A copy must name what it is about, by a heading or a link. "Open until five" may be said of several things.
        """
        lines, ends = self._lines, dict[int, int]()
        content = _total(0 if line.is_aside else hash((line.text, *line.targets)) for line in lines)
        headings = _total(number in self._headings for number in range(len(lines)))
        for _, first, end in self._blocks:
            if end - first == 1 or self._length(first, end) < _SHORTEST_COPY:
                continue
            is_titled = headings(first, end) or self._entries(first, end)
            if is_titled and aside.isdisjoint(range(first, end)) and ends.setdefault(content(first, end), end) <= first:
                yield first, end

    def _document(self) -> Block | None:
        """None on a page that is little but links, since there they are the content."""
        whole = (0, len(self._lines))
        if self._linked(*whole) >= _MOSTLY * self._length(*whole) and not self._sentences(*whole):
            return None
        least = _DOCUMENT * self._plain(*whole)
        holding = (b for b in self._blocks if self._title is None or b.first <= self._title < b.end)
        return next((b for b in holding if b.end - b.first > 1 and self._plain(b.first, b.end) >= least), None)

    def _is_table_of_contents(self, block: Block) -> bool:
        """Links to places on this page, perhaps under a short title."""
        first, end = block.first + (block.node.tag == "details"), block.end
        if self._inner(first, end) < _FEWEST_LINKS:
            return False
        title = self._lines[first].text
        start = first + (len(title) <= _LONGEST_LABEL and not _FIGURE.search(title))
        headings = (number for number in range(start, end) if number in self._headings)
        if self._others(start, end) or not all(self._lines[number].is_aside for number in headings):
            return False
        # Slots or offers may all lead to one form.
        return len({target for line in self._lines[start:end] for target in line.targets}) > 1

    def _is_called_a_footer(self, block: Block) -> bool:
        """By the end of a word, as in "pagefooter". What a main part holds is never the site's footer."""
        return not self._has_main and is_named(names_of(block.node), "page_parts", "footers")

    def _is_made_of_links(self, first: int, end: int) -> bool:
        if self._links(first, end) <= 1 or self._sentences(first, end):
            return False
        if self._entries(first, end) and self._length(first, end) > _MOSTLY * self._length(0, len(self._lines)):
            return False  # the list that the page is about
        return self._linked(first, end) >= _MOSTLY * self._length(first, end) or bool(self._notices(first, end))

    def _announces_others(self, number: int) -> bool:
        line = self._lines[number]
        is_title = not line.linked and len(line.text) <= (
            _LONGEST_TITLE if number in self._headings else _LONGEST_LABEL
        )
        return is_title and is_strip_heading(fold(line.text))

    def _is_menu(self, block: Block, document: Block) -> bool:
        node, first, end = block
        links = self._links(first, end)
        if links < _FEWEST_LINKS or self._files(first, end):
            return False
        if node.tag == "aside":
            return True
        if self._entries(first, end) > (1 - _MOSTLY) * links:
            return False
        if end <= (document.first if self._title is None else self._title):
            return self._title is not None or not self._is_section(first, end)
        if self._notices(first, end) and not self._length(end, len(self._lines)):
            return first >= document.end or not self._is_section(first, end)
        if self._has_main:  # the footer is outside it, so these links go on with the document
            return False
        is_lesser = self._length(first, end) < self._plain(document.first, document.end)
        follows_prose = first >= document.end and self._sentences(document.first, document.end) > 0
        return follows_prose and is_lesser and not self._is_section(first, end) and self._is_navigation(block)

    @cached_property
    def _groups(self) -> list[int]:
        """Where each of the innermost boxes with several links starts."""
        starts: list[int] = []
        for _, first, end in self._blocks:
            if self._links(first, end) > 1 and end - first > 1 and not (starts and starts[-1] >= first):
                starts.append(first)
        return starts

    def _is_navigation(self, block: Block) -> bool:
        """A row of links, columns under minor headings, or a list that leads home or to this very page."""
        node, first, end = block
        groups = bisect_left(self._groups, end) - bisect_left(self._groups, first)
        if end - first == 1 or (groups > 1 and node.css_first(":is(h1, h2)") is None):
            return True
        page = self._page
        own = {item_key(absolute_url(each, page.snapshot.url) or "") for each in ("/", page.snapshot.url)}
        targets = (each for line in self._lines[first:end] for each in line.targets if not each.startswith("#"))
        return any(item_key(url) in own for each in targets if (url := absolute_url(each, page.base_url)))

    def _is_section(self, first: int, end: int) -> bool:
        """One heading over a list goes on with the document. A footer has none, or one for each column."""
        return len(self._headings.intersection(range(first - 1, end))) == 1


def _is_an_entry(line: Line) -> bool:
    """A link that names a post or a release is longer than a menu's, or has a figure in it."""
    is_long = line.linked > _LONGEST_LABEL * len(line.targets)
    return is_long or bool(line.linked and "©" not in line.text and _FIGURE.search(line.text))


def _leads_down_the_page(line: Line) -> bool:
    return line.linked >= _MOSTLY * len(line.text) and all(map(_PLACE_ON_THE_PAGE.match, line.targets))
