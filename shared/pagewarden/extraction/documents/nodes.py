"""Small questions about one node."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TypeVar

from selectolax.lexbor import LexborNode

from pagewarden.contracts.markup_limits import MAX_DEPTH, too_deep
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page

Trait = TypeVar("Trait")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


UNSEEN_TAGS = frozenset(("script", "style", "noscript", "template", "head", "title", "svg", "iframe", "textarea"))
BLOCK_TAGS = word_set(
    "address article aside blockquote body br button caption dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section select summary table "
    "tbody td tfoot th thead tr ul"
)
HEADING_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_LONGEST_NAMES = 2000
_SMALL_BOX = 600  # characters
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy")
_STATE = re.compile(r" (?:has|with|no|non) [^|]*|(?<![^|]) without [^|]*")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def lineage(node: LexborNode) -> Iterator[LexborNode]:
    """The node and the elements around it, innermost first, up to the body."""
    current: LexborNode | None = node
    for _ in range(MAX_DEPTH):
        if current is None or current.tag == "html" or current.is_document_node:
            return
        yield current
        current = current.parent
    raise too_deep()


def inherited(
    node: LexborNode, known: dict[int, Trait], outermost: Trait, within: Callable[[Trait, LexborNode], Trait]
) -> Trait:
    """A trait that each element takes from the one around it. Costs one step for each ancestor not yet in `known`."""
    unknown, each = [], node
    while each.mem_id not in known and each.tag != "html" and (parent := each.parent) is not None:
        unknown.append(each)
        each = parent
    if len(unknown) >= MAX_DEPTH:
        raise too_deep()
    trait = known.get(each.mem_id, outermost)
    for each in reversed(unknown):
        known[each.mem_id] = trait = within(trait, each)
    return trait


def lineage_below(outer: LexborNode, node: LexborNode) -> Iterator[LexborNode]:
    """The node and the elements around it, up to `outer` and without that."""
    return takewhile(lambda each: each.mem_id != outer.mem_id, lineage(node))


def contains(outer: LexborNode, inner: LexborNode) -> bool:
    return any(node.mem_id == outer.mem_id for node in lineage(inner))


def common_ancestor(nodes: Sequence[LexborNode]) -> LexborNode:
    shared = set.intersection(*({each.mem_id for each in lineage(node)} for node in nodes))
    return next((each for each in lineage(nodes[0]) if each.mem_id in shared), nodes[0])


def small_box_around(page: Page, node: LexborNode) -> LexborNode:
    """The largest element around a node that is read at one look, or else the node itself."""
    return [node, *takewhile(lambda outer: _is_small(page, outer), islice(lineage(node), 1, None))][-1]


@computed_once
def _is_small(_page: Page, box: LexborNode) -> bool:
    return len(" ".join(box.text()[: _SMALL_BOX * 20].split(maxsplit=_SMALL_BOX // 2))) <= _SMALL_BOX


def matches_within(scopes: list[LexborNode], selector: str) -> list[LexborNode]:
    """The matches in any of the scopes, each once. A nested scope was searched along with its outer one."""
    found: dict[int, LexborNode] = {}
    for scope in scopes:
        if scope.mem_id not in found:
            found.update((node.mem_id, node) for node in scope.css(selector))
    return list(found.values())


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def siblings(node: LexborNode, direction: str) -> Iterator[LexborNode]:
    """The elements before a node ("prev") or after it ("next"), nearest first."""
    while (node := getattr(node, direction)) is not None:
        if node.is_element_node:
            yield node


def text_of(node: LexborNode, keeps: Callable[[LexborNode], bool] | None = None) -> str:
    """The words in an element, on one line, with blocks kept apart and scripts left out. `keeps` filters its parts."""
    parts: list[str] = []
    pending: list[LexborNode | None] = [node]
    while pending:
        current = pending.pop()
        if current is None:
            parts.append(" ")
        elif current.is_text_node:
            parts.append(current.text_content or "")
        elif (current.tag not in UNSEEN_TAGS or (keeps and current is node)) and (not keeps or keeps(current)):
            inside: list[LexborNode | None] = list(current.iter(include_text=True))
            pending += reversed([None, *inside, None] if current.tag in BLOCK_TAGS else inside)
    return " ".join("".join(parts).split())


@lru_cache(maxsize=8192)
def name_words(name: str) -> str:
    """An identifier as lower-case words, with a space around each: `oldPrice__v2` gives ` old price v `."""
    return f" {' '.join(_NAME_WORD.findall(name)).lower()} "


def names_of(node: LexborNode) -> str:
    """What the page's authors call an element, as `name_words`; a bar parts one name from the next."""
    written = " ".join(filter(None, map(node.attributes.get, _NAMING_ATTRIBUTES)))[:_LONGEST_NAMES]
    return _names(f"{written} {node.tag}" if "-" in (node.tag or "") else written)


@lru_cache(maxsize=4096)
def _names(written: str) -> str:
    # Utility classes for a state or a screen (`before:block`, `text-[13px]`) name nothing.
    return "|".join([name_words(name) for name in written.split() if ":" not in name and "[" not in name])


def without_states(names: str) -> str:
    """A name such as "has-sidebar" or "price--with-list-price" tells a state, and not what the element is."""
    return _STATE.sub(" ", names)


def first_class(node: LexborNode) -> str:
    return "".join(node.attrs.sget("class").split()[:1])


def describe(node: LexborNode) -> str:
    """Where a node is, for people: `div#buy > p.price > span`."""
    steps = []
    for each in islice(lineage(node), 3):
        steps.append(f"{each.tag}#{each.id}" if each.id else f"{each.tag}.{first_class(each)}".removesuffix("."))
    return " > ".join(reversed(steps))
