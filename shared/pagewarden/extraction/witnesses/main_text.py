"""The fields that are read from a page's main text: the text itself, and where its links and pictures lead."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from zlib import crc32

from pydantic_core import to_json

from pagewarden.contracts.ignore_patterns import matching_lines, without_ignored
from pagewarden.contracts.reading import TextNotes, line_key
from pagewarden.errors import PageError
from pagewarden.extraction.claims import LONGEST_SNIPPET, Claim, Value
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.emptiness import is_loading
from pagewarden.extraction.documents.formats.html import HtmlPage
from pagewarden.extraction.documents.formats.xml import XmlPage
from pagewarden.extraction.documents.text_lines import Line
from pagewarden.extraction.fields import Context, Field
from pagewarden.extraction.objections import Placement
from pagewarden.values.url import absolute_url

# Less than this beside a spinner is a page that has yet to load.
_SHORTEST_LOADED_TEXT = 120
_MOST_SET_ASIDE = 30_000  # bytes
_MOST_KEYS_SET_ASIDE = 5_000
# With no markup to group them, a line of fewer words may be the value of the line before, so its place counts.
_WORDS_IN_A_SENTENCE = 4
_WHOLE_PAGE = Origin("state", ("body",))


def main_text(context: Context, _field: Field) -> Iterator[Claim]:
    """The main text, with what the request keeps and without what it ignores."""
    text, node = context.page.main_text()
    if isinstance(context.page, HtmlPage) and context.request.keep:
        text = "\n".join(line.text for line in _kept_lines(context, context.page) if line.text)
    if text:
        doubt = Placement.LOADING if len(text) < _SHORTEST_LOADED_TEXT and is_loading(context.page) else None
        kept = without_ignored(text, context.request.ignore)
        origin = Origin("dom", node=node) if node else _WHOLE_PAGE
        yield Claim("layout", kept, origin, kept[:LONGEST_SNIPPET], objection=doubt)


def main_links(context: Context, _field: Field) -> Iterator[Claim]:
    """Each address once, in the page's order. Links to places on the page itself are left out."""
    page = context.page
    if isinstance(page, HtmlPage) and context.verdict("text").winner:
        written = (target for line in _kept_lines(context, page) for target in line.targets)
        found = (absolute_url(each, page.base_url) for each in dict.fromkeys(written) if not each.startswith("#"))
        kept = without_ignored("\n".join(filter(None, found)), context.request.ignore)
        links: list[Value] = [*dict.fromkeys(kept.split())]
        yield Claim("layout", links, _WHOLE_PAGE, " ".join(kept.split())[:LONGEST_SNIPPET])


def text_notes(context: Context) -> TextNotes:
    """What the notifier needs in order to tell an edit of the main text from a change around it."""
    page, ignore = context.page, context.request.ignore
    if not isinstance(page, HtmlPage):
        lines = page.main_text()[0].split("\n")
        placed = [line for line in lines if page.is_data or len(line.split()) < _WORDS_IN_A_SENTENCE]
        return TextNotes(grouping=crc32("\n".join(placed).encode(errors="replace")), as_html=_key_as_html(context))

    def texts(lines: list[Line]) -> list[str]:
        return without_ignored("\n".join(line.text for line in lines if line.text), ignore).splitlines()

    content, kept = page.content, _kept_lines(context, page)
    in_text = set(map(id, kept))
    # Guesses come first, because they are what a user may want to correct.
    left_out = [number for number, line in enumerate(content.lines) if id(line) not in in_text]
    aside = texts([content.lines[n] for n in sorted(left_out, key=lambda number: number not in content.guessed)])
    sizes = accumulate(len(to_json(line)) for line in aside)
    fitting = sum(size <= _MOST_SET_ASIDE for size in sizes)
    return TextNotes(
        aside=aside[:fitting],
        more_aside=[line_key(line) for line in aside[fitting:][:_MOST_KEYS_SET_ASIDE]],
        concealed=sorted(set(map(line_key, texts([line for line in kept if line.is_concealed or page.is_mended])))),
        grouping=content.grouping,
    )


def _key_as_html(context: Context) -> int | None:
    if isinstance(context.page, XmlPage):
        with suppress(PageError):
            return line_key(without_ignored(HtmlPage(context.page.snapshot).main_text()[0], context.request.ignore))
    return None


def _kept_lines(context: Context, page: HtmlPage) -> list[Line]:
    lines = page.content.lines
    wanted = matching_lines([line.text for line in lines if line.is_aside], context.request.keep)
    return [line for line in lines if not line.is_aside or line.text in wanted]
