"""Finders for a field that a request names itself, which is looked for by its name alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pagewarden.contracts.kinds import fields_of
from pagewarden.contracts.request import FieldSpec, FieldType
from pagewarden.extraction.amounts.minor_units import (
    decimal_places,
    in_units,
    is_whole,
    may_count_cents,
    names_minor_units,
)
from pagewarden.extraction.claims import Claim, Value, Verdict
from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.labels import label_key, pairs
from pagewarden.extraction.documents.main_thing import main_of, meta_data
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import children, name_words, text_of, word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.extraction.documents.state import all_records, datum_at
from pagewarden.extraction.fields import Context, Field, Kind
from pagewarden.extraction.objections import Scale
from pagewarden.extraction.parsers import PARSERS, Parser
from pagewarden.extraction.recipes.learn.first_items import notes_with_list, was_awaited
from pagewarden.extraction.witnesses.declared import claims_from, main_things
from pagewarden.extraction.witnesses.layout import LABEL_STRENGTH, beside_labels
from pagewarden.extraction.witnesses.rules import nobody_wins
from pagewarden.extraction.witnesses.state import STATE_STRENGTH, at_keys, item_records
from pagewarden.values.likeness import plain_key
from pagewarden.values.vocabulary import load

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
    for field in () if spec.selector or spec.type == "list" else kind.fields:
        is_named = plain_key(name) in map(plain_key, (field.name, *fields_of(kind.name)[field.name].aliases))
        if is_named and not field.is_extra and field.type in _SERVED_BY.get(spec.type, (spec.type,)):
            return field
    return None


def custom_field(name: str, spec: FieldSpec) -> Field:
    """Found by its name alone: as a declared property, a key of state, or a label."""
    field = Field(name=name, type=spec.type, declared=(_property,), state=(_key,), layout=(_label,), rule=nobody_wins)
    if spec.type != "list":
        return field

    def remember(context: Context, verdict: Verdict) -> list[str]:
        return notes_with_list(context.page, verdict.winner.best, context.notes.get(name, [])) if verdict.winner else []

    def is_awaited(context: Context, claim: Claim) -> bool:
        return was_awaited(context.page, claim, context.notes.get(name, []))

    return replace(field, parser=_list_parser(spec), layout=(_labelled_list,), remember=remember, is_awaited=is_awaited)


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
def _subjects(context: Context) -> list[Datum]:
    if context.kind.schema_types:
        return main_things(context)
    outermost = (thing for thing in things(context.page) if _is_outermost(thing))
    return main_of(context.page, frozenset(name for thing in outermost for name in thing.types) - _NOT_SUBJECTS)


def _is_outermost(thing: Datum) -> bool:
    return all(isinstance(step, int) or step in ("@graph", "mainEntity") for step in thing.origin.path)


def _property(context: Context, field: Field) -> Iterator[Claim]:
    key = plain_key(field.name)
    known = [path for path, names in load("field_names")["properties"].items() if key in map(plain_key, names)]
    for thing in _subjects(context):
        data = [datum for path in (key, *known, f"offers.{key}") for datum in thing.all(path)]
        for extra in thing.all("additionalProperty"):
            data += extra.all("value") if plain_key(extra.text("name")) == key else []
        if field.type == "list":
            data = [replace(data[0], value=[datum.value for datum in data])] if data else []
        else:
            data = [datum.first("name") or datum for datum in data]
        yield from claims_from(context, field, data)
    if not _subjects(context) and key in ("description", "author"):
        yield from claims_from(context, field, meta_data(context.page, key))


def _key(context: Context, field: Field) -> Iterator[Claim]:
    """In a JSON answer a name may be a dotted path, and the outermost match counts."""
    page, path = context.page, ".".join(map(plain_key, field.name.split(".")))
    if not page.is_data:
        for record in item_records(context):
            yield from _claims_at(context, field, record, path, STATE_STRENGTH)
        return
    first_key = path.partition(".")[0]
    holders = (datum_at(found_at) for record, found_at in all_records(page) if first_key in map(plain_key, record))
    depths = [(len(datum.origin.path), holder) for holder in holders for datum in at_keys(holder, path)[:1]]
    for holder in (holder for depth, holder in depths if depth == depths[0][0]):
        yield from _claims_at(context, field, holder, path, 1)


def _claims_at(context: Context, field: Field, record: Datum, path: str, strength: float) -> Iterator[Claim]:
    """A whole number that may count cents is no amount, unless its record tells or the field's name asks for them."""
    outer, _, key = path.rpartition(".")
    holders = [each for found in at_keys(record, outer) for each in found.members()] if outer else [record]
    for holder, datum in ((each, datum) for each in holders for datum in at_keys(each, key)):
        if field.type != "money" or not is_whole(datum.value) or names_minor_units(field.name):
            yield from claims_from(context, field, [datum], "state", strength)
            continue
        places = decimal_places(holder, datum, context.page.locale)
        is_unsure = places is None and may_count_cents(Decimal(datum.value), holder, record)
        for claim in claims_from(context, field, [in_units(datum, places or 0)], "state", strength):
            yield replace(claim, objection=Scale.MINOR_UNITS if is_unsure else None)


def _spellings(name: str) -> re.Pattern[str]:
    spellings = {label_key(name), label_key(name.replace("_", " "))}
    if name.isascii() and name.isalpha():
        spellings.add(name_words(name).strip())
    return re.compile("|".join(map(re.escape, spellings)))


def _label(context: Context, field: Field) -> Iterator[Claim]:
    return beside_labels(context, field, _spellings(field.name))


def _labelled_list(context: Context, field: Field) -> Iterator[Claim]:
    page = context.page
    for pair in pairs(page, _spellings(field.name), longest=_LONGEST_LIST):
        for listing in pair.node.css(":is(ul, ol)")[:1]:
            if members := field.parse([text_of(member) for member in children(listing)], page):
                origin = Origin("dom", (pair.label,), listing)
                yield Claim("layout", members, origin, pair.label, LABEL_STRENGTH, objection=why_unseen(page, listing))
