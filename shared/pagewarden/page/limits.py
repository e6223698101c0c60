"""Markup that no real page has, refused before it is parsed: HTML parsers go quadratic on it."""

import re

from pagewarden.errors import PageError

MAX_TAGS = 1_000_000
MAX_DEPTH = 1_000
MAX_ATTRIBUTES = 1_000

# Markup is first sampled a stretch at a time, which costs far less than following its tags.
_STRETCH = 4096
# Fewer tags than this cannot keep the parser for long, however they nest.
_HARMLESS_TAGS = 20_000

_TAG = re.compile(rb"<(?:(!--)|(/?)([a-z][^\s/<>]*))")
_CROWDED_TAG = re.compile(rb"""<(?=[a-zA-Z])(?:(?:[^\s"'<>]|"[^"]*+"|'[^']*+')++\s++){%d}""" % MAX_ATTRIBUTES)
_RAW_TEXT = frozenset((b"script", b"style", b"textarea", b"title"))
# Elements that are void, or that the next of their kind closes.
_NEVER_NESTED = frozenset(
    b"a area base body br button col colgroup dd dt embed form head hr html img input li link meta option p param "
    b"source tbody td tfoot th thead tr track wbr".split()
)


def too_deep() -> PageError:
    return PageError("too_large", f"the page nests elements more than {MAX_DEPTH:,} deep")


def refuse_absurd_markup(markup: bytes) -> None:
    tags = unclosed = most_unclosed = 0
    last_opening = checked = -1
    crowded: set[int] = set()
    for start in range(0, len(markup), _STRETCH):
        end = start + _STRETCH
        if openings := markup.count(b"<", start, end):
            tags += openings
            unclosed += openings - 2 * markup.count(b"</", start, end)
            most_unclosed = max(most_unclosed, unclosed)
            last_opening = markup.rfind(b"<", start, end)
        elif last_opening != checked:
            checked = last_opening
            if _CROWDED_TAG.match(markup, checked):
                crowded.add(checked)
    if tags > MAX_TAGS:
        raise PageError("too_large", f"the page has more than {MAX_TAGS:,} tags")
    if crowded or most_unclosed > MAX_DEPTH or tags > _HARMLESS_TAGS:
        _follow_tags(markup.lower(), crowded)


def _follow_tags(markup: bytes, crowded: set[int]) -> None:
    """What looked absurd in the samples may be only text in a script or a comment."""
    open_tags: list[bytes] = []
    position = 0
    while position >= 0 and (tag := _TAG.search(markup, position)):
        if tag.start() in crowded:
            raise PageError("too_large", f"an element has more than {MAX_ATTRIBUTES:,} attributes")
        position = tag.end()
        comment, closing, name = tag.groups()
        if comment or (name in _RAW_TEXT and not closing):
            position = markup.find(b"-->" if comment else b"</" + name, position)
        elif name in _NEVER_NESTED:
            continue
        elif not closing:
            open_tags.append(name)
            if len(open_tags) > MAX_DEPTH:
                raise too_deep()
        elif open_tags and (open_tags[-1] == name or name in open_tags):
            while open_tags.pop() != name:
                pass
