"""The way down to an element, which is quicker to follow than a selector and passes over unlike siblings."""

from collections import defaultdict

from selectolax.lexbor import LexborNode

from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.nodes import children, lineage

# For each level: the tag, how its classes begin, and which it is of the children that have those.
Trail = list[tuple[str, str, int]]
_Sort = tuple[str, str]

_CLASS_LETTERS = 12


def trail_to(page: Page, node: LexborNode) -> Trail:
    trail: Trail = []
    for each in lineage(node):
        sort = _sort_of(each)
        trail.append((*sort, [other.mem_id for other in _alike(page, each.parent, sort)].index(each.mem_id)))
    return trail[::-1]


def followed(page: Page, trail: Trail) -> LexborNode | None:
    node = page.tree.root
    for tag, classes, number in trail:
        alike = _alike(page, node, (tag, classes))
        node = alike[number] if number < len(alike) else None
    return node


def _alike(page: Page, parent: LexborNode | None, sort: _Sort) -> list[LexborNode]:
    if parent is None:
        return []
    if (by_sort := _sorted_children(page).get(parent.mem_id)) is None:
        by_sort = _sorted_children(page)[parent.mem_id] = defaultdict(list)
        for child in children(parent):
            by_sort[_sort_of(child)].append(child)
    return by_sort[sort]


@computed_once
def _sorted_children(_page: Page) -> dict[int, defaultdict[_Sort, list[LexborNode]]]:
    """By parent. A page's trails share most of their way."""
    return {}


def _sort_of(node: LexborNode) -> _Sort:
    return node.tag or "", node.attrs.sget("class")[:_CLASS_LETTERS]
