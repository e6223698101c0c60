"""A page's bytes without the parts that no value was read from. Finding them takes no parse."""

import hashlib
import re
from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.snapshot import Snapshot

# A whole tag that only carries a visit's token against forged forms, or its trace, as most frameworks write one.
_TOKEN_NAME = rb"[\w-]{0,40}?(?i:csrf|xsrf|token|nonce|form_?key|trace|baggage|request[-_]?id)"
_TOKEN_TAG = rb"(?P<token>input|meta)\s[^<>]{0,300}?\bname=[\"']" + _TOKEN_NAME + rb"[^<>]{0,600}>"
_RAW_TEXT_TAG = rb"[sS](?:(?P<script>[cC][rR][iI][pP][tT])|(?P<style>[tT][yY][lL][eE]))(?=[\s>])[^<>]*+>"
_OPENING = re.compile(rb"<(?=[!sSim])(?:!--|%b|%b)" % (_RAW_TEXT_TAG, _TOKEN_TAG))
_END_OF_SCRIPT = re.compile(rb"</[sS][cC][rR][iI][pP][tT]")
_END_OF_STYLE = re.compile(rb"</[sS][tT][yY][lL][eE]")
_EMPTIED = {b"input": b"<input type=hidden>", b"meta": b"<meta>"}

# From where to where, and what keeps its element's place in the tree.
_Cut = tuple[int, int, bytes]


class Substance:
    """Leaves out form tokens, comments that hold no tags, and scripts other than JSON-LD and those counted.

    Scripts are counted by their place among all scripts. None counts every one.
    """

    def __init__(self, snapshot: Snapshot, counted: Collection[int] | None) -> None:
        self._snapshot, self._counted = snapshot, counted
        self._scripts: list[tuple[int, int]] = []
        self._unshown = hashlib.sha256(repr((snapshot.status, snapshot.content_type, snapshot.language)).encode())
        self._cuts = list(self._scan()) if is_markup(snapshot) else []

    @property
    def unshown(self) -> str:
        """Digest of what is read and is no element: style sheets, JSON-LD, the counted scripts and the headers."""
        return self._unshown.hexdigest()

    @property
    def digest(self) -> str:
        hashed = self._unshown.copy()
        for kept, _ in self._pieces():
            hashed.update(kept)
        return hashed.hexdigest()

    def skeleton(self) -> Page:
        """The same elements, parsed in less time, in a tree that the caller may take apart."""
        body = b"".join([part for piece in self._pieces() for part in piece])
        return Page(self._snapshot.model_copy(update={"body": body}))

    def fits(self, page: Page) -> bool:
        """Whether the parser met the same scripts. If not, some text was taken for one, or one was passed over."""
        met = [self._snapshot.body.count(b"<", start, end) for start, end in self._scripts]
        return met == [script.text().count("<") for script in page.tree.tags("script")]

    def _pieces(self) -> Iterator[tuple[memoryview, bytes]]:
        view, position = memoryview(self._snapshot.body), 0
        for start, end, stand_in in self._cuts:
            yield view[position:start], stand_in
            position = end
        yield view[position:], b""

    def _scan(self) -> Iterator[_Cut]:
        body, view, position = self._snapshot.body, memoryview(self._snapshot.body), 0
        while opening := _OPENING.search(body, position):
            (start, position), sort = opening.span(), opening.lastgroup
            if sort == "script":
                if not (closing := _END_OF_SCRIPT.search(body, position)):
                    return
                is_counted = self._counted is None or len(self._scripts) in self._counted
                end = closing.start()
                self._scripts.append((start + 1, end))
                if is_counted or b"ld+json" in opening[0].lower():
                    self._note(view[position:end])
                if not is_counted:
                    yield start, end, b"<script>"
                position = end
            elif sort == "token":
                yield start, position, _EMPTIED[opening["token"]]
            elif sort == "style":
                end = body.find(b"<", position)
                if _END_OF_STYLE.match(body, end):
                    yield position, end, b""
                elif closing := _END_OF_STYLE.search(body, position):  # it may be markup, so it stays
                    end = closing.start()
                else:
                    return
                self._note(view[position:end])
                position = end
            elif (end := body.find(b"-->", start + len(b"<!"))) < 0:
                return
            else:
                if body.find(b"<", position, end) < 0:
                    yield start, end + len(b"-->"), b""
                position = end

    def _note(self, part: memoryview) -> None:
        self._unshown.update(b"%d:" % len(part))
        self._unshown.update(part)


def is_markup(snapshot: Snapshot) -> bool:
    is_json = snapshot.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
    return not is_json and not snapshot.is_plain_text


def is_token(node: LexborNode) -> bool:
    return node.tag in ("input", "meta") and bool(re.match(b"<" + _TOKEN_TAG, (node.html or "").encode()))
