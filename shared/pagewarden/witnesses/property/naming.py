"""What an advert calls itself: sale or let, the kind of property, its place and its number."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from pagewarden.kinds.definition import Field, Finder
from pagewarden.kinds.parsers import Parser, parse_text
from pagewarden.page import Page
from pagewarden.page.data import Origin
from pagewarden.page.heading import heading_text, main_headings, titles
from pagewarden.page.likeness import split_url
from pagewarden.page.nodes import name_words
from pagewarden.vocabulary import fold, matcher, meanings
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.lines import claim_at, own_lines

_IN_HEADING, _IN_TITLE, _IN_ADDRESS, _NEAR_HEADING = 0.85, 0.72, 0.6, 0.5
_BESIDE_THE_HEADING = 0.6
_LONGEST_BADGE = 40
_ID_STRENGTH = 0.9
_ID_ALONE = re.compile(
    r"\d{5,}|[a-z]{1,4}\d{5,}|(?=.*\d)(?=.*[A-Z])(?=.*[a-z])[A-Za-z\d]{10,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
)
# Among words, a shorter number could be a postcode.
_ID_AMONG_WORDS = re.compile(r"(?<![A-Za-z\d])(?:id|ID)?(\d{7,}(?:_\d+)?|\d{6}$|(?<=[iI][dD])[A-Za-z\d]{5,}$)")
_REFERENCE = re.compile(r"(?=.*\d)[^\W_][\w./-]{2,39}")
# "12 High St, Springfield, IL 62701" and "12 High St, Geelong VIC 3220"
_TOWN_IN_ADDRESS = re.compile(r"\d[^,]{3,60}, ([^,\d]{3,40}?),? [A-Z]{2,3},? (?:\d{4,5}\b|[A-Z]\d[A-Z])")


def keyword(table: str) -> Parser:
    """Reads text as the key of its first phrase in a table of the vocabulary. Sale and let together are neither."""

    def parse(raw: object, _page: Page) -> str | None:
        said = meanings(fold(raw).replace("_", " "), "property", table) if isinstance(raw, str) else []
        return said[0] if said and (len(said) == 1 or table == "kinds") else None

    return parse


def named_as(table: str) -> Finder:
    """From the heading, the page's title, its address, or a badge near the heading."""

    def find(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
        page = inquiry.page
        places = [(heading_text(page), Origin("dom", node=node), _IN_HEADING) for node in main_headings(page)[:1]]
        places += [(title, Origin("meta", ("title",)), _IN_TITLE) for title in titles(page)[:1]]
        places.append((name_words(fold(unquote(split_url(page.snapshot.url).path))), Origin("url"), _IN_ADDRESS))
        for text, origin, strength in places:
            if value := field.parse(text, page):
                yield Claim("layout", value, origin, text.strip(), strength)
        for line in own_lines(page):
            if line.nearness >= _BESIDE_THE_HEADING and len(line.text) <= _LONGEST_BADGE and line.node.tag != "a":
                badge = matcher("property", table).match(line.folded)
                if badge and (value := field.parse(line.text, page)) and value not in ("parking", "land", "commercial"):
                    yield claim_at(line, value, _NEAR_HEADING)

    return find


def parse_reference(raw: object, page: Page) -> str | None:
    text = (parse_text(raw, page) or "").lstrip("#")
    return text if _REFERENCE.fullmatch(text) else None


def id_in_address(inquiry: Inquiry, _field: Field) -> list[Claim]:
    """The portal's own number, which outranks an agent's reference on the page."""
    parts = split_url(inquiry.page.snapshot.url)
    steps = [re.sub(r"\.\w{3,4}$", "", step) for step in unquote(parts.path).split("/") if step]
    ids = [value for name, value in parse_qsl(parts.query) if name.lower() in ("id", "listingid", "propertyid")]
    for step in steps:
        ids += [step] if _ID_ALONE.fullmatch(step) else _ID_AMONG_WORDS.findall(step)
    # Of several numbers the others stand for a town or a category, and are shorter.
    return [Claim("layout", max(ids, key=len), Origin("url"), parts.path, _ID_STRENGTH)] if ids else []


def town_in_heading(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    page = inquiry.page
    if town := _TOWN_IN_ADDRESS.search(heading_text(page)):
        yield Claim("layout", town[1], Origin("dom", node=main_headings(page)[0]), heading_text(page), _IN_ADDRESS)
