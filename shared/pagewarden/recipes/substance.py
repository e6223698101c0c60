"""A digest of a page's bytes without the parts that no value was read from. It takes no parse."""

import hashlib
import re
from collections.abc import Collection
from typing import NamedTuple

from pagewarden.page import Page

# A whole tag that only carries a visit's token against forged forms, as most server frameworks write one.
_TOKEN_NAME = rb"[\w-]{0,40}?(?i:csrf|xsrf|token|nonce|form_?key)"
_TOKEN_TAG = rb"(?P<token>(?:input|meta)\s[^<>]{0,300}?\bname=[\"']" + _TOKEN_NAME + rb"[^<>]{0,600}>)"
_OPENING = re.compile(rb"<(?:!--|[sS][cC][rR][iI][pP][tT][\s>]|" + _TOKEN_TAG + rb")")
_END_OF_SCRIPT = re.compile(rb"</[sS][cC][rR][iI][pP][tT]")


class Substance(NamedTuple):
    digest: str
    # For each script that was met, how many `<` it holds.
    scripts: list[int]

    def fits(self, page: Page) -> bool:
        """Whether the parser met the same scripts. If not, some text was taken for one, and markup was left out."""
        return self.scripts == [script.text().count("<") for script in page.tree.tags("script")]


def substance_of(page: Page, counted: Collection[int] | None) -> Substance:
    """Leaves out form tokens, comments that hold no tags and scripts other than JSON-LD and those counted.

    Scripts are counted by their place among all scripts. None counts every one.
    """
    snapshot = page.snapshot
    body, view = snapshot.body, memoryview(snapshot.body)
    hashed = hashlib.sha256(repr((snapshot.status, snapshot.content_type, snapshot.language)).encode())
    kept = position = 0
    scripts: list[int] = []
    is_markup = not body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
    while is_markup and (opening := _OPENING.search(body, position)):
        start = opening.start()
        if opening["token"]:
            position, is_left_out = opening.end(), True
        elif opening[0] == b"<!--":
            end = body.find(b"-->", start + len(b"<!"))
            position = end + len(b"-->") if end >= 0 else -1
            is_left_out = body.find(b"<", opening.end(), position) < 0
        else:
            closing = _END_OF_SCRIPT.search(body, start)
            position = closing.start() if closing else -1
            scripts.append(body.count(b"<", opening.end(), position))
            is_counted = counted is None or len(scripts) - 1 in counted
            is_left_out = not is_counted and b"ld+json" not in body[start : body.find(b">", start)].lower()
        if position < 0:
            break
        if is_left_out:
            hashed.update(view[kept:start])
            kept = position
    hashed.update(view[kept:])
    return Substance(hashed.hexdigest(), scripts)
