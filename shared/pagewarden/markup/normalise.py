"""A page's markup without what differs from visit to visit and is never read. It takes no parse."""

import re
from collections.abc import Collection, Iterator, Sequence

from pagewarden.contracts.page_digest import PageDigest, ScriptUse
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.digests import digest
from pagewarden.markup.script_data import STATE_ATTRIBUTES
from pagewarden.markup.script_use import is_read

_IN_A_TAG = rb"""(?:[^<>"']++|"[^"]*+"|'[^']*+'){0,200}+>"""
# As most frameworks name the field that carries a visit's token against forged forms, or its trace.
TOKEN_NAME = r"[\w-]{0,40}?(?:csrf|xsrf|token|nonce|form_?key|trace|baggage|request[-_]?id)"
RESOURCE_RELATIONS = ("stylesheet", "preload", "modulepreload", "prefetch", "dns-prefetch", "preconnect")
_RESOURCE = rb"""\srel=["']?(?:%b)(?:["'/>]|\s\w+=)""" % "|".join(RESOURCE_RELATIONS).encode()
_OPENING = re.compile(
    rb"<(?=[!sSimltT])(?:(?P<comment>!--)"
    rb"|(?i:(?P<raw>script|style|title|textarea))(?=[\s/>])%b"
    rb"|(?P<resource>link)(?=[^<>]{0,1000}?%b)(?=\s)%b"
    rb"|(?P<token>input|meta)\s(?=[^<>]{0,300}?\bname=[\"'](?i:%b))%b)"
    % (_IN_A_TAG, _RESOURCE, _IN_A_TAG, TOKEN_NAME.encode(), _IN_A_TAG)
)
_CLOSING = {
    name: re.compile(rb"</%b(?:[\s/][^<>]*+)?>" % name, re.I) for name in b"script style title textarea".split()
}
# Anything else makes a parser begin the body.
_OF_THE_HEAD = re.compile(
    rb"(?:\s++|<(?:!doctype|html|head|meta|link|base|/?noscript)(?=[\s/>])%b)*+" % _IN_A_TAG, re.I
)
_BEGINS_THE_BODY = re.compile(rb"<(?:input|textarea)", re.I)
_BETWEEN_TAGS = re.compile(rb">\s++<")
_TOKEN_VALUE = re.compile(rb"""(\s(?:value|content)=["'])[\w+/=.,:%-]*""")
_NONCE = re.compile(rb"""\snonce=(["'])[\w+/=-]*+\1""")
# A declaration, state in an attribute, or the shop's currency in the address of a payment script.
_READ_IN_A_TAG = re.compile(rb"ld\+json|itemprop|itemscope|property|urrency|" + "|".join(STATE_ATTRIBUTES).encode())
_DATA_TYPE = re.compile(rb"""\stype=["']?[^\s"'>]*json""", re.I)
_NAMES = re.compile(rb"""\s(?:id|class)=(?:"[^"]*+"|'[^']*+'|[^\s>]*+)""", re.I)
# What could end a comment elsewhere than we do, or be read if the comment turns out to lie in an attribute.
_NOT_ONLY_A_COMMENT = re.compile(rb"""[<>"'\\]""")
_TEXT_WITH_DIGITS = re.compile(rb">([^<>0-9]*+[0-9][^<>]*+)<")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_SCRIPT = 1000


def is_unchanged(snapshot: Snapshot, known: PageDigest) -> bool:
    """Whether the page differs in nothing that was read when `known` was made of it."""
    if snapshot.lost_frames:  # whether that spoils a reading depends on each watch's past
        return False
    snapshot = snapshot.with_frames()
    if known.is_verbatim:
        return digest_of(snapshot, snapshot.body) == known.digest
    html = NormalisedHtml(snapshot.text(), known.script_use, set(known.unread_scripts))
    return digest_of(snapshot, html.markup, known.free_figures) == known.digest


def digest_of(snapshot: Snapshot, content: bytes, free_figures: Sequence[tuple[int, int]] = ()) -> str:
    """Of an answer with this content, in which the digits of these stretches count as zeros."""
    zeroed = bytearray(content)
    for start, end in free_figures:
        zeroed[start:end] = zeroed[start:end].translate(_ZEROS)
    return digest(repr((snapshot.url, snapshot.status, snapshot.content_type, snapshot.language)), zeroed)


class NormalisedHtml:
    """In `markup`, plain comments, form tokens, unread scripts and links to style sheets and the like are empty.

    In the body each keeps its place, since rules look at an element's neighbours. In the head, those scripts and links
    are left out, so more or fewer may come. It ends with a mark if any script runs, as that may enable a button.
    """

    def __init__(self, source: str, use: ScriptUse, known_unread: Collection[str] = ()) -> None:
        # For each script, how many tags its text seems to have.
        self.script_tags: list[int] = []
        self.unread_scripts: list[str] = []
        self.resource_links = 0
        self._runs_a_script = False
        self._use, self._known_unread = use, known_unread
        self.markup = b"".join(self._pieces(source.encode(errors="replace")))
        self.markup += b"<script>" * self._runs_a_script

    def texts_with_digits(self) -> Iterator[re.Match[bytes]]:
        """The stretches between two tags that hold a digit, each as its match's first group."""
        return _TEXT_WITH_DIGITS.finditer(self.markup)

    def _pieces(self, markup: bytes) -> Iterator[bytes | memoryview]:
        view, position, is_in_head = memoryview(markup), 0, True
        while True:
            opening = _OPENING.search(markup, position)
            start = opening.start() if opening else len(markup)
            if is_in_head and (head := _OF_THE_HEAD.match(markup, position, start)):
                yield _BETWEEN_TAGS.sub(b"><", head[0].strip())
                position = head.end()
                is_in_head = position == start and not _BEGINS_THE_BODY.match(markup, start)
            if not (opening and (element := self._element(opening, is_in_head))):
                yield view[position:]
                return
            yield view[position:start]
            kept, position = element
            yield kept

    def _element(self, opening: re.Match[bytes], is_in_head: bool) -> tuple[bytes, int] | None:
        """What is kept of an element or a comment, and where it ends. None if it never does."""
        markup, tag, (start, inside) = opening.string, opening[0], opening.span()
        if opening["token"]:
            return _TOKEN_VALUE.sub(rb"\1", tag), inside
        if opening["resource"]:
            self.resource_links += 1
            return tag if _is_tag_read(tag) else b"" if is_in_head else _emptied(b"link", tag), inside
        if opening["comment"]:
            if (end := markup.find(b"-->", start + len(b"<!"))) < 0:
                return None
            is_plain = end >= inside and not _NOT_ONLY_A_COMMENT.search(markup, inside, end)
            end += len(b"-->")
            return b"<!---->" if is_plain else markup[start:end], end
        if not (closing := _CLOSING[name := opening["raw"].lower()].search(markup, inside)):
            return None
        text = markup[inside : closing.start()]
        if name != b"script" or self._is_script_read(tag, text):
            return _NONCE.sub(b"", tag) + text + closing[0], closing.end()
        return b"" if is_in_head else _emptied(name, tag) + closing[0], closing.end()

    def _is_script_read(self, tag: bytes, text: bytes) -> bool:
        self.script_tags.append(text.count(b"<"))
        self._runs_a_script = self._runs_a_script or not _DATA_TYPE.search(tag)
        # A parser may end a script with both of these later than we do.
        if _is_tag_read(tag) or (self.script_tags[-1] > 1 and b"<!--" in text and b"<script" in text.lower()):
            return True
        if not self._use.is_asked:
            return False
        name = digest(text) if len(text) >= _LONG_SCRIPT else ""
        if name not in self._known_unread and is_read(text.decode(), self._use):
            return True
        self.unread_scripts += filter(None, [name])
        return False


def _is_tag_read(tag: bytes) -> bool:
    return _READ_IN_A_TAG.search(tag.lower()) is not None


def _emptied(name: bytes, tag: bytes) -> bytes:
    return b"<%b%b>" % (name, b"".join(_NAMES.findall(tag)))
