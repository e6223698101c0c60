"""The text of a page as one string, with the way back from any place in it to the tree."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagewarden.memoising import computed_once
from pagewarden.page.limits import MAX_DEPTH, too_deep
from pagewarden.page.model import Page
from pagewarden.page.nodes import BLOCK_TAGS, UNSEEN_TAGS, lineage


@dataclass
class Prose:
    """Each text node is one run. A line break parts blocks, and a space parts other runs. Hidden text is included."""

    text: str = ""
    starts: list[int] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    owners: list[LexborNode] = field(default_factory=list)
    # For each element with text, by `mem_id`: its first run, and the run after its last.
    extents: dict[int, tuple[int, int]] = field(default_factory=dict)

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
    found, parts = Prose(), list[str]()
    length, gap = 0, ""
    stack = [(root, 0, root.iter(include_text=True))]
    while stack:
        element, first, rest = stack[-1]
        for child in rest:
            if child.is_text_node:
                if run := " ".join((child.text_content or "").split()):
                    gap = gap if parts else ""
                    found.starts.append(length + len(gap))
                    found.runs.append(run)
                    found.owners.append(element)
                    parts += (gap, run)
                    length += len(gap) + len(run)
                    gap = " "
            elif child.is_element_node and (tag := child.tag) not in UNSEEN_TAGS:
                gap = "\n" if tag in BLOCK_TAGS else gap
                stack.append((child, len(found.runs), child.iter(include_text=True)))
                if len(stack) > MAX_DEPTH:
                    raise too_deep()
                break
        else:
            stack.pop()
            if len(found.runs) > first:
                found.extents[element.mem_id] = (first, len(found.runs))
                gap = "\n" if element.tag in BLOCK_TAGS else gap
    found.text = "".join(parts)
    return found
