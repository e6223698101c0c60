"""Makes the sketch of a page. Figures are left out of its text, so the cache may overlook them."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice, pairwise
from typing import Literal
from zlib import crc32

from pagewarden.digests import digest
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.formats.html import HtmlPage
from pagewarden.extraction.documents.heading import around_heading, heading_text, titles
from pagewarden.extraction.documents.nodes import lineage
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.fields import Context
from pagewarden.extraction.result import PHOTO, FieldResult
from pagewarden.extraction.witnesses.declared import main_things
from pagewarden.records.known_page import Item, Sketch
from pagewarden.values.likeness import coverage, likeness, tokens
from pagewarden.values.vocabulary import fold, matcher

_SAMPLE = 48
_CHARACTERS_SAMPLED = 4000
_ELEMENTS_SAMPLED = 100
_LONGEST_NAME = 200
_MOST_OF_A_NAME = 0.6
_LAST_WORDS = 4
# Scripts that are written without spaces count two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_ASCII_WORD = re.compile("[a-z]+")
_FRAME = (
    ":is(header, nav, footer, aside, [role=banner], [role=navigation], [role=contentinfo], "
    "#header, #nav, #menu, #footer, .header, .nav, .navbar, .menu, .footer)"
)
_FORWARDING = "[http-equiv=refresh i][content*=url i]:not(noscript *)"
_TITLE_BREAK = re.compile(r" [-–—·•] |[|:]")
_CARDS = frozenset(("article", "li"))
_ERROR_STATUS = re.compile(r"(?:\w+ ){0,2}(?:403|429|50[0234])(?:\W+[^\W\d]+){0,4}\W*")
_CLOSING_TAGS = (b"</body", b"</html", b"</BODY", b"</HTML")
_TAG_START = re.compile(rb"<(?:[a-z/!]|\Z)", re.I)
_FINISHED = re.compile(rb"<footer|\xc2\xa9|&copy;|[a-z]{3}[.!]\s*\Z", re.I)
_BOX_TAG = re.compile(rb"<(/?)(?:div|main|section|article|table|ul|span)\b", re.I)


def sketch_of(context: Context, fields: Mapping[str, FieldResult]) -> Sketch:
    page = context.page
    content, frame = _content_and_frame(page)
    sampled = content[:_CHARACTERS_SAMPLED]
    heading, lines = heading_text(page), _words_by_line(sampled)
    needed = [result for result in fields.values() if result.wanted.is_needed]
    return Sketch(
        format=type(page).__name__,
        title=page.title[:_LONGEST_NAME],
        heading=heading[:_LONGEST_NAME],
        words=sum(map(len, lines)) * len(content) // max(1, len(sampled)),
        content=_sample(_pairs(lines)),
        frame=_sample(_pairs(_words_by_line(frame[:_CHARACTERS_SAMPLED]))),
        structure=_sample(_structure(page)),
        length=len(content) + len(frame),
        ending=_ending(page),
        last_words=_last_words(page),
        shows_title=_shows_title(page.title[:_LONGEST_NAME], content.lower()),
        asks_for_password=any(not look_of(page, each).hidden for each in page.inputs("password")),
        forwards=any(each.css_matches(_FORWARDING) for each in page.elements("meta") if "http-equiv" in each.attrs),
        is_notice=any(_tells_of_outage(each, is_bare=not frame) for each in (page.title, heading or sampled[:100])),
        found=sum(result.verdict.winner is not None for result in needed),
        missed=sum(result.is_missed for result in needed),
        is_empty_list=any(result.verdict.value == [] for result in needed),
        iframes=page.snapshot.frames,
        lost_iframes=len(page.snapshot.lost_frames),
        item=_item(context, fields),
    )


def words_in(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def share_kept(before: list[int], now: list[int]) -> float:
    """How much of what one sample stands for is in what another stands for, from 0 to 1."""
    comparable = [each for each in before if len(now) < _SAMPLE or each <= now[-1]]
    return len(set(comparable) & set(now)) / len(comparable) if comparable else 0


def opening_words(page: Page) -> str:
    """How the page's content begins, to tell a person what is there."""
    return " ".join(_content_and_frame(page)[0][:_LONGEST_NAME].split()) or page.title[:_LONGEST_NAME]


def _sample(parts: Iterable[str]) -> list[int]:
    """The lowest hashes, so that two pages which share a part both sample it."""
    return sorted({whole >> 8 for whole in map(crc32, map(str.encode, parts))})[:_SAMPLE]


def _words_by_line(text: str) -> list[list[str]]:
    return [words_in(line) for line in text.split("\n")]


def _pairs(lines: list[list[str]]) -> Iterable[str]:
    for words in lines:
        yield from words if len(words) == 1 else map(" ".join, pairwise(words))


def _content_and_frame(page: Page) -> tuple[str, str]:
    """The page's own text, and the text that the site puts around it."""
    if not isinstance(page, HtmlPage):
        return page.main_text()[0], ""
    text = prose(page)
    if len(mains := page.body.css(":is(main, [role=main])")) == 1:
        start, end = text.span(mains[0])
        return text.text[start:end], text.text[:start] + text.text[end:]
    content, frame, place = [], [], 0
    for node in page.body.css(_FRAME):
        start, end = text.span(node)
        is_own = node.mem_id in around_heading(page) or any(each.tag in _CARDS for each in lineage(node))
        if place <= start < end and not is_own:
            content.append(text.text[place:start])
            frame.append(text.text[start:end])
            place = end
    return "\n".join([*content, text.text[place:]]), "\n".join(frame)


def _shows_title(title: str, content: str) -> bool:
    parts = filter(None, map(words_in, _TITLE_BREAK.split(title)))
    return any(sum(word in content for word in words) > len(words) / 2 for words in parts)


def _structure(page: Page) -> Iterable[str]:
    if page.is_data:
        tops = (top for each in page.data for top in (each[:1] if isinstance(each, list) else [each]))
        return (" ".join(words_in(key)) for top in tops if isinstance(top, dict) for key in top)
    named = (node.attrs for node in page.body.traverse() if node.is_element_node and "class" in node.attrs)
    return (name for each in islice(named, _ELEMENTS_SAMPLED) for name in each.sget("class").split())


def _ending(page: Page) -> Literal["closed", "open", "cut"] | None:
    """HTML may leave out its closing tags. It is cut if it stops within a tag, or mid-sentence in an open box."""
    if not isinstance(page, HtmlPage) or page.snapshot.method == "browser":
        return None
    markup = page.markup
    if any(markup.rfind(tag) >= 0 for tag in _CLOSING_TAGS):
        return "closed"
    if _TAG_START.search(markup, markup.rfind(b">") + 1):
        return "cut"
    boxes = [-1 if slash else 1 for slash in _BOX_TAG.findall(markup)]
    ends_in_a_tag = markup.rstrip().endswith(b">")
    if sum(boxes) > 0:
        return "open" if ends_in_a_tag or markup.endswith(b"\n") or _FINISHED.search(markup[-_LONGEST_NAME:]) else "cut"
    # A minifier drops `</body>`, but never the end of a box.
    return "closed" if boxes and ends_in_a_tag else "open"


def _last_words(page: Page) -> str:
    end = prose(page).text[-_LONGEST_NAME:] if isinstance(page, HtmlPage) else ""
    return "" if end[-1:].isdigit() else " ".join(words_in(end)[-_LAST_WORDS:])


def _tells_of_outage(headline: str, *, is_bare: bool) -> bool:
    folded = fold(headline)
    return bool(matcher("page_signs", "outage").search(folded) or (is_bare and _ERROR_STATUS.fullmatch(folded)))


def _item(context: Context, fields: Mapping[str, FieldResult]) -> Item | None:
    """The page's item. A request's own field that is read as a price, say, is about an item if one is declared."""
    aliased = (result.wanted.context for result in fields.values() if result.wanted.alias_of)
    about = context if context.kind.identity else next((each for each in aliased if main_things(each)), context)
    identity = about.kind.identity
    if identity is None or not isinstance(name := about.verdict(identity.name).value, str) or not tokens(name):
        return None
    found = {field: about.verdict(field).value for field in identity.codes}
    codes = {field: str(code) for field, code in found.items() if code is not None}
    for thing in main_things(about)[:1] if identity.declared_code else ():
        codes |= {"id": code} if (code := thing.text(*identity.declared_code)) else {}

    main = (each for each in fields.values() if not each.wanted.field.is_extra)
    money = [each.verdict for each in main if each.wanted.field.type == "money"]

    def names_it(result: FieldResult) -> bool:
        value = result.verdict.value
        is_same = isinstance(value, str) and (value in codes.values() or likeness(value, name) >= _MOST_OF_A_NAME)
        return is_same or result.wanted.field.name in (identity.name, *identity.codes, *identity.traits)

    return Item(
        name=name[:_LONGEST_NAME],
        codes={field: code[:_LONGEST_NAME] for field, code in codes.items()},
        is_declared=bool(main_things(about)),
        is_in_title=any(coverage(name, title) >= _MOST_OF_A_NAME for title in titles(about.page)),
        has_details=any(each.verdict.winner for field, each in fields.items() if field not in (identity.name, PHOTO)),
        amounts=[float(each.value) for each in money if isinstance(each.value, Decimal)],
        photo=digest(str(photo)) if PHOTO in fields and (photo := fields[PHOTO].verdict.value) else None,
        language=about.page.locale.language,
        naming_fields=[field for field, result in fields.items() if names_it(result)],
    )
