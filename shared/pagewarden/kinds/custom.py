"""Fields that a request names itself."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pagewarden.kinds.definition import Field, Kind, nobody_wins
from pagewarden.kinds.parsers import PARSERS, Parser
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.data import Datum, Origin
from pagewarden.page.declarations import things
from pagewarden.page.labels import label_key, pairs
from pagewarden.page.nodes import children, name_words, text_of, word_set
from pagewarden.page.state import all_records, datum_at
from pagewarden.request import FieldSpec, FieldType
from pagewarden.vocabulary import load
from pagewarden.witnesses.claim import Claim, Value
from pagewarden.witnesses.declared import claims_from, main_of, main_things, meta_data
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.layout import LABEL_STRENGTH, beside_labels
from pagewarden.witnesses.regions import why_unseen
from pagewarden.witnesses.state import STATE_STRENGTH, at_keys, item_records, plain_key

CUSTOM = Kind(name="custom", fields=(), single_item=False)

_LONGEST_LIST = 20_000
# For each type asked for, the types of a kind's own field that can serve.
_SERVED_BY: dict[FieldType, tuple[FieldType, ...]] = {
    "text": ("text", "url", "money", "number", "bool", "date", "datetime"),
    "money": ("money",),
    "number": ("number", "money"),
}
# Declared things that describe the site, or are parts of another thing.
_NOT_SUBJECTS = word_set(
    "organization website webpage breadcrumblist listitem itemlist imageobject searchaction "
    "sitenavigationelement wpheader wpfooter wpsidebar"
)


def namesake(kind: Kind, name: str, spec: FieldSpec) -> Field | None:
    """The kind's own field that people would call by this name. A selector says that something else is meant."""
    aliases = load("field_names").get(kind.name, {})
    for field in () if spec.selector or spec.type == "list" else kind.fields:
        is_named = plain_key(name) in map(plain_key, (field.name, *aliases.get(field.name, ())))
        if is_named and field.type in _SERVED_BY.get(spec.type, (spec.type,)):
            return field
    return None


def custom_field(name: str, spec: FieldSpec) -> Field:
    """Found by its name alone: as a declared property, a key of state, or a label."""
    field = Field(name=name, type=spec.type, declared=(_property,), state=(_key,), layout=(_label,), rule=nobody_wins)
    return replace(field, parser=_list_parser(spec), layout=(_labelled_list,)) if spec.type == "list" else field


def _list_parser(spec: FieldSpec) -> Parser:
    def member(raw: object, page: Page) -> Value | None:
        if not spec.fields:
            return PARSERS["text"](raw.get("name") if isinstance(raw, dict) else raw, page)
        written = {plain_key(key): value for key, value in raw.items()} if isinstance(raw, dict) else {}
        record = {name: PARSERS[inner.type](written.get(plain_key(name)), page) for name, inner in spec.fields.items()}
        return record if any(value is not None for value in record.values()) else None

    def parse(raw: object, page: Page) -> Value | None:
        if not isinstance(raw, list):
            return None
        members = [value for each in raw if (value := member(each, page)) is not None]
        return members if members or not raw else None

    return parse


@computed_once
def _subjects(inquiry: Inquiry) -> list[Datum]:
    if inquiry.kind.schema_types:
        return main_things(inquiry)
    outermost = (thing for thing in things(inquiry.page) if _is_outermost(thing))
    return main_of(inquiry.page, frozenset(name for thing in outermost for name in thing.types) - _NOT_SUBJECTS)


def _is_outermost(thing: Datum) -> bool:
    return all(isinstance(step, int) or step in ("@graph", "mainEntity") for step in thing.origin.path)


def _property(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    key = plain_key(field.name)
    known = [path for path, names in load("field_names")["properties"].items() if key in map(plain_key, names)]
    for thing in _subjects(inquiry):
        data = [datum for path in (key, *known, f"offers.{key}") for datum in thing.all(path)]
        for extra in thing.all("additionalProperty"):
            data += extra.all("value") if plain_key(extra.text("name")) == key else []
        if field.type == "list":
            data = [replace(data[0], value=[datum.value for datum in data])] if data else []
        else:
            data = [datum.first("name") or datum for datum in data]
        yield from claims_from(inquiry, field, data)
    if not _subjects(inquiry) and key in ("description", "author"):
        yield from claims_from(inquiry, field, meta_data(inquiry.page, key))


def _key(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    """In a JSON answer a name may be a dotted path, and the outermost match counts."""
    page, path = inquiry.page, ".".join(map(plain_key, field.name.split(".")))
    if page.json is None:
        data = [datum for record in item_records(inquiry) for datum in at_keys(record, path)]
        yield from claims_from(inquiry, field, data, "state", STATE_STRENGTH)
        return
    first_key = path.partition(".")[0]
    holders = (datum_at(trail) for record, trail in all_records(page) if first_key in map(plain_key, record))
    data = [datum for holder in holders for datum in at_keys(holder, path)]
    outermost = [datum for datum in data if len(datum.origin.path) == len(data[0].origin.path)]
    yield from claims_from(inquiry, field, outermost, "state")


def _spellings(name: str) -> re.Pattern[str]:
    spellings = {label_key(name), label_key(name.replace("_", " "))}
    if name.isascii() and name.isalpha():
        spellings.add(name_words(name).strip())
    return re.compile("|".join(map(re.escape, spellings)))


def _label(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    return beside_labels(inquiry, field, _spellings(field.name))


def _labelled_list(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
    page = inquiry.page
    for pair in pairs(page, _spellings(field.name), longest=_LONGEST_LIST):
        for listing in pair.node.css(":is(ul, ol)")[:1]:
            if members := field.parse([text_of(member) for member in children(listing)], page):
                origin = Origin("dom", (pair.label,), listing)
                yield Claim("layout", members, origin, pair.label, LABEL_STRENGTH, dismissed=why_unseen(page, listing))
