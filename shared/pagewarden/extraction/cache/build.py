"""From an extraction to its cache: the reading, and the parts of the page that may differ without changing it."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import compress

from pagewarden.digests import digest_of_data
from pagewarden.extraction.cache.validate import cache_key
from pagewarden.extraction.classify import settled_kind
from pagewarden.extraction.documents.formats.html import HtmlPage
from pagewarden.extraction.documents.heading import titles
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.state import script_use
from pagewarden.extraction.fields import unparsed_texts
from pagewarden.extraction.kinds.catalogue import KINDS
from pagewarden.extraction.result import Extraction
from pagewarden.markup.normalise import RESOURCE_RELATIONS, TOKEN_NAME, NormalisedHtml, digest_of
from pagewarden.records.known_page import Notes
from pagewarden.records.page_record import PageCache, PageHistory, PageRecord
from pagewarden.records.recipe import Recipe

_LARGEST_READING = 500_000
_MOST_NOTES = 32
# In characters. No rule looks further from a claim than the small box around it.
_REACH = 600
_NAMING = ":is(h1, h2, h3, [role=heading], [itemprop]:not([itemscope]), [property])"
_TOKEN = re.compile(TOKEN_NAME, re.I)
# In a selector. It may test or count what is left out of these elements, without its value coming from one.
_EMPTIED_TAG = re.compile(r"(?<![\w.#@-])(?:script|link|head|input)(?![\w-])", re.I)
_DIGIT = re.compile("[0-9]")
_ZEROS = str.maketrans("123456789", "0" * 9)


def cache_of(
    extraction: Extraction, recipe: Recipe, history: PageHistory, last: PageRecord | None = None
) -> PageCache | None:
    """`recipe` and `history` are as the next extraction will find them. None for a reading that is not to be kept."""
    page, request = extraction.page, extraction.request
    reading = extraction.reading.model_copy(update={"recipe": history.recipe})
    if request.debug or extraction.is_misdirected or len(reading.model_dump_json()) > _LARGEST_READING:
        return None
    cache = partial(PageCache, key=(key := cache_key(page, request, recipe)), reading=reading, sketch=extraction.sketch)
    use, may_differ = script_use(page), isinstance(page, HtmlPage) and not _may_read_what_is_left_out(extraction)
    old = last.cache if last else None
    unread = {*old.unread_scripts} if old and (old.key, old.script_use) == (key, use) else ()
    if not (may_differ and _is_parsed_alike(page, normalised := NormalisedHtml(page.source, use, unread))):
        return cache(digest=digest_of(page.snapshot, page.snapshot.body), is_verbatim=True)
    kind = settled_kind(request, recipe, history)
    is_taught = request.fields or request.examples or any(each.memory.is_taught for each in extraction.fields.values())
    free = _free_figures(extraction, normalised) if kind and KINDS[kind].reads_figures_locally and not is_taught else []
    whole = digest_of(page.snapshot, normalised.markup, free)
    return cache(digest=whole, script_use=use, unread_scripts=normalised.unread_scripts, free_figures=free)


def for_notes(cache: PageCache, last: PageRecord | None, before: Notes, after: Notes) -> PageCache:
    """The cache, for watches with these notes, and for the others that were given this reading of this page."""
    old = last.cache if last else None
    kept = old.notes if old and (old.key, old.digest, old.reading) == (cache.key, cache.digest, cache.reading) else {}
    notes = [*kept.items(), (digest_of_data(before), after), (digest_of_data(after), after)]
    return cache.model_copy(update={"notes": dict(notes[-_MOST_NOTES:])})


def _is_parsed_alike(page: Page, normalised: NormalisedHtml) -> bool:
    """Whether the parser met the same scripts and links. If not, text was taken for one, or one was passed over."""
    parsed = [script.text().count("<") for script in page.elements("script")]
    links = sum(link.attrs.sget("rel") in RESOURCE_RELATIONS for link in page.elements("link"))
    return parsed == normalised.script_tags and links >= normalised.resource_links


def _may_read_what_is_left_out(extraction: Extraction) -> bool:
    """A lesson or a selector can point at anything, and a value that they miss could come back anywhere."""
    for result in extraction.fields.values():
        is_pointed_at = result.memory.is_taught or result.memory.has_new_example or result.wanted.selector
        if (is_pointed_at and not result.verdict.winner) or _EMPTIED_TAG.search(result.wanted.selector or ""):
            return True
        for origin in (claim.origin for claim in result.verdict.claims if claim.origin.source in ("dom", "meta")):
            if origin.node and (origin.node.tag in ("script", "link") or _TOKEN.match(origin.node.attrs.sget("name"))):
                return True
    return script_use(extraction.page).source


def _free_figures(extraction: Extraction, normalised: NormalisedHtml) -> list[tuple[int, int]]:
    """The stretches of the markup that hold figures which nothing read, such as a count of visitors."""
    page, text = extraction.page, prose(extraction.page)
    is_read_run = bytearray(len(text.runs))
    for first, end in _read_runs(extraction):
        is_read_run[first:end] = b"\x01" * (end - first)
    # Other digits might make a value of a text that was none, or make a text the page's title.
    tried, title = "\n".join(unparsed_texts(page)), "\n".join(titles(page)).lower().translate(_ZEROS)
    tried_figures = list(filter(_DIGIT.search, unparsed_texts(page)))

    def may_matter(run: str) -> bool:
        is_tried = run in tried or any(_holds(run, each) for each in tried_figures if each in run)
        return is_tried or run.lower().translate(_ZEROS) in title

    read = {page.title, *compress(text.runs, is_read_run)}
    free = {run for run in filter(_DIGIT.search, {*text.runs} - read) if not may_matter(run)}
    found = (each for each in normalised.texts_with_digits() if b"&#" not in each[1])
    return [each.span(1) for each in found if " ".join(html.unescape(each[1].decode()).split()) in free]


def _holds(run: str, part: str) -> bool:
    """A quantity of 1 that was tried is not in "12 people are looking"."""
    return re.search(rf"(?<!\d){re.escape(part)}(?!\d)", run) is not None


def _read_runs(extraction: Extraction) -> Iterator[tuple[int, int]]:
    """From which run of the page's text to which: whatever names something, and all that is near a claim."""
    page, text = extraction.page, prose(extraction.page)
    yield from (text.extents.get(node.mem_id, (0, 0)) for node in page.body.css(_NAMING))
    claims = (claim for result in extraction.fields.values() for claim in result.verdict.claims)
    for node in (claim.origin.node for claim in claims if claim.origin.node and claim.origin.source == "dom"):
        start, end = text.span(node)
        yield text.run_at(start - _REACH), bisect_right(text.starts, end + _REACH)
