"""The state witness: the main item's record in the JSON that the page hydrates from, or that it consists of."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from pagewarden.kinds.definition import Field, Finder
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.data import Datum
from pagewarden.page.heading import heading_text, titles
from pagewarden.page.likeness import likeness
from pagewarden.page.state import all_records, datum_at
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.declared import claims_from, main_things
from pagewarden.witnesses.inquiry import Inquiry

STATE_STRENGTH = 0.6

_NAME_KEYS = ("name", "title", "productName", "product_name", "displayName", "productTitle", "item_name", "headline")
_ID_KEYS = ("id", "sku", "productId", "product_id", "itemId", "handle", "slug", "code")
_TELLING_KEYS = frozenset((*_NAME_KEYS, *_ID_KEYS))
_SAME_NAME = 0.9
_SHORTEST_ID = 5
_MOST_RECORDS = 12


@lru_cache(maxsize=8192)
def plain_key(key: str) -> str:
    """`salePrice`, `sale_price` and `Sale price` are all `saleprice`."""
    return re.sub(r"[\W_]+", "", key).lower()


@computed_once
def item_records(inquiry: Inquiry) -> list[Datum]:
    """The records that bear the page's name or an id in its address, and have a key typical of the kind."""
    page, typical = inquiry.page, inquiry.kind.state_keys
    if page.json is not None:
        return _answer_record(page, typical)
    declared = (thing.text("name", "title") for thing in main_things(inquiry)[:1])
    names = [name for name in (heading_text(page), *titles(page), *declared) if name]
    ids = {word for word in re.split(r"[/?&=#.]", page.snapshot.url.split("/", 3)[-1]) if len(word) >= _SHORTEST_ID}
    by_id: list[Datum] = []
    by_name: list[Datum] = []
    for record, trail in all_records(page):
        if _TELLING_KEYS.isdisjoint(record):
            continue
        has_id = not ids.isdisjoint([str(value) for value in map(record.get, _ID_KEYS) if type(value) in (str, int)])
        if (not typical or not typical.isdisjoint(map(plain_key, record))) and (has_id or _is_named(record, names)):
            (by_id if has_id else by_name).append(datum_at(trail))
    return (by_id or by_name)[:_MOST_RECORDS]


def _is_named(record: dict[str, Any], names: list[str]) -> bool:
    for key in _NAME_KEYS:
        if isinstance(written := record.get(key), str):
            return any(likeness(html.unescape(written), name) >= _SAME_NAME for name in names)
    return False


def _answer_record(page: Page, typical: frozenset[str]) -> list[Datum]:
    """In a JSON answer the item is the outermost record of its sort, if no other lies as far out."""
    found = [
        trail for record, trail in all_records(page) if not typical or not typical.isdisjoint(map(plain_key, record))
    ]
    outermost = [datum_at(trail) for trail in found[:2]]
    is_a_list = len(outermost) == 2 and len(outermost[0].origin.path) == len(outermost[1].origin.path)
    return [] if is_a_list else outermost[:1]


def at_keys(record: Datum, path: str) -> list[Datum]:
    """What lies at a dotted path of plain keys. A list is left whole at the end, and entered on the way."""
    found = [record]
    for key in path.split("."):
        holders = (each for datum in found for each in datum.members() if isinstance(each.value, dict))
        found = [holder.child(name) for holder in holders for name in holder.value if plain_key(name) == key]
    return found


def state(
    *paths: str, strength: float = STATE_STRENGTH, records: Callable[[Inquiry], list[Datum]] = item_records
) -> Finder:
    """For each record of the item, the value at the first of these dotted paths that has one."""
    plain_paths = [".".join(map(plain_key, path.split("."))) for path in paths]

    def find(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
        for record in records(inquiry):
            data = (member for path in plain_paths for datum in at_keys(record, path) for member in datum.members())
            sureness = strength if inquiry.page.json is None else 1
            if claim := next(claims_from(inquiry, field, data, "state", sureness), None):
                yield claim

    return find
