"""Recognises the boxes that present another item than the page's own, by their form or their heading."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.heading import around_heading, heading_text
from pagewarden.extraction.documents.nodes import HEADING_TAGS, siblings
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.values.likeness import coverage, likeness, path_steps, same_path
from pagewarden.values.money import find_amounts, might_hold_amount
from pagewarden.values.vocabulary import fold, matcher

_LONGEST_CARD = 500
_LONGEST_SECTION_TITLE = 80
# Markup is indented, so this much raw text may still be a short text. More is not worth collapsing.
_LONGEST_RAW_TEXT = 20_000
_SIBLINGS_TRIED = 2
_LINKS_TRIED = 6
_SHORTEST_ITEM_NAME = 8
_SAME_NAME = 0.9


def presents_others(page: Page, node: LexborNode) -> bool:
    return _follows_title_of_others(page, node) or is_card(page, node)


def _short_text(page: Page, node: LexborNode, longest: int = _LONGEST_CARD) -> str:
    """With the text of its scripts, which the prose leaves out."""
    if prose(page).length_of(node) > longest:
        return ""
    raw = node.text(separator=" ")
    text = " ".join(raw.split()) if len(raw) <= _LONGEST_RAW_TEXT else ""
    return text if len(text) <= longest else ""


def _siblings(node: LexborNode, direction: str) -> Iterator[LexborNode]:
    return (each for each in siblings(node, direction) if each.tag not in ("script", "style"))


def _follows_title_of_others(page: Page, node: LexborNode) -> bool:
    before = list(islice(_siblings(node, "prev"), _SIBLINGS_TRIED + 1))
    for sibling in before[:_SIBLINGS_TRIED]:
        if sibling.mem_id in around_heading(page):
            return False
        is_heading, is_first = sibling.tag in HEADING_TAGS, sibling is before[-1]
        title = _short_text(page, sibling, _LONGEST_SECTION_TITLE) if is_heading or is_first else ""
        if title and _heads_others(fold(title)) and (is_heading or sibling.css_first(":is(a, button)") is None):
            return True
    return False


def _heads_others(title: str) -> bool:
    return is_strip_heading(title) or bool(matcher("page_signs", "others").search(title))


def is_card(page: Page, node: LexborNode) -> bool:
    """A small box that presents something else: it links there by picture or name, or is one of a row of such."""
    if node.tag == "a":
        return leads_away(page, node) and (node.css_first("img") is not None or _has_lookalike(page, node))
    text = _short_text(page, node)
    if not might_hold_amount(text) or node.css_first(":is(a, img, h2, h3, h4, h5)") is None:
        return False
    links = [link for link in node.css("a[href]")[:_LINKS_TRIED] if leads_away(page, link)]
    named = [link for link in links if _names_other_item(page, link)]
    pictured = {link.attrs.sget("href") for link in links if link.css_first("img") is not None}
    # A card names its item and then prices it. A link after the price is a badge for a bank or a voucher.
    leading = [link for link in named if not might_hold_amount(text.partition(_short_text(page, link))[0])]
    if any(link.attrs.sget("href") in pictured or _is_heading(link) for link in leading):
        return True
    if any(_is_next_door(page, link) for link in leading) and len(_marked_amounts(page, text)) == 1:
        return True
    picture = node.css_first("img") if coverage(heading_text(page), text) < _SAME_NAME else None
    if picture is not None and _is_captioned(page, picture, text):
        return True
    return bool(named or picture) and _has_lookalike(page, node)


def _is_captioned(page: Page, picture: LexborNode, text: str) -> bool:
    """A box that opens by repeating what its picture shows is about that."""
    name = " ".join(picture.attrs.sget("alt").split())
    is_other = len(name) >= _SHORTEST_ITEM_NAME and coverage(name, heading_text(page)) < _SAME_NAME
    return is_other and " " in name and text.startswith(name) and not might_hold_amount(name)


def leads_away(page: Page, link: LexborNode) -> bool:
    address = link.attrs.sget("href").strip()
    is_script = address.lower().startswith(("javascript:", "mailto:", "tel:"))
    return not is_script and bool(path_steps(address)) and not same_path(address, page.snapshot.url)


def _names_other_item(page: Page, link: LexborNode) -> bool:
    name = _short_text(page, link)
    return len(name) >= _SHORTEST_ITEM_NAME and likeness(name, heading_text(page)) < _SAME_NAME


def _marked_amounts(page: Page, text: str) -> set[Decimal]:
    return {amount.value for amount in find_amounts(text, page.locale) if amount.mark}


def _is_next_door(page: Page, link: LexborNode) -> bool:
    """A shop keeps its items at addresses of one shape, and its brands and sellers at others."""
    own, other = path_steps(page.snapshot.url), path_steps(link.attrs.sget("href"))
    if not own or own[:-1] != other[:-1]:
        return False
    # Beside /film/123/details are the same film's other pages. At the root, an item's name is longer than a brand's.
    return not any(map(str.isdigit, own[-2])) if len(own) > 1 else other[-1].count("-") > 1


def _is_heading(link: LexborNode) -> bool:
    return (link.parent is not None and link.parent.tag in HEADING_TAGS) or bool(link.css_first(":is(h2, h3, h4, h5)"))


def _shape(node: LexborNode) -> tuple[object, ...]:
    inner = [child.tag for child in islice((child for child in node.iter() if child.is_element_node), 2)]
    parts = [node.css_first(selector) is not None for selector in ("a", "img")]
    classes = node.attrs.sget("class").split()[:1]
    return (node.tag, classes, parts) if classes else (node.tag, inner, parts)


def _has_lookalike(page: Page, node: LexborNode) -> bool:
    text = _short_text(page, node)
    near = (each for direction in ("prev", "next") for each in islice(_siblings(node, direction), _SIBLINGS_TRIED))
    others = ((each, _short_text(page, each)) for each in near if each.tag == node.tag)
    return any(other != text and might_hold_amount(other) and _shape(each) == _shape(node) for each, other in others)


def is_strip_heading(folded: str) -> bool:
    """Whether a title announces other items, as "Related posts" does and "Work-related injuries" does not."""
    found = matcher("page_parts", "strip_headings").finditer(folded)
    return any(not folded.endswith("-", 0, each.start()) for each in found)
