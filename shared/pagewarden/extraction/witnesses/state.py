"""The state witness: the main item's record in the JSON that the page hydrates from, or that it consists of."""

import re
from collections.abc import Callable, Iterator, Sequence

from pagewarden.contracts.page_digest import RecordFilter
from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.data import Datum
from pagewarden.extraction.documents.heading import heading_text, titles
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.state import all_records, datum_at, records_like
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.extraction.witnesses.declared import claims_from, main_things
from pagewarden.values.likeness import plain_key

STATE_STRENGTH = 0.6

_SHORTEST_ID = 5
_MOST_RECORDS = 12


def state_strength(page: Page, in_a_script: float = STATE_STRENGTH) -> float:
    """What a script holds may be stale or for another purpose. An answer that is only data has no better source."""
    return 1 if page.is_data else in_a_script


@computed_once
def item_records(context: Context) -> list[Datum]:
    """The records that bear the page's name or an id in its address, and have a key typical of the kind."""
    page, typical = context.page, context.kind.state_keys
    if page.is_data:
        return _answer_record(page, typical)
    ids = {word for word in re.split(r"[/?&=#.]", page.snapshot.url.split("/", 3)[-1]) if len(word) >= _SHORTEST_ID}
    return records_by_name(context, sorted(ids))


def records_by_name(context: Context, ids: Sequence[str] = ()) -> list[Datum]:
    """The records that bear the page's name, unless some have one of these ids."""
    page, declared = context.page, (thing.text("name", "title") for thing in main_things(context)[:1])
    names = [name for name in (heading_text(page), *titles(page), *declared) if name]
    wanted = RecordFilter(names=names, ids=list(ids), keys=sorted(context.kind.state_keys))
    return records_like(page, wanted)[:_MOST_RECORDS]


def _answer_record(page: Page, typical: frozenset[str]) -> list[Datum]:
    """In a JSON answer the item is the outermost record of its sort, if no other lies as far out."""
    found = [
        found_at
        for record, found_at in all_records(page)
        if not typical or not typical.isdisjoint(map(plain_key, record))
    ]
    outermost = [datum_at(found_at) for found_at in found[:2]]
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
    *paths: str, strength: float = STATE_STRENGTH, records: Callable[[Context], list[Datum]] = item_records
) -> Finder:
    """For each record of the item, the value at the first of these dotted paths that has one."""
    plain_paths = [".".join(map(plain_key, path.split("."))) for path in paths]

    def find(context: Context, field: Field) -> Iterator[Claim]:
        for record in records(context):
            data = (member for path in plain_paths for datum in at_keys(record, path) for member in datum.members())
            if claim := next(claims_from(context, field, data, "state", state_strength(context.page, strength)), None):
                yield claim

    return find
