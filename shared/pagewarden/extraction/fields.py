"""What a field and a kind are. All that is particular to one lives in its definition, and none in `extract`."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pagewarden.contracts.kinds import fields_of
from pagewarden.contracts.reading import TextNotes
from pagewarden.contracts.request import FieldSpec, FieldType, KindName, ReadRequest
from pagewarden.extraction.claims import Candidate, Claim, Ruling, Value, Verdict
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.objections import Objection
from pagewarden.extraction.parsers import PARSERS, Parser, sameness

Finder = Callable[["Context", "Field"], Iterable[Claim]]
"""Makes the claims of one witness."""
ClaimCheck = Callable[["Context", Claim], Objection | None]
"""Says why a claim must not ship, or None. It is run on the claims of every witness, the recipe included."""
Rule = Callable[["Context", Sequence[Candidate]], Ruling | None]
"""Chooses among two or more values that witnesses are sure of. None leaves the field ambiguous."""


def the_only(rivals: Iterable[Candidate], reason: str, *, disputed: bool = False) -> Ruling | None:
    """For rules: a ruling for the one rival that is given, or None if there are several or none."""
    found = list(rivals)
    return Ruling(found[0], reason, disputed) if len(found) == 1 else None


def declaration_wins(_context: "Context", rivals: Sequence[Candidate]) -> Ruling | None:
    return the_only((rival for rival in rivals if rival.strength("declared")), "the declaration wins for this field")


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    # A kind's field takes these from the kind's `fields.toml`.
    type: FieldType = "text"
    is_extra: bool = False
    is_occasional: bool = False
    # Its share in the reading's overall confidence.
    weight: int = 1
    # The finders of the three heuristic witnesses.
    declared: tuple[Finder, ...] = ()
    state: tuple[Finder, ...] = ()
    layout: tuple[Finder, ...] = ()
    # Unset: the parser of the type.
    parser: Parser | None = None
    # Values with the same key are one candidate.
    key: Callable[[Value], Hashable] = sameness
    checks: tuple[ClaimCheck, ...] = ()
    rule: Rule = declaration_wins
    # What a value's own form adds to the confidence, as a check digit does.
    bonus: float = 0
    # Without this field the reading is not reliable, unless the page gives a reason for its absence.
    required: bool = False
    excused: Callable[["Context"], bool] | None = None
    takes_examples: bool = True
    # The field without whose value this one is unverified.
    rests_on: str | None = None
    # What to keep for later readings of the page, given a verdict with a value. They find it in `Context.notes`.
    remember: Callable[["Context", Verdict], list[str]] | None = None
    # For a list: whether the page is known to have had none before the first one that was read.
    is_awaited: Callable[["Context", Claim], bool] | None = None
    # For a list of records: gives a list the fields that its witness does not read, so that all lists compare alike.
    complete: Callable[["Context", Value], Value] = lambda _context, value: value
    # For a main text: what travels with the value that its own finder gave.
    text_notes: Callable[["Context"], TextNotes] | None = None

    def parse(self, raw: object, page: Page) -> Value | None:
        """The value that a text or a piece of JSON stands for, or None."""
        value = (self.parser or PARSERS[self.type])(raw, page)
        if value is None and isinstance(raw, str) and raw:
            unparsed_texts(page).add(raw)
        return value


@computed_once
def unparsed_texts(_page: Page) -> set[str]:
    """Texts that were tried as a value and were none. The cache watches them, since other digits might make one."""
    return set()


class Identity(NamedTuple):
    """The fields that tell one item of a kind from another."""

    name: str
    codes: tuple[str, ...] = ()
    # Dotted paths to a code that the page declares, where no field has one.
    declared_code: tuple[str, ...] = ()
    # Others that one item never changes. An alert on any of these fields expects the item to change.
    traits: tuple[str, ...] = ()


@dataclass(kw_only=True)
class Kind:
    name: KindName
    fields: tuple[Field, ...]
    # Lower-case schema.org types of the page's main thing.
    schema_types: frozenset[str] = frozenset()
    # Keys of which the item's record in script state has at least one; see `documents.state.plain_key`.
    state_keys: frozenset[str] = frozenset()
    # How sure it is, from 0 to 1, that a page is of this kind. The surest kind is chosen.
    recognise: Callable[["Context"], float] = lambda _: 0
    # The same for a page that is only data, as a JSON answer is. Unset: `recognise` serves.
    recognise_data: Callable[["Context"], float] | None = None
    # False only if neither could give more than this score. It spares their work where an earlier kind is sure.
    could_beat: Callable[["Context", float], bool] = lambda _context, _score: True
    # The page is about one thing, so that landing on another one is an error.
    single_item: bool = True
    # Unset: another thing at the same address is no error.
    identity: Identity | None = None
    # Its finders read a figure only where they make a claim or call `Field.parse`. The cache may overlook others.
    reads_figures_locally: bool = False

    def __post_init__(self) -> None:
        contract = fields_of(self.name)
        if list(contract) != [each.name for each in self.fields]:
            raise ValueError(f"the kind {self.name} must define the fields of its fields.toml: {', '.join(contract)}")
        taken = {"type", "is_extra", "is_occasional"}
        self.fields = tuple(replace(each, **contract[each.name].model_dump(include=taken)) for each in self.fields)


@dataclass
class Context:
    """One page, read as one kind. Finders, checks and rules are given this."""

    page: Page
    request: ReadRequest
    kind: Kind
    resolve_field: Callable[["Context", Field], Verdict]
    views: dict[object, Any] = dataclasses.field(default_factory=dict)
    # By field, what `Field.remember` kept. First sight has none and shares `views`, so no view may depend on these.
    notes: Mapping[str, list[str]] = dataclasses.field(default_factory=dict)
    # The fields for which a person has just given an example, which is therefore true of this very page.
    new_examples: Sequence[str] = ()
    _claims: dict[str, list[Claim]] = dataclasses.field(default_factory=dict, init=False)
    _verdicts: dict[str, Verdict] = dataclasses.field(default_factory=dict, init=False)

    def heuristic_claims(self, field: Field) -> list[Claim]:
        """What the field's own finders say. They search once."""
        if field.name not in self._claims:
            finders = (*field.declared, *field.state, *field.layout)
            self._claims[field.name] = [claim for find in finders for claim in find(self, field)]
        return self._claims[field.name]

    def claims_for(self, name: str) -> list[Claim]:
        return self.heuristic_claims(self._field(name))

    def _field(self, name: str) -> Field:
        return next(each for each in self.kind.fields if each.name == name)

    def verdict(self, name: str) -> Verdict:
        """One of the kind's fields, resolved on first use. So one field may depend on another, in any order."""
        if name not in self._verdicts:
            self._verdicts[name] = self.resolve_field(self, self._field(name))
        return self._verdicts[name]


class FieldRequest(NamedTuple):
    """One field that a reading must give."""

    # As the request calls it, which may differ from the name of the kind's field that serves it.
    name: str
    context: Context
    field: Field
    # For a field of the request's own that is read as a kind's field: that kind.
    alias_of: KindName | None = None

    @property
    def page(self) -> Page:
        return self.context.page

    @property
    def spec(self) -> FieldSpec | None:
        return self.context.request.fields.get(self.name)

    @property
    def selector(self) -> str | None:
        return self.spec.selector if self.spec else None

    @property
    def is_kinds_own(self) -> bool:
        return any(self.field is own for own in self.context.kind.fields)

    @property
    def is_needed(self) -> bool:
        return self.field.required or self.spec is not None or self.name in self.context.request.examples

    def is_same(self, one: Value | None, other: Value | None) -> bool:
        return one is not None and other is not None and self.field.key(one) == self.field.key(other)
