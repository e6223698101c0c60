"""The links of a page that could lead to an item."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.values.likeness import split_url
from pagewarden.values.url import absolute_url, item_key
from pagewarden.values.vocabulary import load, matcher

_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|mp4)$", re.I)
_IDENTIFIER = re.compile(r"\d{4}|[0-9a-f]{8}-[0-9a-f]{4}")
_ID_PARAMETER = re.compile(r"(?:id|ref|nr|sku|item|product|job)$", re.I)
_LONGEST_FIRST_STEP = 20


@dataclass(frozen=True, slots=True, eq=False)
class LinkTarget:
    """Where a link leads. Two lead to one item if their keys are equal."""

    url: str
    key: str
    host: str
    # The first step of the path, when more follow: the items of one list mostly share it.
    section: str
    # The words of the path and of the parameters' names.
    words: str
    has_id: bool

    @property
    def sort(self) -> tuple[str, str, bool, int]:
        """Equal for the addresses of items of one sort."""
        return self.host, self.section, self.has_id, self.key.count("/")


@dataclass(frozen=True, slots=True)
class Link:
    node: LexborNode
    target: LinkTarget


def item_links(page: Page, parts: Iterable[LexborNode]) -> list[Link]:
    targets: dict[str, LinkTarget | None] = {}
    links = []
    for node in (link for part in parts for link in part.css(":is(a[href], [data-href])")):
        written = node.attrs.sget("href") or node.attrs.sget("data-href")
        if written not in targets:
            targets[written] = target_of(page, written)
        if target := targets[written]:
            links.append(Link(node, target))
    return links


def target_of(page: Page, written: object) -> LinkTarget | None:
    """None for a link that acts, shows a picture, goes home, or shows this same list another way."""
    url = absolute_url(written, page.base_url)
    if url is None:
        return None
    parts, own = split_url(url), split_url(page.snapshot.url)
    host, own_host = parts.hostname, own.hostname
    steps = [step for step in unquote(parts.path).split("/") if step]
    query = parse_qsl(parts.query) if parts.query else []
    carried = [value for _, value in query if value.startswith(("http://", "https://"))]
    if host != own_host and any(split_url(each).hostname == own_host for each in carried):
        # A link that shares or tracks one of the site's pages stands for that page.
        return target_of(page, next(each for each in carried if split_url(each).hostname == own_host))
    key = item_key(url)
    if _FILE.search(parts.path) or not (steps or query or "#" in key):
        return None
    is_same_path = (host, parts.path.rstrip("/")) == (own_host, own.path.rstrip("/"))
    if is_same_path and "#" not in key and not _names_an_item(query, own.query):
        return None
    # The last step is the item's own name, which may hold any word.
    fixed_words = name_words(" ".join([*(steps[:-1] or steps[:1] * ("-" not in parts.path)), *dict(query)]))
    short_steps = name_words(" ".join([*(s for s in steps[:-1] or steps if s.count("-") < 2), *dict(query)]))
    if matcher("lists", "links", "actions").search(short_steps) and (len(steps) > 1 or "-" not in parts.path):
        return None
    section = steps[0] if len(steps) > 1 and len(steps[0]) <= _LONGEST_FIRST_STEP else ""
    has_id = bool(_IDENTIFIER.search(key.partition("/")[2]))
    return LinkTarget(url, key, host or "", "" if section.isdigit() else section, fixed_words, has_id)


def _names_an_item(query: list[tuple[str, str]], own_query: str) -> bool:
    added = set(query) - set(parse_qsl(own_query))
    return any(_ID_PARAMETER.search(name) and name not in load("lists")["links"]["views"] for name, _ in added)
