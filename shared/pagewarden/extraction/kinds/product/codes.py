"""The shop's own code for an item, where no label names it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pagewarden.extraction.claims import Candidate, Claim, Ruling
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.nodes import text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import why_elsewhere, why_unseen
from pagewarden.extraction.fields import Context, Field, declaration_wins, the_only
from pagewarden.extraction.witnesses.layout import LABEL_STRENGTH
from pagewarden.values.likeness import split_url

_NAMED_STRENGTH = 0.6
_FORM_STRENGTH = 0.55
_ADDRESS_STRENGTH = 0.3
_MOST_NAMED = 20
_ID_IN_PATH = re.compile(r"(?<![^\W_])(?=[A-Za-z]*\d)[A-Za-z\d]{5,20}(?![^\W_])")
_NUMBER_IN_PATH = re.compile(r"\d{7,20}")


def named_code(context: Context, field: Field) -> Iterator[Claim]:
    """The text of an element that the markup calls the SKU."""
    page = context.page
    for node in islice(
        page.tree.css(":is([itemprop=sku], .sku, .product-sku, .product__sku, .product-code, #sku)"), _MOST_NAMED
    ):
        if (value := field.parse(words := text_of(node), page)) is not None:
            origin = Origin("dom", node=node)
            yield Claim("layout", value, origin, words, _NAMED_STRENGTH, objection=why_unseen(page, node))


def code_in_form(context: Context, field: Field) -> Iterator[Claim]:
    """An id that is in the page's address, and that one of its forms would send."""
    page = context.page
    ids = _address_ids(page)
    for node in page.inputs("hidden") if ids else ():
        written = node.attrs.sget("value")
        if written in ids and not why_elsewhere(page, node) and (value := field.parse(written, page)) is not None:
            snippet = f"{node.attrs.sget('name') or node.id}: {written}"
            yield Claim("layout", value, Origin("dom", (), node, "value"), snippet, _FORM_STRENGTH)


def code_in_address(context: Context, _field: Field) -> Iterator[Claim]:
    """Too weak to ship, but it tells which of the page's codes is the shop's own."""
    for code in _address_ids(context.page):
        yield Claim("address", code, Origin("url", ("path",)), context.page.snapshot.url, _ADDRESS_STRENGTH)


def _address_ids(page: Page) -> list[str]:
    path = split_url(page.snapshot.url).path
    return list(dict.fromkeys(_ID_IN_PATH.findall(path) + _NUMBER_IN_PATH.findall(path)))


def shown_code_wins(context: Context, rivals: Sequence[Candidate]) -> Ruling | None:
    """An item has many codes. The one to give is the one that a customer would quote to the shop."""
    labelled = (rival for rival in rivals if rival.strength("layout") >= LABEL_STRENGTH)
    backed = the_only((rival for rival in rivals if len(rival.witnesses) > 1), "only this code has a second witness")
    return the_only(labelled, "the page labels this as the item's code") or declaration_wins(context, rivals) or backed
