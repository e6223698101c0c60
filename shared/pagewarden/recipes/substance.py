"""A digest of a page's bytes without the parts that no value was read from. It takes no parse."""

import hashlib
import re
from typing import NamedTuple

from pagewarden.page import Page

_OPENING = re.compile(rb"<(?:!--|[sS][cC][rR][iI][pP][tT][\s>])")
_END_OF_SCRIPT = re.compile(rb"</[sS][cC][rR][iI][pP][tT]")


class Substance(NamedTuple):
    digest: str
    # How many scripts were met. Unless the parser met as many, something else was taken for one.
    scripts: int


def substance_of(page: Page, *, with_scripts: bool) -> Substance:
    """Leaves out comments that hold no tags and, unless asked, scripts other than JSON-LD."""
    snapshot = page.snapshot
    body, view = snapshot.body, memoryview(snapshot.body)
    hashed = hashlib.sha256(repr((snapshot.status, snapshot.content_type, snapshot.language)).encode())
    kept = position = scripts = 0
    is_markup = not body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
    while is_markup and (opening := _OPENING.search(body, position)):
        start = opening.start()
        if opening[0] == b"<!--":
            position = body.find(b"-->", start + len(b"<!"))
            is_left_out = body.find(b"<", opening.end(), position) < 0
        else:
            closing = _END_OF_SCRIPT.search(body, start)
            position, scripts = closing.start() if closing else -1, scripts + 1
            is_left_out = not with_scripts and b"ld+json" not in body[start : body.find(b">", start)].lower()
        if position < 0:
            break
        if is_left_out:
            hashed.update(view[kept:start])
            kept = position
    hashed.update(view[kept:])
    return Substance(hashed.hexdigest(), scripts)
