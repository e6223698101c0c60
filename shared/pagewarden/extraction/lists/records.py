"""Lists in a feed, in a page's declaration, in its script state, and in a JSON answer."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pagewarden.extraction.documents.cards import is_strip_heading
from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.formats.feed import entries_of
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.state import all_records, blobs, datum_at
from pagewarden.extraction.list_claims import ListClaim, ListItem, Subject, list_claim
from pagewarden.extraction.lists.links import target_of
from pagewarden.extraction.witnesses.state import state_strength
from pagewarden.values.likeness import plain_key, split_url
from pagewarden.values.money import declared_amount
from pagewarden.values.text import declared_text
from pagewarden.values.vocabulary import fold, load, matcher

_LIST_TYPES = frozenset(("itemlist", "offercatalog"))
_NOT_ITEMS = frozenset(("sitenavigationelement", "collectionpage", "imageobject", "question", "review"))
_DECLARED_STRENGTH = 0.8
_MOST = 0.8
_SAMPLE = 3


@computed_once
def feed_list(page: Page) -> ListClaim | None:
    """The entries of a feed or a sitemap. A link that different entries share names none of them, and is left out."""
    if (entries := entries_of(page)) is None:
        return None
    origin = Origin("state", ("entries",))
    items = [ListItem(each.url, each.title, None, origin, date=each.date) for each in entries if each.url or each.title]
    titles = Counter(key for key, _ in {(item.key, item.title) for item in items})
    return list_claim("declared", (replace(e, url=None) if titles[e.key] > 1 else e for e in items), origin, 1)


def declared_list(page: Page) -> ListClaim | None:
    """The longest ItemList that is neither navigation nor a strip of other items."""
    claims = []
    for thing in things(page):
        is_strip = is_strip_heading(fold(thing.text("name")))
        if thing.types & _LIST_TYPES and "breadcrumblist" not in thing.types and not is_strip:
            entries = [entry for each in thing.all("itemListElement") if (entry := _declared_entry(page, each))]
            claims += [list_claim("declared", entries, thing.origin, _DECLARED_STRENGTH)] if entries else []
    return max(claims, key=lambda claim: len(claim.entries), default=None)


def _declared_entry(page: Page, element: Datum) -> ListItem | None:
    item = element.first("item") or element
    written = item.scalar or item.text("url", "offers.url") or element.text("url") or item.text("@id")
    target = target_of(page, written)
    if target is None or (item.types | element.types) & _NOT_ITEMS:
        return None
    prices = {declared_amount(each.value) for each in item.all("offers.price") or item.all("price")}
    title = declared_text(item.text("name", "title") or element.text("name"))
    return ListItem(target.url, title, (prices.pop() or None) if len(prices) == 1 else None, item.origin)


def state_list(page: Page, subject: Subject) -> ListClaim | None:
    """The longest array whose records have a link, a title and a key typical of the subject."""
    claims = []
    for array in _arrays(page):
        if _is_aside(array.origin) or not any(_is_typical(each, subject, page) for each in array.value[:_SAMPLE]):
            continue
        entries = [entry for index in range(len(array.value)) if (entry := _entry(page, array.child(index)))]
        if len(entries) >= _MOST * len(array.value) and (page.is_data or len(entries) > 1):
            claims.append(list_claim("state", entries, array.origin, state_strength(page)))
    return max(claims, key=lambda claim: len(claim.entries), default=None)


def _arrays(page: Page) -> Iterator[Datum]:
    yield from (blob for blob in blobs(page) if _holds_records(blob.value))
    for record, found_at in all_records(page):
        yield from (datum_at(found_at).child(key) for key, value in record.items() if _holds_records(value))


def _holds_records(value: object) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is dict


def _is_aside(origin: Origin) -> bool:
    words = name_words(" ".join(step for step in origin.path[1:] if isinstance(step, str)))
    return bool(
        matcher("page_parts", "names", "related").search(words) or matcher("lists", "keys", "asides").search(words)
    )


def _by_plain_key(record: object) -> dict[str, Any]:
    """A record's values, with those of the record that it merely wraps and those that it lists as name and value."""
    own = _plain(record)
    inner = _plain(next((own[key] for key in _keys("wrappers") if isinstance(own.get(key), dict)), None))
    listed = (each for values in (own, inner) for key in _keys("attributes") for each in _as_list(values.get(key)))
    pairs = (each for each in map(_plain, listed) if isinstance(each.get("name"), str))
    named = {plain_key(pair["name"]): next(iter(_as_list(pair.get("values"))), pair.get("value")) for pair in pairs}
    return named | inner | own


def _plain(record: object) -> dict[str, Any]:
    return {plain_key(key): value for key, value in record.items()} if isinstance(record, dict) else {}


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _keys(name: str) -> list[str]:
    listed: list[str] = load("lists")["keys"][name]
    return listed


def _like(values: dict[str, Any], name: str) -> list[str]:
    """The known keys, and then those that end as such a key does and speak of nothing else."""
    endings, others = tuple(_keys(f"{name}_endings")), _keys("of_other_things")
    return [*_keys(name), *(key for key in values if key.endswith(endings) and not any(word in key for word in others))]


def _is_typical(record: object, subject: Subject, page: Page) -> bool:
    """An answer that is nothing but a list needs no further sign."""
    keys = _by_plain_key(record).keys()
    return page.is_data or not keys.isdisjoint(load("lists")["keys"]["of"].get(subject, ()))


def subject_of_records(page: Page, claim: ListClaim) -> Subject | None:
    """The subject that has most of the first record's keys; a price alone makes a product."""
    array = next(array for array in _arrays(page) if array.origin.path == claim.origin.path)
    keys = _by_plain_key(array.value[0]).keys()
    shared: dict[Subject, int] = {name: len(keys & typical) for name, typical in load("lists")["keys"]["of"].items()}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def _entry(page: Page, record: Datum) -> ListItem | None:
    values = _by_plain_key(record.value)
    links = [_address(page, link) for key in _like(values, "url") if isinstance(link := values.get(key), str)]
    if "variants" in values and isinstance(values.get("handle"), str):
        links.append(f"/products/{values['handle']}")  # Shopify's feeds leave the address to be built
    target = next(filter(None, (target_of(page, link) for link in links)), None)
    titles = (_text(values.get(key)) for key in _like(values, "title"))
    title = next(filter(None, titles), None)
    return ListItem(target.url, title, _price(page, values), record.origin) if target and title else None


def _address(page: Page, written: str) -> str | None:
    """A path without its root counts only if the page's own address shows where it starts. A bare slug never does."""
    if written.startswith(("/", "http")):
        return written
    first_step, slash, _ = written.partition("/")
    root, found, _ = split_url(page.snapshot.url).path.partition(f"/{first_step}/")
    return f"{root}/{written}" if slash and found else None


def _text(value: object) -> str | None:
    written = value.get("rendered") if isinstance(value, dict) else value  # as WordPress writes titles
    return declared_text(written) if isinstance(written, str) else None


def _price(page: Page, values: dict[str, Any]) -> Decimal | None:
    written = next((values[key] for key in _keys("price") if values.get(key)), None)
    if isinstance(written, dict):
        inner = _by_plain_key(written)
        written = next((inner[key] for key in _keys("amount") if inner.get(key)), None)
    # Shopify's scripts count in cents, under the same key that others use for whole units.
    is_in_cents = "handle" in values and isinstance(written, int)
    return None if is_in_cents else declared_amount(written, page.locale) or None


def empty_answer(page: Page) -> ListClaim | None:
    """A JSON answer that is an empty list, or whose one list is empty and which reports no fault."""
    if list(page.data) == [[]]:
        return list_claim("state", [], blobs(page)[0].origin, 1)
    empty = []
    for record, found_at in all_records(page) if page.is_data else ():
        values = {plain_key(key): value for key, value in record.items()}
        if any(values.get(key) for key in (*_keys("faults"), *_keys("totals"))) or _reports_failure(values):
            return None
        if any(values.get(key) and isinstance(values[key], list) for key in _keys("lists")):
            return None
        empty += [
            datum_at(found_at).child(key) for key in record if plain_key(key) in _keys("lists") and record[key] == []
        ]
    return list_claim("state", [], empty[0].origin, 1) if empty else None


def _reports_failure(values: dict[str, Any]) -> bool:
    return values.get("success") is False or values.get("ok") is False or values.get("status") in ("error", "fail")
