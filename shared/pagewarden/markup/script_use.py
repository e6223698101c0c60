"""Whether a script holds anything of what an extraction asked for."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pagewarden.contracts.page_digest import RecordFilter, ScriptUse
from pagewarden.markup.script_data import literals_in, streamed_chunk
from pagewarden.values.likeness import likeness, plain_key

_NAME_KEYS = ("name", "title", "productName", "product_name", "displayName", "productTitle", "item_name", "headline")
_ID_KEYS = ("id", "sku", "productId", "product_id", "itemId", "handle", "slug", "code")
_TELLING_KEYS = frozenset((*_NAME_KEYS, *_ID_KEYS))
_SAME_NAME = 0.9
# It opens with plain letters, which makes the search of a whole page quick.
CURRENCY_SETTING = re.compile(r"""urrency(?:_?[cC]ode|_?[iI]so\w{0,5})?\W{1,8}(?:active\W{1,6})?([A-Z]{3})["'\\]""")
_DEEPEST = 40

# The way to an object: what the caller calls its block, or a pair of such a way and one more key or index.
RecordPath = Any
Record = tuple[dict[str, Any], RecordPath]


def is_read(script: str, use: ScriptUse) -> bool:
    """Whether a script with this text holds anything of what was asked for."""
    if use.currency and CURRENCY_SETTING.search(script):
        return True
    if not use.everything and not use.records:
        return False
    if streamed_chunk(script) is not None:
        return True
    found = [(value, name) for name, value in literals_in(script)]
    if use.everything:
        return bool(found)
    records = records_in(found)
    return any(next(matching(records, wanted), None) for wanted in use.records)


def records_in(blocks: Iterable[tuple[Any, RecordPath]]) -> list[Record]:
    found: list[Record] = []
    for block in blocks:
        level = [block]
        for _ in range(_DEEPEST):
            if not level:
                break
            found += (entry for entry in level if type(entry[0]) is dict)
            level = [
                (inner, (path, step))
                for value, path in level
                for step, inner in (value.items() if type(value) is dict else enumerate(value))
                if type(inner) in (dict, list) and inner
            ]
    return found


def matching(records: list[Record], wanted: RecordFilter) -> Iterator[tuple[RecordPath, bool]]:
    """Those that fit, and whether each does so by its id."""
    ids, typical = set(wanted.ids), set(wanted.keys)
    for record, path in records:
        if _TELLING_KEYS.isdisjoint(record) or (typical and typical.isdisjoint(map(plain_key, record))):
            continue
        has_id = not ids.isdisjoint([str(value) for value in map(record.get, _ID_KEYS) if type(value) in (str, int)])
        name = next((written for written in map(record.get, _NAME_KEYS) if isinstance(written, str)), "")
        if has_id or (name and any(likeness(html.unescape(name), each) >= _SAME_NAME for each in wanted.names)):
            yield path, has_id
