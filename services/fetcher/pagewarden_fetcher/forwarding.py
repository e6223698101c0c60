"""Where a page leads that does nothing but forward its visitor, by a `refresh` tag or header."""

import re
from contextlib import suppress

from httpx import URL
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from pagewarden.contracts.markup_limits import refuse_absurd_markup
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.errors import PageError
from pagewarden_fetcher.download import Answer
from pagewarden_fetcher.urls import web_url

# Of `http-equiv`. A pattern that opens with a plain character is found eight times as fast.
_TAG = re.compile(rb"""-(?i:equiv\s{0,9}=\s{0,9}["']?refresh)""")
_REFRESH = re.compile(
    r"""\s*+(\d{1,9})[\d.]*+\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+(?:'([^']*)|"([^"]*)|(.+))""", re.I | re.S
)
# A later refresh ends a session, or turns the pages of a display.
_LONGEST_DELAY = 15
# A page that says more is worth reading itself, as one is that starts a download.
_LONGEST_NOTICE = 300
_NOT_ITS_TEXT = ["script", "style", "noscript", "template", "svg", "nav", "header", "footer"]


def may_forward(answer: Answer) -> bool:
    """A quick test, which spares nearly every page from being parsed."""
    return "refresh" in answer.headers or _TAG.search(answer.body) is not None


def forwards_to(page: Snapshot, answer: Answer) -> URL | None:
    """None for a page with content of its own, and for one that only reloads itself."""
    if not page.is_html:
        return None
    with suppress(PageError):  # the page is then read as it is
        markup = page.text().encode(errors="replace")
        refuse_absurd_markup(markup)
        tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
        tag = tree.css_first("meta[http-equiv=refresh i][content]:not(noscript *)")
        found = _REFRESH.match(answer.headers.get("refresh") or (tag.attrs.sget("content") if tag else ""))
        if found and int(found[1]) <= _LONGEST_DELAY:
            base = tree.css_first("base[href]")
            here = web_url(base.attrs.sget("href").strip(), answer.url) if base else answer.url
            url = web_url((found[2] or found[3] or found[4] or "").strip(), here)
            tree.strip_tags(_NOT_ITS_TEXT)
            is_notice = len(" ".join(tree.body.text().split()) if tree.body else "") <= _LONGEST_NOTICE
            if is_notice and url.copy_with(query=None, fragment=None) != answer.url.copy_with(
                query=None, fragment=None
            ):
                return url
    return None
