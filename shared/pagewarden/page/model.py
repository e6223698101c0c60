"""A snapshot, parsed once and only when needed."""

import re
from functools import cached_property
from typing import Any

import orjson
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pagewarden.errors import PageError
from pagewarden.page.limits import refuse_absurd_markup
from pagewarden.snapshot import Snapshot
from pagewarden.values.locale import SiteLocale, site_locale
from pagewarden.values.url import absolute_url

_OPENS_AS_JSON = re.compile(r"\s*[\[{]")


class Page:
    """The tree is shared by all who read the page, so nobody may change it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.views: dict[object, Any] = {}

    @cached_property
    def source(self) -> str:
        return self.snapshot.text()

    @cached_property
    def json(self) -> dict[str, Any] | list[Any] | None:
        """The body, if the address answered with JSON. Such a page has an empty tree."""
        if not _OPENS_AS_JSON.match(self.source):
            return None
        try:
            parsed: dict[str, Any] | list[Any] = orjson.loads(self.source)
        except orjson.JSONDecodeError as error:
            if "json" in (self.snapshot.content_type or "").lower():
                raise PageError("unsupported_content", f"the answer is not valid JSON: {error}") from error
            return None
        return parsed

    @cached_property
    def tree(self) -> LexborHTMLParser:
        markup = b"" if self.json is not None else self.source.encode(errors="replace")
        refuse_absurd_markup(markup)
        # Mutation events make a long <select> quadratic, and add nothing that is read.
        return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def body(self) -> LexborNode:
        """The body, or the root of a page of frames."""
        return self.tree.body or self.tree.css("html")[0]

    @cached_property
    def title(self) -> str:
        node = self.tree.css_first("title")
        is_a_drawings = node is not None and node.parent is not None and node.parent.tag == "svg"
        return "" if node is None or is_a_drawings else " ".join(node.text().split())

    @cached_property
    def metas(self) -> dict[str, list[LexborNode]]:
        """The meta tags that have content, by lower-case property or name."""
        found: dict[str, list[LexborNode]] = {}
        for node in self.tree.tags("meta"):
            attributes = node.attributes
            if (key := attributes.get("property") or attributes.get("name")) and attributes.get("content"):
                found.setdefault(key.strip().lower(), []).append(node)
        return found

    def meta(self, key: str) -> str:
        return next((node.attrs.sget("content").strip() for node in self.metas.get(key, ())), "")

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        base = self.tree.css_first("base[href]")
        return (base and absolute_url(base.attrs.sget("href"), self.snapshot.url)) or self.snapshot.url

    @cached_property
    def locale(self) -> SiteLocale:
        lang = self.tree.root.attrs.sget("lang") if self.tree.root else ""
        return site_locale(self.snapshot.url, lang, self.meta("og:locale"), self.snapshot.language)
