"""A field that a model is asked about."""

from dataclasses import dataclass
from functools import cached_property

from pagewarden.kinds.definition import Field
from pagewarden.kinds.parsers import PARSERS, Parser
from pagewarden.page import Page
from pagewarden.page.nodes import name_words
from pagewarden.reading.arbitration import free_claims
from pagewarden.request import FieldSpec, FieldType
from pagewarden.values.text import words
from pagewarden.vocabulary import fold, load, phrases
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry

# Words count as the same when they begin alike, as "delivery" and "delivered" do.
_STEM = 6
_SHORTEST_WORD = 3
_LISTING = {"url": FieldSpec(type="url"), "title": FieldSpec()}
# The one part of a value that is not a record.
WHOLE = ""


def stems(text: str) -> set[str]:
    filler = set(map(fold, phrases("asking", "filler")))
    telling = (word for word in words(text) if len(word) >= _SHORTEST_WORD or not word.isascii())
    return {word.removesuffix("s")[:_STEM] for word in telling if word not in filler}


@dataclass(frozen=True)
class Target:
    # As the request calls it, which may differ from the name of the kind's field that serves it.
    name: str
    inquiry: Inquiry
    field: Field

    @property
    def page(self) -> Page:
        return self.inquiry.page

    @property
    def spec(self) -> FieldSpec | None:
        return self.inquiry.request.fields.get(self.name)

    @property
    def is_kinds_own(self) -> bool:
        return self.field in self.inquiry.kind.fields

    @property
    def is_list(self) -> bool:
        return self.field.type == "list"

    @cached_property
    def meaning(self) -> str:
        known: str = load("asking")["meanings"].get(self.field.name, "") if self.is_kinds_own else ""
        return (self.spec and self.spec.description) or known or self.name.replace("_", " ")

    @cached_property
    def stems(self) -> set[str]:
        """The words by which the user calls the field."""
        return stems(f"{self.name} {name_words(self.name)} {(self.spec and self.spec.description) or ''}")

    @cached_property
    def parts(self) -> dict[str, tuple[FieldType, Parser]]:
        """What is cited of the value, or of each item of a list."""
        if not self.is_list:
            return {WHOLE: (self.field.type, self.field.parse)}
        inner = _LISTING if self.is_kinds_own else (self.spec and self.spec.fields) or {WHOLE: FieldSpec()}
        return {name: (spec.type, PARSERS[spec.type]) for name, spec in inner.items()}

    @cached_property
    def free_claims(self) -> list[Claim]:
        return free_claims(self.inquiry, self.field)

    def fault(self, claim: Claim) -> str | None:
        """Why a claim must not ship, by the checks that every witness's claims pass."""
        self.inquiry.heard[self.field.name] = [*self.free_claims, claim]
        return claim.dismissed or next(filter(None, (check(self.inquiry, claim) for check in self.field.checks)), None)
