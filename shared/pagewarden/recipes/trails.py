"""The way down to an element, which is quicker to follow than a selector and passes over unlike siblings."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.nodes import lineage

# For each level: the tag, how its classes begin, and which it is of the children that have those.
Trail = list[tuple[str, str, int]]

_CLASS_LETTERS = 12


def trail_to(node: LexborNode) -> Trail:
    trail: Trail = []
    for each in lineage(node):
        tag, classes = each.tag or "", _classes(each)
        alike = [other.mem_id for other in _alike(each.parent, tag, classes)]
        trail.append((tag, classes, alike.index(each.mem_id)))
    return trail[::-1]


def followed(page: Page, trail: Trail) -> LexborNode | None:
    node = page.tree.root
    for tag, classes, number in trail:
        node = next(islice(_alike(node, tag, classes), number, None), None)
    return node


def _alike(parent: LexborNode | None, tag: str, classes: str) -> Iterator[LexborNode]:
    return (each for each in (parent.iter() if parent else ()) if each.tag == tag and _classes(each) == classes)


def _classes(node: LexborNode) -> str:
    return node.attrs.sget("class")[:_CLASS_LETTERS]
