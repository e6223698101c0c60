"""All the text that a visitor can see or open, a block to a line, with the boxes that group the lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import hides_itself, look_of
from pagewarden.extraction.documents.heading import around_heading
from pagewarden.extraction.documents.nodes import BLOCK_TAGS, UNSEEN_TAGS, lineage, names_of, siblings, word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import OUTSIDE_THE_CONTENT, Region, is_named, own_region, share_of_text
from pagewarden.values.text import clean_text

_CELL_BREAK = "\x1f"
_SECTIONS = frozenset(("main", "article", "section"))
_SETTING_TAGS = frozenset(("pre", "tr", "a", "img"))
_BARE_TAGS = word_set("b br code div em h2 h3 h4 i li ol p span strong td th tr u ul")
_MOST_OF_THE_PAGE = 0.8
_FEW_LINKS, _HALF = 0.15, 0.5
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "href")
_CONTROLS = ":is([aria-controls], [data-target], [data-bs-target], a[href^='#'])"
_OPENERS = ":is([aria-expanded], summary)"
# Hidden text of this length, in paragraphs, was written to be read.
_SHORTEST_SECTION = 300
# React sends a late part of the page at the end, as "S:1", and a script moves it to the template "B:1" or "P:1".
_PLACEHOLDER = re.compile(r"(\w*)[BP](:\w+)")


@dataclass(slots=True)
class Line:
    """A picture that stands alone makes a line with no text."""

    text: str = ""
    # The characters that are in links.
    linked: int = 0
    # Where its links and pictures lead, as written.
    targets: list[str] = field(default_factory=list)
    is_aside: bool = False
    # It is in a closed section, a streamed part or a frame, or is content in a box that is named as furniture.
    is_concealed: bool = False


class Block(NamedTuple):
    """An element, with its first line and the line after its last."""

    node: LexborNode
    first: int
    end: int


class _Setting(NamedTuple):
    is_aside: bool = False
    is_folded: bool = False
    is_concealed: bool = False
    keeps_lines: bool = False
    in_row: bool = False
    in_link: bool = False


# The walk of one element. It yields the walks that must run before it goes on, since pages nest too deep to recurse.
_Walk = Iterator["_Walk"]


class TextLines:
    """The lines of the body. Those outside `root`, or in furniture that the page marks as such, are set aside."""

    def __init__(self, page: Page, root: LexborNode) -> None:
        self.lines: list[Line] = []
        # Inner ones come before those around them.
        self.blocks: list[Block] = []
        self._page, self._root, self._extents = page, root, prose(page).extents
        self._line, self._pieces = Line(), list[str]()
        # Parts that would split the line in hand wait for its end.
        self._waiting: list[_Walk] = []
        self._streamed = self._streamed_parts()
        self._moved = {part.mem_id for part in self._streamed.values()}
        walks = [self._walk(page.body, _Setting(is_aside=root.mem_id != page.body.mem_id), is_apart=True)]
        while walks:
            if inner := next(walks[-1], None):
                walks.append(inner)
            else:
                walks.pop()

    def _walk(self, node: LexborNode, setting: _Setting, *, is_apart: bool = False) -> _Walk:
        tag, edge = node.tag, ""
        if is_block := is_apart or (tag in BLOCK_TAGS and not setting.in_row):
            # A link around a block belongs to the block's first line.
            if self._pieces or self._waiting or (self._line.targets and not setting.in_link):
                yield from self._end_line()
        elif tag in BLOCK_TAGS:
            self._pieces.append(edge := _CELL_BREAK if tag in ("td", "th") else " ")
        first = len(self.lines)
        if tag in _SETTING_TAGS:
            setting = self._setting_within(node, setting)
        for child in self._without_stand_ins(node) if self._streamed else node.iter(include_text=True):
            if (written := child.text_content) is None:
                if inner := self._walk_of(child, setting):
                    yield inner
            elif self._pieces or written.strip():
                self._write(written, setting)
        if is_block:
            yield from self._end_line()
            if len(self.lines) > first:
                self.blocks.append(Block(node, first, len(self.lines)))
        elif edge:
            self._pieces.append(edge)

    def _walk_of(self, node: LexborNode, outer: _Setting) -> _Walk | None:
        """None if there is nothing to read, or not yet."""
        key, tag = node.mem_id, node.tag
        if key in self._streamed:
            return self._walk(self._streamed.pop(key), outer._replace(is_folded=True))
        if tag in _BARE_TAGS and not node.attributes:  # nothing could set it apart
            return self._walk(node, outer)
        if not node.is_element_node or tag in UNSEEN_TAGS or key in self._moved:
            return None
        if key == self._root.mem_id:
            own: _Setting | None = _Setting()
        elif (own := self._setting_of(node, outer)) == outer:
            return self._walk(node, outer)
        apart = own and self._walk(node, own._replace(in_row=False), is_apart=True)
        if apart and (self._line.targets or self._pieces):
            self._waiting.append(apart)
            return None
        return apart

    def _setting_of(self, node: LexborNode, outer: _Setting) -> _Setting | None:
        """None for an element that a visitor can neither see nor open."""
        page = self._page
        if node.mem_id not in self._extents:
            is_hidden = node.tag in ("img", "a") and not outer.is_folded and look_of(page, node).hidden
            return None if is_hidden else outer
        if hides_itself(page, node) if outer.is_folded else look_of(page, node).hidden:
            if not self._can_be_opened(node):
                return None
            outer = outer._replace(is_folded=True)
        if node.tag == "pagewarden-frame":
            return outer._replace(is_concealed=True)
        if outer.is_aside or not _is_marked_furniture(page, node):
            return outer
        return outer._replace(is_concealed=True) if self._is_misnamed(node) else outer._replace(is_aside=True)

    def _is_misnamed(self, node: LexborNode) -> bool:
        """Most of the main part is its content, and so is the foot of a card or a list in it, unless that is links.

        Nor is a long text with few links a strip of related links.
        """
        if node.tag not in ("div", "section", "article"):
            return False
        text, region = prose(self._page), own_region(self._page, node, OUTSIDE_THE_CONTENT)
        size, in_root = len(text.text_in(node)), len(text.text_in(self._root))
        is_long, is_in_main = size >= _SHORTEST_SECTION, self._root.tag != "body"
        if is_in_main and is_long and size >= _MOST_OF_THE_PAGE * in_root:
            return True
        linked = sum(len(text.text_in(link)) for link in node.css("a"))
        if region is Region.RELATED:
            return is_long and linked < _FEW_LINKS * size and node.css_first("p") is not None
        is_a_foot = region is Region.SIDE and is_named(names_of(node), "page_parts", "footers")
        return is_in_main and is_a_foot and linked < _HALF * size and "©" not in text.text_in(node)

    def _setting_within(self, node: LexborNode, setting: _Setting) -> _Setting:
        """A link or a picture also leaves its target with the line in hand."""
        if node.tag == "pre":
            return setting._replace(keeps_lines=True)
        if node.tag == "tr":
            return setting if node.css_first("tr :is(table, p, br, li)") else setting._replace(in_row=True)
        if not (target := _target(node)):
            return setting
        self._line.targets.append(target)
        self._line.is_aside = setting.is_aside
        return _in_link(setting)

    def _without_stand_ins(self, node: LexborNode) -> list[LexborNode]:
        """The children. What stands in for a streamed part, from its template to the next comment, is set aside."""
        children, stands_in = [], False
        for child in node.iter(include_text=True):
            stands_in = stands_in and not child.is_comment_node
            if not stands_in:
                children.append(child)
            elif child.is_element_node and child.tag not in UNSEEN_TAGS:
                self._waiting.append(self._walk(child, _Setting(is_aside=True), is_apart=True))
            if child.mem_id in self._streamed:
                stands_in = "B:" in (child.id or "")
        return children

    def _write(self, written: str, setting: _Setting) -> None:
        if size := len(written.strip()):
            line = self._line
            line.is_aside = setting.is_aside
            line.is_concealed |= setting.is_folded or setting.is_concealed
            line.linked += size * setting.in_link
        written = written.replace(_CELL_BREAK, " ")
        self._pieces.append(written if setting.keeps_lines else written.replace("\n", " "))

    def _end_line(self) -> list[_Walk]:
        """Gives the parts that have waited for it."""
        if self._pieces or self._line.targets:
            line, self._line = self._line, Line()
            for row in "".join(self._pieces).split("\n"):
                if self.lines and self.lines[-1] is line:
                    line = Line(is_aside=line.is_aside, is_concealed=line.is_concealed)
                line.text = _cells(row) if _CELL_BREAK in row else clean_text(row)
                if line.text or line.targets:
                    self.lines.append(line)
            self._pieces.clear()
        waiting, self._waiting = self._waiting, []
        return waiting

    def _streamed_parts(self) -> dict[int, LexborNode]:
        """By the `mem_id` of its placeholder, each part that a script would move."""
        body = self._page.body
        places = [(node, _PLACEHOLDER.fullmatch(node.id or "")) for node in body.css("template[id]")]
        parts = {node.id: node for node in body.css("[id*='S:']")} if places else {}
        found = ((node, parts.pop(f"{name[1]}S{name[2]}", None)) for node, name in places if name)
        return {node.mem_id: part for node, part in found if part}

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that some control points at."""
        pointers = (node.attrs.sget(name) for node in self._page.body.css(_CONTROLS) for name in _POINTERS)
        return {each.removeprefix("#") for pointer in pointers for each in pointer.split()} - {""}

    def _can_be_opened(self, node: LexborNode) -> bool:
        """Whether a hidden element is a closed section or a tab, and not a message that waits for its occasion."""
        attributes, parent = node.attrs, node.parent
        if attributes.sget("role") in ("tabpanel", "region") or attributes.sget("hidden") == "until-found":
            return True
        if node.id in self._controlled or (parent and parent.tag == "details"):
            return True
        if (before := next(siblings(node, "prev"), None)) and before.css_first(_OPENERS):
            return True
        if any(is_named(names_of(each), "page_parts", "folding") for each in (node, parent) if each):
            return True
        start, end = prose(self._page).span(node)
        return end - start >= _SHORTEST_SECTION and bool(node.css_first("p")) and not node.css_first("form")


@cache
def _in_link(setting: _Setting) -> _Setting:
    return setting._replace(in_link=True)


def _cells(row: str) -> str:
    return " | ".join(filter(None, map(clean_text, row.split(_CELL_BREAK))))


def _target(node: LexborNode) -> str:
    """A lazily loaded picture keeps a placeholder in `src`."""
    return (node.attrs.sget("href") or node.attrs.sget("data-src") or node.attrs.sget("src")).strip()


def _is_marked_furniture(page: Page, node: LexborNode) -> bool:
    if node.tag in ("header", "footer", "aside") and any(each.tag in _SECTIONS for each in lineage(node)):
        return node.tag == "aside" and own_region(page, node, OUTSIDE_THE_CONTENT) is Region.RELATED
    if node.tag == "header":
        return node.mem_id not in around_heading(page)
    region = own_region(page, node, OUTSIDE_THE_CONTENT)
    # A page about cookies calls its content so.
    return region in (Region.MENU, Region.SIDE) or (
        region is not None and share_of_text(page, node) < _MOST_OF_THE_PAGE
    )
