"""The heading that names what a page is about."""

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage, text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.values.likeness import coverage, likeness, path_steps, tokens

_MOST_HEADINGS = 60
_LONGEST_HEADING = 400
# An h1 that shares this much with the page's titles is taken without looking further.
_LIKE_ENOUGH = 0.3
# Anything but an h1 has to be nearly the title to count.
_NEARLY_THE_TITLE = 0.6
_FURNITURE = frozenset(("nav", "footer"))
_NOT_HEADINGS = frozenset(("a", "li", "option", "button", "nav", "footer"))
_SITE_TYPES = frozenset(("organization", "website", "breadcrumblist", "brand", "person", "store", "corporation"))


@computed_once
def titles(page: Page) -> list[str]:
    """What the page calls itself outside its body."""
    return [title for title in (page.title, page.meta("og:title"), page.meta("twitter:title")) if title]


@computed_once
def main_headings(page: Page) -> list[LexborNode]:
    """The main heading, then its copies: many pages have one for each size of screen."""
    headings = [node for node in page.elements("h1") if not _is_logo(node)]
    if len(headings) == 1 and _is_plainly_the_title(page, text_of(headings[0])):
        return headings
    ranked = _ranked(page, headings)
    if not ranked or ranked[0][0] < _LIKE_ENOUGH:
        lesser = _ranked(page, page.tree.css(":is(h2, h3, [itemprop=name], [role=heading])"))
        if lesser and lesser[0][0] >= _NEARLY_THE_TITLE:
            ranked = lesser
        elif not ranked or _is_site_name(page, ranked[0][1]):
            ranked = [entry for entry in _ranked(page, _title_like(page)) if entry[0] >= _NEARLY_THE_TITLE] or ranked
    return [node for _, text, node in ranked if tokens(text) == tokens(ranked[0][1])]


@computed_once
def heading_text(page: Page) -> str:
    return next(map(text_of, main_headings(page)), "")


@computed_once
def around_heading(page: Page) -> frozenset[int]:
    """The `mem_id` of the main headings and of every element that holds one."""
    return frozenset(node.mem_id for heading in main_headings(page) for node in lineage(heading))


def _is_logo(heading: LexborNode) -> bool:
    link = heading.css_first("a[href='/']")
    return link is not None and text_of(link) == text_of(heading)


def _is_plainly_the_title(page: Page, text: str) -> bool:
    is_like = any(_fit(text, title) >= _NEARLY_THE_TITLE for title in titles(page))
    return is_like and len(text) <= _LONGEST_HEADING and not _is_site_name(page, text)


def _ranked(page: Page, nodes: list[LexborNode]) -> list[tuple[float, str, LexborNode]]:
    ranked = []
    for node in nodes[:_MOST_HEADINGS]:
        text = text_of(node)
        if text and len(text) <= _LONGEST_HEADING:
            fit = max((_fit(text, name) for name in _names(page)), default=0)
            is_aside = look_of(page, node).hidden or any(each.tag in _FURNITURE for each in lineage(node))
            ranked.append((0 if _is_site_name(page, text) else fit / 2 if is_aside else fit, is_aside, text, node))
    ranked.sort(key=lambda entry: (-entry[0], entry[1]))
    return [(fit, text, node) for fit, is_aside, text, node in ranked if fit or not is_aside]


def _fit(text: str, name: str) -> float:
    """Titles add the shop's name and slogans to a heading, so lying within one counts as much as being like it."""
    return (likeness(text, name) + coverage(text, name) * min(1, len(tokens(text)) / 2)) / 2


@computed_once
def _names(page: Page) -> list[str]:
    outermost = [thing for thing in things(page) if thing.origin.source == "json-ld" and len(thing.origin.path) <= 3]
    declared = [thing.text("name", "headline", "title") for thing in outermost if not thing.types & _SITE_TYPES]
    return [*titles(page), *filter(None, declared[:5]), *path_steps(page.snapshot.url)[-1:]]


def _is_site_name(page: Page, text: str) -> bool:
    letters = "".join(filter(str.isalnum, text.lower()))
    host = page.snapshot.url.split("/")[2].lower().replace("-", "") if "//" in page.snapshot.url else ""
    return letters in host.split(".") or tokens(text) == tokens(page.meta("og:site_name"))


def _title_like(page: Page) -> list[LexborNode]:
    text, title = prose(page), " ".join(titles(page)).lower()
    owners = (text.owners[number] for number, run in text.short_runs(_LONGEST_HEADING) if run.lower() in title)
    return [node for node in owners if not any(each.tag in _NOT_HEADINGS for each in lineage(node))]
