"""The base of every format: a snapshot, parsed once and only when needed."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from pagewarden.contracts.markup_limits import refuse_absurd_markup
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.values.locale import SiteLocale, site_locale
from pagewarden.values.url import absolute_url


class Page(ABC):
    """Witnesses see every format as an HTML tree and as blocks of data. The tree is shared, so nobody may change it."""

    # The data is the page's content, as in a JSON answer, and not a by-product of what it shows.
    is_data: ClassVar[bool] = False
    # Its elements are laid out in lines, as a visitor would read them.
    has_lines: ClassVar[bool] = True

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # It is the second or a later page of a list.
        self.is_continuation = False
        self.views: dict[object, Any] = {}

    @classmethod
    def fits(cls, snapshot: Snapshot, *, is_declared: bool) -> bool:
        """Whether a snapshot is in this format. `is_declared`: its media type says so."""
        return is_declared

    @abstractmethod
    def main_text(self) -> tuple[str, LexborNode | None]:
        """What the page says, a block to a line, and the element that holds it if one does."""

    def own_selector(self, selector: str, *, is_xpath: bool) -> str:
        """A selector that was written for the page as it was sent, as it must be for `tree`."""
        return selector

    @cached_property
    def source(self) -> str:
        return self.snapshot.text()

    @cached_property
    def markup(self) -> bytes:
        """The page as HTML, in UTF-8."""
        return self.source.encode(errors="replace")

    @cached_property
    def data(self) -> Sequence[Any]:
        """The page as JSON values, if its format has any. Scripts and declarations in `markup` are found apart."""
        return ()

    @cached_property
    def tree(self) -> LexborHTMLParser:
        refuse_absurd_markup(self.markup)
        # Mutation events make a long <select> quadratic, and add nothing that is read.
        return LexborHTMLParser(self.markup, options=LexborDocumentOptions.WO_EVENTS)

    def elements(self, tag: str) -> Sequence[LexborNode]:
        """Those with this tag, in order. A selector would walk the whole tree again."""
        return self._by_tag.get(tag, ())

    @cached_property
    def _by_tag(self) -> dict[str | None, list[LexborNode]]:
        found = defaultdict[str | None, list[LexborNode]](list)
        for node in self.tree.css("*"):
            found[node.tag].append(node)
        return found

    def inputs(self, sort: str) -> list[LexborNode]:
        """The `input` elements of this lower-case type."""
        return [node for node in self.elements("input") if node.attrs.sget("type").lower() == sort]

    @cached_property
    def body(self) -> LexborNode:
        """The body, or the root of a page of frames."""
        return self.tree.body or self.elements("html")[0]

    @cached_property
    def title(self) -> str:
        node = self.tree.css_first("title")
        is_a_drawings = node is not None and node.parent is not None and node.parent.tag == "svg"
        return "" if node is None or is_a_drawings else " ".join(node.text().split())

    @cached_property
    def metas(self) -> dict[str, list[LexborNode]]:
        """The meta tags that have content, by lower-case property or name."""
        found: dict[str, list[LexborNode]] = {}
        for node in self.elements("meta"):
            attributes = node.attributes
            if (key := attributes.get("property") or attributes.get("name")) and attributes.get("content"):
                found.setdefault(key.strip().lower(), []).append(node)
        return found

    def meta(self, key: str) -> str:
        return next((node.attrs.sget("content").strip() for node in self.metas.get(key, ())), "")

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        base = next((node for node in self.elements("base") if "href" in node.attrs), None)
        return (base and absolute_url(base.attrs.sget("href"), self.snapshot.url)) or self.snapshot.url

    @cached_property
    def locale(self) -> SiteLocale:
        lang = self.tree.root.attrs.sget("lang") if self.tree.root else ""
        return site_locale(self.snapshot.url, lang, self.meta("og:locale"), self.snapshot.language)
