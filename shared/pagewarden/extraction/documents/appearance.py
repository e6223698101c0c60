"""How one node looks to a visitor: hidden, struck through, and where a browser drew it."""

import re
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.contracts.snapshot import GEOMETRY_ATTRIBUTE
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import UNSEEN_TAGS, inherited, lineage
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.styles import Styles

Attributes = dict[str, str | None]

_STRUCK_TAGS = frozenset(("s", "del", "strike"))
_MARKING_TAGS = _STRUCK_TAGS | {"dialog"}
_MARKING_ATTRIBUTES = frozenset(("hidden", "style", GEOMETRY_ATTRIBUTE))
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# The utility classes of the common CSS frameworks, whose sheets are linked and so never seen here.
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:\w{1,3}-)?hidden|hide|d-none|ng-hide|display-?none|unvisible)(?:\s|$)")
_SHOWN_ON_SOME_SCREENS = re.compile(r"(?::|\bd-\w\w-)(?:block|flex|grid|inline|table)|\bvisible-")
# React streams a finished part of the page in a hidden box, and then moves it into place.
_STREAMED_ID = re.compile(r"S:\w+")


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False


_PLAIN = Look()


class Box(NamedTuple):
    """In CSS pixels."""

    x: float
    y: float
    width: float
    height: float
    font_size: float


def look_of(page: Page, node: LexborNode) -> Look:
    """Costs one step for each ancestor that has not been asked about before."""
    appearance = _appearance(page)
    return appearance.known.get(node.mem_id) or inherited(node, appearance.known, _PLAIN, appearance.within)


def hides_itself(page: Page, node: LexborNode) -> bool:
    """Whether the element's own markup hides it, so that it stays hidden when the section around it is opened."""
    return _appearance(page).hides(node, node.attributes)


def box_of(node: LexborNode) -> Box | None:
    """Known only where a browser rendered the page, and only for an element with text of its own."""
    try:
        return Box(*map(float, node.attrs.sget(GEOMETRY_ATTRIBUTE).split()[: len(Box._fields)]))
    except (TypeError, ValueError):
        return None


class _Appearance:
    def __init__(self, page: Page) -> None:
        self._body, self._sheets, self._headings = page.tree.body, page.elements("style"), page.elements("h1")
        self._rendered = page.snapshot.method == "browser"
        self.known: dict[int, Look] = {}
        self._plain: dict[tuple[str, str | None], bool] = {}

    def within(self, outer: Look, node: LexborNode) -> Look:
        if not node.is_element_node:
            return outer
        attributes = node.attributes
        if (tag := node.tag) in UNSEEN_TAGS or (drawn := attributes.get(GEOMETRY_ATTRIBUTE) or "") == "hidden":
            return Look(True, outer.struck)
        if tag not in _MARKING_TAGS and _MARKING_ATTRIBUTES.isdisjoint(attributes) and self._is_plain(attributes):
            return outer
        names = _selector_names(attributes)
        struck = (
            outer.struck
            or tag in _STRUCK_TAGS
            or drawn.endswith("struck")
            or "line-through" in (attributes.get("style") or "").lower()
            or ".line-through" in names
            or self._styles.strikes(node, names)
        )
        if self._rendered or drawn:
            return Look(outer.hidden and not drawn, struck)
        hides = not outer.hidden and (_marked_hidden(node, attributes) or self._styles.hides(node, names))
        return Look(outer.hidden or (hides and node.mem_id not in self._around_every_heading), struck)

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        return _marked_hidden(node, attributes) or self._styles.hides(node, _selector_names(attributes))

    def _is_plain(self, attributes: Attributes) -> bool:
        """Whether nothing could hide or strike an element for its classes or its id. Many elements share those."""
        key = classes, _ = attributes.get("class") or "", attributes.get("id")
        if key not in self._plain:
            is_marked = _has_hiding_class(classes) or "line-through" in classes
            self._plain[key] = not is_marked and not self._styles.mention(_selector_names(attributes))
        return self._plain[key]

    @cached_property
    def _styles(self) -> Styles:
        sheets = (
            sheet.text()
            for sheet in self._sheets
            if sheet.attrs.sget("media") != "print" and not (sheet.parent and sheet.parent.tag == "noscript")
        )
        return Styles("\n".join(sheets))

    @cached_property
    def _around_every_heading(self) -> set[int]:
        """A page that hides its whole content is only waiting for a script to reveal it."""
        if not (headings := self._headings):
            return {self._body.mem_id} if self._body else set()
        first, last = ({each.mem_id for each in lineage(heading)} for heading in (headings[0], headings[-1]))
        return first & last


def _selector_names(attributes: Attributes) -> list[str]:
    names = [f".{name}" for name in (attributes.get("class") or "").split()]
    return [*names, f"#{identifier}"] if (identifier := attributes.get("id")) else names


def _marked_hidden(node: LexborNode, attributes: Attributes) -> bool:
    if "hidden" in attributes:
        return not _STREAMED_ID.fullmatch(attributes.get("id") or "")
    if node.tag == "dialog":
        return "open" not in attributes
    if (style := attributes.get("style")) and _HIDDEN_STYLE.search(style):
        return True
    return _has_hiding_class(attributes.get("class") or "")


def _has_hiding_class(classes: str) -> bool:
    is_suspect = "hid" in classes or "none" in classes or "unvisible" in classes  # far quicker than the pattern
    return is_suspect and bool(_HIDING_CLASS.search(classes)) and not _SHOWN_ON_SOME_SCREENS.search(classes)


_appearance = computed_once(_Appearance)
