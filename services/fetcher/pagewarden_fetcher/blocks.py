"""Recognises block and challenge pages.

Ordinary pages load the same vendors' scripts and put captchas on their forms, so no mark is enough alone: the page must
also have next to nothing else on it.
"""

import re
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from types import MappingProxyType

from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser

from pagewarden.contracts.markup_limits import refuse_absurd_markup
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.errors import PageError

_LARGEST = 400_000  # bytes; some block pages carry their fonts and logos inline
_MOST_LINKS = 60  # a block page may keep the site's header and footer
_MOST_PARAGRAPHS = 40
_MOST_TEXT = 3000  # characters
_BARE_TEXT = 600  # on a page this bare, one sentence is what the page is about
_LONGEST_HEADING = 120
_REFUSALS = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.TOO_MANY_REQUESTS)
_UNSEEN = "script, style, template, svg, [hidden], [style*='display:none'], [style*='display: none']"
_CONTENT = (
    "[itemprop=price], [itemtype*=Product], meta[property$='price:amount'], meta[property='article:published_time']"
)
_DECLARED = re.compile(r'"@type"\s{0,9}:\s{0,9}"(?:product|offer|jobposting|itemlist|\w{0,20}article|blogposting)"')
_PRICE = re.compile(r"[$€£¥₹₽₩₺] ?\d|\d ?(?:[€£₽円元]|,-|(?:kč|zł|kr|ft|lei|chf|eur|usd|gbp)\b)|\d[.,]\d\d(?: |$)")
_IP_ADDRESS = re.compile(r"\w{1,12}(?:\.\w{1,12}){2,}")  # or a reference number: block pages quote both
_TITLE_PARTS = re.compile(r" [|–—·-] |: ")


class _Vendor(BaseModel, frozen=True, extra="forbid"):
    headers: dict[str, str] = {}  # sent only with a block: a name, and a pattern for its value
    challenge: list[str] = []  # markup that only its block pages have
    present: list[str] = []  # markup that names the vendor, once the page is known to be a block
    servers: list[str] = []  # the same, in the Server header


class _Signs(BaseModel, frozen=True, extra="forbid"):
    vendors: dict[str, _Vendor]
    titles: frozenset[str]  # the whole of a title or heading
    phrases: list[str]


@cache
def _signs() -> _Signs:
    return _Signs.model_validate_json(files("pagewarden_fetcher").joinpath("blocks.json").read_bytes())


def find_block(snapshot: Snapshot, headers: Mapping[str, str] = MappingProxyType({})) -> PageError | None:
    """The error to report, if the snapshot is a block or a challenge and not the page."""
    named = {name.lower(): value.lower() for name, value in headers.items()}
    vendor = _announced(named) or (_shown(snapshot, named) if _is_slight(snapshot) else None)
    if not vendor:
        return None
    source = "" if vendor == "other" else f" ({vendor})"
    message = f"the site answered with a block or challenge page{source}; Pagewarden does not solve or evade these"
    return PageError("blocked", message, vendor=vendor)


def _announced(headers: Mapping[str, str]) -> str | None:
    for name, vendor in _signs().vendors.items():
        for header, pattern in vendor.headers.items():
            if header in headers and re.search(pattern, headers[header]):
                return name
    return None


def _is_slight(snapshot: Snapshot) -> bool:
    """Rules out ordinary pages without decoding or parsing them."""
    body = snapshot.body
    if len(body) > _LARGEST or snapshot.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return False
    if snapshot.status == HTTPStatus.OK and "html" not in (snapshot.content_type or "html").lower():
        return False
    is_prose = snapshot.status == HTTPStatus.OK and body.count(b"</p>") > _MOST_PARAGRAPHS
    return not is_prose and body.count(b"</a>") <= _MOST_LINKS


def _shown(snapshot: Snapshot, headers: Mapping[str, str]) -> str | None:
    markup = snapshot.text().lower()
    refused = snapshot.status in _REFUSALS
    if not refused and _DECLARED.search(markup):
        return None
    try:
        refuse_absurd_markup(markup.encode())
    except PageError:  # not a block; whoever reads the page reports it
        return None
    tree = LexborHTMLParser(markup)
    if not refused and tree.css_first(_CONTENT):
        return None
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose()
    text = _plain(tree.body.text(separator=" ")) if tree.body else ""
    if len(text) > _MOST_TEXT or (not refused and _PRICE.search(_IP_ADDRESS.sub("", text))):
        return None
    vendors, says_so = _signs().vendors, _says_so(tree, text, refused)
    if not (says_so or refused or len(text) <= _BARE_TEXT):
        return None
    if challenger := next((name for name, vendor in vendors.items() if _any_in(vendor.challenge, markup)), None):
        return challenger
    present = next((name for name, vendor in vendors.items() if _any_in(vendor.present, markup)), None)
    if not (says_so or (refused and present and len(text) <= _BARE_TEXT)):
        return None
    server = headers.get("server", "")
    return present or next((name for name, vendor in vendors.items() if _any_in(vendor.servers, server)), "other")


def _says_so(tree: LexborHTMLParser, text: str, refused: bool) -> bool:
    """Whether the page tells its reader that it is a block."""
    signs = _signs()
    headings = [_plain(node.text()) for node in tree.css("title, h1")]
    parts = {part.strip(" .…!") for heading in headings for part in _TITLE_PARTS.split(heading)}
    titled = bool(parts & signs.titles)
    worded = _any_in(signs.phrases, text)
    headed = any(_any_in(signs.phrases, heading) for heading in headings if len(heading) <= _LONGEST_HEADING)
    if refused:
        return titled or worded or headed
    if len(text) > _BARE_TEXT:  # a book or a post can be called "I am not a robot"
        return (titled and worded) or (headed and "captcha" in (tree.html or ""))
    # A form that asks for more than the captcha's answer is a page of its own.
    is_form = bool(tree.css_first("input[type=password], input[type=email], textarea:not([name*=captcha])"))
    return titled or headed or (worded and not is_form)


def _any_in(marks: list[str], text: str) -> bool:
    return any(mark in text for mark in marks)


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").split())
