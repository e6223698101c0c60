"""What an advert calls itself: sale or let, the kind of property, its place and its number."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, unquote

from pagewarden.extraction.claims import Candidate, Claim, Ruling
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.heading import heading_text, main_headings, titles
from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.state import whole_source
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.extraction.kinds.realestate.faults import Fault
from pagewarden.extraction.objections import Objection
from pagewarden.extraction.parsers import Parser, parse_text
from pagewarden.extraction.witnesses.lines import claim_in_line, own_lines
from pagewarden.values.likeness import split_url
from pagewarden.values.text import text_key
from pagewarden.values.vocabulary import fold, matcher, meanings

_IN_HEADING, _IN_TITLE, _IN_ADDRESS, _NEAR_HEADING = 0.85, 0.72, 0.6, 0.5
_BESIDE_THE_HEADING = 0.6
_LONGEST_BADGE = 40
_LONGEST_TOWN = 60
_LONGEST_TITLE = 200
_CONFIRMED_ID, _UNCONFIRMED_ID = 0.9, 0.63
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

    def find(context: Context, field: Field) -> Iterator[Claim]:
        page = context.page
        places = [(heading_text(page), Origin("dom", node=node), _IN_HEADING) for node in main_headings(page)[:1]]
        places += [(title, Origin("meta", ("title",)), _IN_TITLE) for title in titles(page)[:1]]
        places.append((name_words(fold(unquote(split_url(page.snapshot.url).path))), Origin("url"), _IN_ADDRESS))
        for text, origin, strength in places:
            if value := field.parse(text, page):
                yield Claim("layout", value, origin, text.strip(), strength)
        for line in own_lines(page, _BESIDE_THE_HEADING):
            if len(line.text) <= _LONGEST_BADGE and line.node.tag != "a":
                badge = matcher("property", table).match(line.folded)
                if badge and (value := field.parse(line.text, page)) and value not in ("parking", "land", "commercial"):
                    yield claim_in_line(line, value, _NEAR_HEADING)

    return find


def parse_reference(raw: object, page: Page) -> str | None:
    text = (parse_text(raw, page) or "").lstrip("#")
    return text if _REFERENCE.fullmatch(text) else None


def id_in_address(context: Context, _field: Field) -> list[Claim]:
    """The portal's own number, which outranks an agent's reference on the page."""
    parts = split_url(context.page.snapshot.url)
    steps = [re.sub(r"\.\w{3,4}$", "", step) for step in unquote(parts.path).split("/") if step]
    ids = [value for name, value in parse_qsl(parts.query) if name.lower() in ("id", "listingid", "propertyid")]
    for step in steps:
        ids += [step] if _ID_ALONE.fullmatch(step) else _ID_AMONG_WORDS.findall(step)
    if not ids:
        return []
    # Of several numbers the others stand for a town or a category, and are shorter.
    confirmed = [each for each in ids if _is_confirmed(context.page, each)]
    strength = _CONFIRMED_ID if confirmed else _UNCONFIRMED_ID
    return [Claim("layout", max(confirmed or ids, key=len), Origin("url"), parts.path, strength)]


def _is_confirmed(page: Page, number: str) -> bool:
    """Whether the page has this number on its own, as text or data, and not only within links."""
    alone = re.compile(rf"{re.escape(number)}(?<![\w/-].{{{len(number)}}})(?![\w/-])")
    return bool(alone.search(prose(page).text) or alone.search(whole_source(page)))


def number_in_address(context: Context, rivals: Sequence[Candidate]) -> Ruling | None:
    """A portal and an agent each number an advert. The portal's is the one in its address."""
    address = text_key(unquote(context.page.snapshot.url))
    stated = [
        rival
        for rival in rivals
        if text_key(str(rival.value)) in address
        and any(claim.origin.source != "url" or claim.strength == _CONFIRMED_ID for claim in rival.claims)
    ]
    longest = max(stated, key=lambda rival: len(str(rival.value)), default=None)
    return Ruling(longest, "this number is also in the advert's address") if longest else None


def parse_town(raw: object, page: Page) -> str | None:
    """Without the region and the country that often follow it."""
    town = (parse_text(raw, page) or "").partition(",")[0].strip()
    return town if any(map(str.isalpha, town)) and len(town) <= _LONGEST_TOWN else None


def is_only_a_title(_context: Context, claim: Claim) -> Objection | None:
    return Fault.SUMMARY if len(str(claim.value)) > _LONGEST_TITLE else None


def town_in_heading(context: Context, _field: Field) -> Iterator[Claim]:
    page = context.page
    if town := _TOWN_IN_ADDRESS.search(heading_text(page)):
        yield Claim("layout", town[1], Origin("dom", node=main_headings(page)[0]), heading_text(page), _IN_ADDRESS)
