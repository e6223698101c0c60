"""HTML. Its main text has a block to a line, so that a change makes a short and readable difference."""

from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from selectolax.lexbor import LexborNode

from pagewarden.contracts.snapshot import Snapshot
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.furniture import unmarked_furniture
from pagewarden.extraction.documents.nodes import HEADING_TAGS, lineage, text_of
from pagewarden.extraction.documents.noscript import without_open_fallbacks
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.text_lines import Block, Line, TextLines

_LONGEST_PLEA = 300


class Content(NamedTuple):
    root: LexborNode
    # Those that are set aside too.
    lines: list[Line]
    # The numbers of those that were set aside though the page does not mark them as furniture.
    guessed: set[int]
    # The same for the same lines in another order, unless one has moved to another box or heading.
    grouping: int


class HtmlPage(Page):
    @cached_property
    def markup(self) -> bytes:
        return without_open_fallbacks(self._as_sent)

    @property
    def is_mended(self) -> bool:
        return len(self.markup) != len(self._as_sent)

    @cached_property
    def _as_sent(self) -> bytes:
        return self.source.encode(errors="replace")

    def main_text(self) -> tuple[str, LexborNode]:
        kept = (line.text for line in self.content.lines if line.text and not line.is_aside)
        return "\n".join(kept), self.content.root

    @cached_property
    def content(self) -> Content:
        for root in (*_marked_main(self), self.body):
            text = TextLines(self, root)
            if kept := {number for number, line in enumerate(text.lines) if line.text and not line.is_aside}:
                break
        if not kept and (fallback := self._without_scripts()):
            return fallback.content._replace(root=self.body)
        guessed = unmarked_furniture(self, text, has_main=root.mem_id != self.body.mem_id)
        guessed = set() if kept <= guessed else {number for number in guessed if not text.lines[number].is_aside}
        for number in guessed:
            text.lines[number].is_aside = True
        return Content(root, text.lines, guessed, _grouping(text.lines, text.blocks))

    def _without_scripts(self) -> "HtmlPage | None":
        """The page that is offered in `<noscript>`. Unlike a plea to turn scripts on, it is long and has the title."""
        offered = max((node.inner_html or "" for node in self.body.css("noscript:has(h1)")), key=len, default="")
        if not offered or self.snapshot.method == "browser":
            return None
        page = HtmlPage(Snapshot(url=self.snapshot.url, body=offered.encode(), content_type="text/html; charset=utf-8"))
        headings = [] if page.body.css_first("noscript h1") else page.body.css("h1")
        has_title = any(heading and heading in self.title for heading in map(text_of, headings))
        lines = page.main_text()[0].split("\n") if has_title else []
        return page if sum(len(line) for line in lines if "javascript" not in line.lower()) >= _LONGEST_PLEA else None


def _marked_main(page: Page) -> list[LexborNode]:
    """The one part that the page marks as main. Without it only furniture goes: a lost line is a missed change."""
    shown = [node for node in page.body.css(":is(main, [role=main])") if not look_of(page, node).hidden]
    marked = {node.mem_id for node in shown}
    outermost = [node for node in shown if sum(each.mem_id in marked for each in lineage(node)) == 1]
    return outermost if len(outermost) == 1 else []


def _grouping(lines: list[Line], blocks: list[Block]) -> int:
    """A digest of which lines share a box, or stand under one heading in it. Sums leave their order out."""
    sums = list(accumulate((0 if line.is_aside else crc32(line.text.encode()) for line in lines), initial=0))
    groups = {(block.first, block.end) for block in blocks}
    # By box, where the section begins that follows the one in hand.
    ends = {block.node.mem_id: block.end for block in blocks}
    for node, first, _ in reversed(blocks):
        if (node.tag in HEADING_TAGS or node.tag == "dt") and node.parent and node.parent.mem_id in ends:
            groups.add((first, ends[node.parent.mem_id]))
            ends[node.parent.mem_id] = first
    return crc32(repr(sorted({sums[end] - sums[first] for first, end in groups} - {0})).encode())


PAGE = HtmlPage
