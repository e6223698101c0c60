"""A quick look at a page: digests of its words, and of the markup in which its values were read."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import orjson
from selectolax.lexbor import LexborNode

from pagewarden.messages import digest
from pagewarden.page import Page
from pagewarden.page.nodes import lineage, matches_within
from pagewarden.recipes.notes import Places
from pagewarden.recipes.substance import Substance
from pagewarden.recipes.trails import followed
from pagewarden.values.stock import is_buy_control, stock_from_text
from pagewarden.witnesses.regions import BOXES_WITH_FOOTERS

_NOT_WORDING = "script, style, svg, noscript, template, nav, footer"
_SHOWN_OR_NOT = "[hidden], [disabled], [style*=none], [style*=line-through], [class*=hid], .d-none, del, s, strike"
_DECLARING = "meta, base, link[rel=canonical i], [itemtype], [typeof]"
_CONTROLS = "a, input:is([type=submit], [type=button], [type=image]), button[aria-label]"
_LONGEST_CONTROL = 40
_MOST_MATCHES = 100
# Zeros alone are a word: templates write them for a count, a sum, a date or a code that they do not have.
_FROM_A_DIGIT = re.compile(rb"[0-9](?:(?<!0)|(?=[0-9A-Za-z.,:-]{0,40}?[1-9]))[0-9A-Za-z.,:-]*")
# Form controls are often tied to their labels by an id that is new at each visit.
_GENERATED_ID = re.compile(r' (?:id|for)="[\w-]{0,40}?[0-9a-f]{10}[\w-]{0,40}"')


class Words(NamedTuple):
    # Without figures and links, and with them.
    wording: str
    figures: str


def grounds_of(skeleton: Page, substance: Substance, places: Places | None) -> str:
    """Empty if a box is not where it was."""
    boxes = [box for trail in places.boxes if (box := followed(skeleton, trail))] if places else []
    if places is None or len(boxes) < len(places.boxes):
        return ""
    selected = [[node.html for node in skeleton.tree.css(each)[:_MOST_MATCHES]] for each in places.selectors]
    # The attributes of the elements around a box may hide it or strike it through.
    around = [[(each.tag, each.attributes) for each in lineage(box)] for box in boxes]
    inside = (_GENERATED_ID.sub("", box.inner_html or "") for box in boxes)
    return digest(substance.unshown, _declarations(skeleton), orjson.dumps([selected, around]), *inside)


def _declarations(page: Page) -> bytes:
    lang = page.tree.root.attrs.sget("lang") if page.tree.root else ""
    declaring = page.tree.css(_DECLARING)
    marked = matches_within([node for node in declaring if node.first_child], ":is([itemprop], [property])")
    return orjson.dumps([page.title, lang, [node.attributes for node in (*declaring, *marked)]])


def words_of(skeleton: Page, *, with_figures: bool) -> Words:
    """It takes the skeleton apart."""
    body = skeleton.body
    _remove([node for node in body.css(_NOT_WORDING) if not _is_inner_footer(node)])
    figures = digest(_unspaced(_text(body))) if with_figures else ""
    # Menus and carousels are made of links, and change from visit to visit. Only what links say of stock counts.
    links, buttons = list[LexborNode](), list[str]()
    for node in body.css(_CONTROLS):  # one search costs half of what two do
        if node.tag == "a":
            links.append(node)
        else:
            buttons += map(node.attrs.sget, ("value", "alt", "aria-label"))
    linked = list(map(LexborNode.text, links))
    controls = [words for each in (*linked, *buttons) if (words := each.strip())]
    # A template leaves a link empty while it has no name to put there.
    unfilled = sum(link.first_child is None for link, words in zip(links, linked, strict=True) if not words)
    stock = sorted([words for words in controls if len(words) <= _LONGEST_CONTROL and _speaks_of_stock(words)])
    _remove(links)
    wording = _unspaced(_FROM_A_DIGIT.sub(b"1", _text(body)))
    return Words(digest(f"{len(body.css(_SHOWN_OR_NOT))} {unfilled}", wording, *stock), figures)


def _is_inner_footer(node: LexborNode) -> bool:
    return node.tag == "footer" and any(each.tag in BOXES_WITH_FOOTERS for each in lineage(node))


def _text(node: LexborNode) -> bytes:
    return node.text(separator="|", skip_empty=True).encode()


def _unspaced(text: bytes) -> bytes:
    return text.translate(None, b" \t\r\n")


def _remove(nodes: Iterable[LexborNode]) -> None:
    for node in nodes:
        node.decompose(recursive=False)


@lru_cache(maxsize=2**15)
def _speaks_of_stock(words: str) -> bool:
    return is_buy_control(words) or stock_from_text(words) is not None
