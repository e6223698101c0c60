"""A browser that runs scripts takes all that is in `<noscript>` for text. Our parser reads it as markup."""

import re
from collections import Counter

_FALLBACK = rb"(?P<start><noscript(?=[\s/>])[^<>]*+>)(?P<inside>(?:[^<]++|<(?!/noscript[\s/>]))*+)"
_ANY_FALLBACK = re.compile(_FALLBACK, re.I | re.S)
# The same, but not within a comment, a script or an attribute.
_REAL_FALLBACK = re.compile(
    _FALLBACK + rb"|<!--.*?(?:-->|\Z)"
    rb"|<(?P<raw>script|style|textarea|title)(?=[\s/>])(?:[^<]++|<(?!/(?P=raw)))*+(?:</(?P=raw))?"
    rb"""|<[a-z](?:[^<>"']++|"[^"]*+"|'[^']*+'){0,200}+>""",
    re.I | re.S,
)
# Void elements, and the shapes of a drawing, which ends them.
_NEVER_OPEN = rb"img|link|meta|br|hr|input|source|path|circle|ellipse|line|polygon|polyline|rect|stop|use"
_TAG = re.compile(rb"<(/?)(?!(?:%b)\b)([a-z][a-z0-9]*+)" % _NEVER_OPEN)


def without_open_fallbacks(markup: bytes) -> bytes:
    """Empties each `<noscript>` that leaves an element open, which would swallow the rest of the page."""
    if not any(_leaves_open(found["inside"]) for found in _ANY_FALLBACK.finditer(markup)):
        return markup
    return _REAL_FALLBACK.sub(lambda found: found["start"] if _leaves_open(found["inside"]) else found[0], markup)


def _leaves_open(inside: bytes | None) -> bool:
    if not inside:
        return False
    tags = Counter(_TAG.findall(inside.lower()))
    is_open = any(count > tags[b"/", name] for (slash, name), count in tags.items() if not slash)
    return is_open or inside.count(b"<!--") > inside.count(b"-->")
