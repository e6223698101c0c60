"""Refuses a page, but only on positive evidence that it is not the one that was asked for."""

import re
from urllib.parse import parse_qsl

from pagewarden.contracts.request import SecretRef
from pagewarden.errors import PageError
from pagewarden.extraction.continuity import Break, break_in
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.heading import heading_text, titles
from pagewarden.extraction.documents.nodes import text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.fields import Context
from pagewarden.extraction.result import Expectation
from pagewarden.extraction.sketch import opening_words
from pagewarden.extraction.witnesses.declared import main_things
from pagewarden.records.known_page import Sketch
from pagewarden.values.likeness import path_steps, same_path, split_url, tokens
from pagewarden.values.vocabulary import fold, matcher

_GONE_STATUSES = (404, 410)
_TITLE_BREAK = re.compile(r"\s[-–—|·•/]\s|\s?[|:]+\s|[.!]\s")
_LETTER = re.compile(r"[^\W\d_]")
_ID = re.compile(r"\d{4}|\d.*[a-z].*\d|^\d{3}$")
_HOME_STEP = re.compile(r"[a-z]{2}(?:[-_][a-z]{2})?|(?:index|home|default)(?:\.\w+)?")
_ITEM_PARAMETER = re.compile(r"(?:(?:products?|item|p)_?)?id|id_product|p", re.I)
_EXTENSIONS = frozenset(("html", "htm", "php", "aspx", "jsp"))
_SENTENCE_ENDS = ("!", "?", "…", "\uff01", "。")
_SHORTEST_WORD = 3
_LONGEST_WALL = 6000
_HEADINGS_READ = 3
# The share of the words of the address that a page must have lost to be another item, with and without a new id.
_LOST_WITH_NEW_ID = 0.25
_LOST = 0.5


def refuse_other_pages(context: Context, expected: Expectation) -> None:
    """Before the page is read: by its status, its headline and its address."""
    page = context.page
    if page.snapshot.status in _GONE_STATUSES:
        raise PageError("gone", f"the site answered {page.snapshot.status}")
    _refuse_notices(context)
    is_accepted = expected.accepts or (expected.accepted_url and same_path(expected.accepted_url, page.snapshot.url))
    if not is_accepted and (why := why_misdirected(context)):
        raise PageError("wrong_page", why)


def why_misdirected(context: Context) -> str | None:
    """Why the address has plainly led to another page, if it has."""
    asked, landed = context.request.url, context.page.snapshot.url
    if _is_home(landed) and not _is_home(asked) and _host(asked) == _host(landed):
        return f"the address now leads to the home page, {landed}"
    other = _other_item(context) if context.kind.single_item else None
    return f"the address now shows another page, {other}" if other else None


def refuse_unexpected(context: Context, sketch: Sketch, expected: Expectation) -> None:
    """Once the page is read: by what it had before, or at first sight by what it is."""
    _refuse_lost_frames(context, sketch, expected)
    found = break_in(sketch, expected)
    if not (found or expected.sketch or expected.accepts):
        found = _break_in_context(context, sketch)
    if found is Break.OTHER_ITEM and expected.sketch:
        raise PageError("wrong_page", f"{found.value}: {_named(sketch)} in place of {_named(expected.sketch)}")
    if found:
        shown = opening_words(context.page)
        raise PageError("unavailable", f"{found.value}; it shows {repr(shown) if shown else 'nothing'}")


def _refuse_lost_frames(context: Context, sketch: Sketch, expected: Expectation) -> None:
    """A frame that fails is no edit. One that never could be read is no part of the page, or no watch could start."""
    lost, before = context.page.snapshot.lost_frames, expected.sketch
    # A product or a job that gave all its values does not need a widget beside them.
    has_text = any(field.name == "text" for field in context.kind.fields)
    if not lost or expected.accepts or (sketch.item and not sketch.missed and not has_text):
        return
    first = max(lost, key=lambda each: each.may_return)
    if (sketch.iframes < before.iframes and len(lost) > before.lost_iframes) if before else first.may_return:
        raise PageError("unavailable", f"a frame of the page could not be read: {first.cause}")


def _break_in_context(context: Context, sketch: Sketch) -> Break | None:
    """At first sight, what the request says against a page."""
    steps, item = context.request.steps, sketch.item
    has_signed_in = any(isinstance(step.value, SecretRef) for step in steps)
    if has_signed_in and sketch.asks_for_password and len(prose(context.page).text) <= _LONGEST_WALL:
        return Break.SIGN_IN
    if item is None or item.is_declared or item.codes or item.is_in_title or not sketch.title:
        return None
    # Neither the title nor the address bears this name out, and it reads as a sentence.
    slug = _slug_words(path_steps(context.request.url))
    is_apology = item.name.endswith(_SENTENCE_ENDS) or matcher("page_signs", "missing").search(fold(item.name))
    return Break.NO_ITEM if is_apology and slug and slug.isdisjoint(tokens(item.name)) else None


def _named(sketch: Sketch) -> str:
    assert sketch.item
    codes = ", ".join(f"{field} {code}" for field, code in sketch.item.codes.items())
    return f"{sketch.item.name!r} ({codes})" if codes else repr(sketch.item.name)


def _refuse_notices(context: Context) -> None:
    page, heading = context.page, heading_text(context.page)
    if _says_missing(heading):
        raise PageError("gone", f"the page says {heading[:100]!r}")
    if main_things(context):
        return
    headlines = _headlines(page)
    if notice := next(filter(_says_missing, headlines), None):
        raise PageError("gone", f"the page says {notice[:100]!r}")
    if _is_wall(context, "login", headlines) and _asks_for_password(page):
        raise PageError("login_wall", "the site asks to sign in before it shows this page")
    if _is_wall(context, "consent", headlines) and _is_only_consent(page):
        raise PageError("consent_wall", "the site asks for consent before it shows this page")


def _headlines(page: Page) -> list[str]:
    """The title and the main heading; on a page without an h1 of its own, also the first lesser headings."""
    has_own = heading_text(page) and any(tokens(heading_text(page)) & tokens(title) for title in titles(page))
    nodes = [] if has_own else page.tree.css(":is(h1, h2)")[:_HEADINGS_READ]
    return [page.title, heading_text(page), *(text_of(node) for node in nodes if not look_of(page, node).hidden)]


def _says_missing(headline: str) -> bool:
    """A "404 Not Found" mug is a product: the phrase must be all that some part of the headline says."""
    missing, filler = matcher("page_signs", "missing"), matcher("page_signs", "filler")
    parts = _TITLE_BREAK.split(fold(headline))
    bare = [
        part for part in parts if missing.search(part) and not _LETTER.search(filler.sub("", missing.sub("", part)))
    ]
    # A bare number is also a model or a house number, unless it opens the headline and stands nearly alone.
    return any(_LETTER.search(part) or (part == parts[0] and len(parts) <= 2 and part == "404") for part in bare)


def _is_wall(context: Context, sort: str, headlines: list[str]) -> bool:
    words = matcher("page_signs", sort)
    asked, landed = (
        " ".join([_host(url), *path_steps(url)]) for url in (context.request.url, context.page.snapshot.url)
    )
    if words.search(asked.replace("-", " ")) or words.search(asked):
        return False
    return any(words.search(fold(text)) for text in (landed, *headlines))


def _asks_for_password(page: Page) -> bool:
    fields = page.tree.css(":is(input[type=password i], input[autocomplete=username], form input[type=email i])")
    return any(not look_of(page, node).hidden for node in fields) and len(prose(page).text) <= _LONGEST_WALL


def _is_only_consent(page: Page) -> bool:
    """A banner over the page is no wall: the page behind it has a heading of its own."""
    words = matcher("page_signs", "consent")
    behind = (text_of(node) for node in page.elements("h1") if not look_of(page, node).hidden)
    is_named_so = words.search(fold(page.title)) or words.search(page.snapshot.url.lower())
    has_page_behind = not is_named_so and any(text and not words.search(fold(text)) for text in behind)
    return not has_page_behind and len(prose(page).text) <= _LONGEST_WALL


def _host(url: str) -> str:
    return (split_url(url).hostname or "").removeprefix("www.")


def _is_home(url: str) -> bool:
    has_id = any(_ID.search(token) for token in tokens(split_url(url).query))
    return all(map(_HOME_STEP.fullmatch, path_steps(url))) and not (has_id and not _is_tracked(url))


def _is_tracked(url: str) -> bool:
    return split_url(url).query.startswith("utm_")


def _other_item(context: Context) -> str | None:
    """The address of what the page shows, if that is plainly not what was asked for."""
    page, asked = context.page, context.request.url
    if _has_new_id_in_query(asked, page.snapshot.url):
        return page.snapshot.url
    redirected = not same_path(asked, page.snapshot.url)
    shown = page.snapshot.url if redirected else _canonical(page)
    if not shown or same_path(asked, shown) or _host(shown) not in (_host(asked), ""):
        return None
    old_ids, new_ids = _ids(asked), _ids(shown)
    own_codes = " ".join(thing.text(key) for thing in main_things(context) for key in ("sku", "productID", "mpn"))
    if old_ids & (new_ids | tokens(own_codes)):
        return None
    steps, new_steps = path_steps(asked), path_steps(shown)
    words = _slug_words(steps)
    known = tokens(" ".join(new_steps)).union(*map(tokens, (heading_text(page), *titles(page))))
    lost = len(words - known) / len(words) if words else 0
    if not redirected:
        is_other = lost > _LOST and len(words) > 1 and bool((old_ids and new_ids) or steps[:-1] == new_steps[:-1] != [])
    elif new_steps == steps[: len(new_steps)] and not main_things(context):
        is_other = True
    elif old_ids and new_ids:
        is_other = lost >= _LOST_WITH_NEW_ID or (not words and len(steps) == len(new_steps))
    else:
        is_other = lost >= _LOST and (len(words) > 1 or steps[:-1] == new_steps[:-1])
    return shown if is_other else None


def _has_new_id_in_query(asked: str, landed: str) -> bool:
    """Only where the path names nothing: elsewhere such a parameter picks a variant, or tracks the visit."""
    old, new = (dict(parse_qsl(split_url(url).query)) for url in (asked, landed))
    changed = any(_ITEM_PARAMETER.fullmatch(name) and new.get(name, value) != value for name, value in old.items())
    return changed and same_path(asked, landed) and len(_slug_words(path_steps(asked))) <= 2 and not _ids(asked)


def _canonical(page: Page) -> str:
    # Not only in the head: the parser ends that at the first tracking pixel.
    links = (link.attrs for link in page.elements("link"))
    return next((link.sget("href") for link in links if link.sget("rel").lower() == "canonical"), "")


def _ids(url: str) -> frozenset[str]:
    return frozenset(token for token in tokens(" ".join(path_steps(url))) if _ID.search(token))


def _slug_words(steps: list[str]) -> frozenset[str]:
    """The words that name the item: those of the last step that has any, or of the one before a bare id."""
    for step in reversed(steps[-2:]):
        words = {word for word in tokens(step) if word.isalpha() and len(word) >= _SHORTEST_WORD} - _EXTENSIONS
        if words and (step == steps[-1] or len(words) > 1):
            return frozenset(words)
    return frozenset()
