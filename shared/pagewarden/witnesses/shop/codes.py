"""The shop's own code for an item, where no label names it."""

import re
from collections.abc import Iterator
from itertools import islice

from pagewarden.kinds.definition import Field
from pagewarden.page.data import Origin
from pagewarden.page.likeness import split_url
from pagewarden.page.nodes import text_of
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.regions import why_elsewhere, why_unseen

_NAMED_STRENGTH = 0.6
_FORM_STRENGTH = 0.5
_MOST_NAMED = 20
_ID_IN_PATH = re.compile(r"(?<![^\W_])(?=[A-Za-z]*\d)[A-Za-z\d]{5,20}(?![^\W_])")


def named_code(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    """The text of an element that the markup calls the SKU."""
    page = inquiry.page
    for node in islice(page.tree.css(":is(.sku, .product-sku, .product__sku, .product-code, #sku)"), _MOST_NAMED):
        if (value := field.parse(words := text_of(node), page)) is not None:
            origin = Origin("dom", node=node)
            yield Claim("layout", value, origin, words, _NAMED_STRENGTH, dismissed=why_unseen(page, node))


def code_in_form(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    """An id that is in the page's address, and that one of its forms would send."""
    page = inquiry.page
    ids = set(_ID_IN_PATH.findall(split_url(page.snapshot.url).path))
    for node in page.tree.css("input[type=hidden i][value]") if ids else ():
        written = node.attrs.sget("value")
        if written in ids and not why_elsewhere(page, node) and (value := field.parse(written, page)) is not None:
            snippet = f"{node.attrs.sget('name') or node.id}: {written}"
            yield Claim("layout", value, Origin("dom", (), node, "value"), snippet, _FORM_STRENGTH)
