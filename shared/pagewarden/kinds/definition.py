"""What a kind and a field are. All that is particular to one lives in its definition, and none in the pipeline."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from pagewarden.kinds.parsers import PARSERS, Parser, sameness
from pagewarden.page import Page
from pagewarden.request import FieldType, KindName
from pagewarden.witnesses.claim import Candidate, Claim, Ruling, Value
from pagewarden.witnesses.inquiry import Inquiry

Finder = Callable[[Inquiry, "Field"], Iterable[Claim]]
"""Makes the claims of one witness."""
Check = Callable[[Inquiry, Claim], str | None]
"""Says why a claim must not ship, or None. It is run on the claims of every witness."""
Rule = Callable[[Inquiry, Sequence[Candidate]], Ruling | None]
"""Chooses among two or more values that witnesses are sure of, or leaves the field ambiguous."""


def declaration_wins(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    declared = [rival for rival in rivals if rival.strength("declared")]
    return Ruling(declared[0], "the declaration wins for this field") if len(declared) == 1 else None


def nobody_wins(_inquiry: Inquiry, _rivals: Sequence[Candidate]) -> None:
    """For a field on which no witness deserves the last word."""


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    type: FieldType = "text"
    weight: int = 1
    # The finders of the three free witnesses. `state` and `layout` search the whole page; `declared` is cheap.
    declared: tuple[Finder, ...] = ()
    state: tuple[Finder, ...] = ()
    layout: tuple[Finder, ...] = ()
    # Unset: the parser of the type.
    parser: Parser | None = None
    # Values with the same key are one candidate.
    key: Callable[[Value], Hashable] = sameness
    checks: tuple[Check, ...] = ()
    rule: Rule = declaration_wins
    # What a value's own form adds to the confidence, as a check digit does.
    bonus: float = 0
    # Without this field the reading is not reliable, unless the page gives a reason for its absence.
    required: bool = False
    excused: Callable[[Inquiry], bool] | None = None

    def parse(self, raw: object, page: Page) -> Value | None:
        return (self.parser or PARSERS[self.type])(raw, page)


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: KindName
    fields: tuple[Field, ...]
    # Lower-case schema.org types of the page's main thing.
    schema_types: frozenset[str] = frozenset()
    # Keys of which the item's record in script state has at least one; see `witnesses.state.plain_key`.
    state_keys: frozenset[str] = frozenset()
    # How sure it is, from 0 to 1, that a page is of this kind. The surest kind is chosen.
    recognise: Callable[[Inquiry], float] = lambda _: 0
    # The page is about one thing, so that landing on another one is an error.
    single_item: bool = True
