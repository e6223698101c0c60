"""The text of a page as one string, with the way back from any place in it to the tree."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from operator import add

from selectolax.lexbor import LexborNode

from pagewarden.contracts.markup_limits import MAX_DEPTH, too_deep
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import BLOCK_TAGS, UNSEEN_TAGS, lineage
from pagewarden.extraction.documents.page import Page


@dataclass
class Prose:
    """Each text node is one run. A line break parts blocks, and a space parts other runs. Hidden text is included."""

    text: str
    starts: list[int]
    runs: list[str]
    owners: list[LexborNode]
    # For each element with text, by `mem_id`: its first run, and the run after its last.
    extents: dict[int, tuple[int, int]]

    def run_at(self, offset: int) -> int:
        return max(0, bisect_right(self.starts, offset) - 1)

    def holder(self, start: int, end: int) -> LexborNode:
        """The smallest element that holds this stretch of the text."""
        owner, last = self.owners[self.run_at(start)], self.run_at(end - 1)
        return next((node for node in lineage(owner) if self.extents.get(node.mem_id, (0, 0))[1] > last), owner)

    def span(self, node: LexborNode) -> tuple[int, int]:
        """Where an element's text starts and ends; an element with none lies where its parent's starts."""
        for each in lineage(node):
            if extent := self.extents.get(each.mem_id):
                start, last = self.starts[extent[0]], extent[1] - 1
                return start, self.starts[last] + len(self.runs[last]) if each is node else start
        return 0, 0

    def length_of(self, node: LexborNode) -> int:
        first, end = self.extents.get(node.mem_id, (0, 0))
        return end and self.starts[end - 1] + len(self.runs[end - 1]) - self.starts[first]

    def text_in(self, node: LexborNode) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def short_runs(self, longest: int) -> Iterator[tuple[int, str]]:
        return ((number, run) for number, run in enumerate(self.runs) if len(run) <= longest)


@computed_once
def prose(page: Page) -> Prose:
    """One walk of the whole body: for first sight of a page, not for checking one node."""
    return prose_of(page.body)


def prose_of(root: LexborNode) -> Prose:
    runs, gaps, owners, extents = list[str](), list[str](), list[LexborNode](), dict[int, tuple[int, int]]()
    gap = ""
    stack = [(root, 0, root.tag in BLOCK_TAGS, root.iter(include_text=True, skip_empty=True))]
    while stack:
        element, first, is_block, rest = stack[-1]
        for child in rest:
            if (written := child.text_content) is not None:
                if run := " ".join(written.split()):
                    gaps.append(gap)
                    runs.append(run)
                    owners.append(element)
                    gap = " "
            elif (tag := child.tag) not in UNSEEN_TAGS:
                if is_inner_block := tag in BLOCK_TAGS:
                    gap = "\n"
                stack.append((child, len(runs), is_inner_block, child.iter(include_text=True, skip_empty=True)))
                if len(stack) > MAX_DEPTH:
                    raise too_deep()
                break
        else:
            del stack[-1]
            if len(runs) > first:
                extents[element.mem_id] = (first, len(runs))
                if is_block:
                    gap = "\n"
    starts = list(accumulate([len(run) + 1 for run in runs], initial=0))[:-1]
    return Prose("".join(map(add, ["", *gaps[1:]], runs)), starts, runs, owners, extents)
