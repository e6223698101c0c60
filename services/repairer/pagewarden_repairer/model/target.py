"""A field that a model is asked about."""

from functools import cache, cached_property

from pagewarden.page import Page
from pagewarden.page.nodes import name_words
from pagewarden.reading.arbitration import free_claims
from pagewarden.reading.pipeline import Question
from pagewarden.recipes.list_findings import members_for
from pagewarden.recipes.listing import Members
from pagewarden.request import FieldSpec
from pagewarden.values.text import words
from pagewarden.vocabulary import fold, load, phrases
from pagewarden.witnesses.claim import Claim

# Words count as the same when they begin alike, as "delivery" and "delivered" do.
_STEM = 6
_SHORTEST_WORD = 3
_LONGEST_EXAMPLE = 100
# The one part of a value that is not a record.
WHOLE = ""


@cache
def _filler() -> set[str]:
    return set(map(fold, phrases("asking", "filler")))


def stems(text: str) -> set[str]:
    telling = (word for word in words(text) if len(word) >= _SHORTEST_WORD or not word.isascii())
    return {word.removesuffix("s")[:_STEM] for word in telling if word not in _filler()}


class Target:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.name, self.inquiry, self.field = question.name, question.inquiry, question.field

    @property
    def page(self) -> Page:
        return self.inquiry.page

    @property
    def spec(self) -> FieldSpec | None:
        return self.inquiry.request.fields.get(self.name)

    @property
    def is_list(self) -> bool:
        return self.field.type == "list"

    @cached_property
    def meaning(self) -> str:
        known: str = load("asking")["meanings"].get(self.field.name, "") if self.question.is_a_kinds else ""
        meaning = (self.spec and self.spec.description) or known or self.name.replace("_", " ")
        example = self.inquiry.request.examples.get(self.name)
        return meaning if example is None else f"{meaning}; it once was {str(example)[:_LONGEST_EXAMPLE]!r}"

    @cached_property
    def stems(self) -> set[str]:
        """The words by which the user calls the field."""
        return stems(f"{self.name} {name_words(self.name)} {(self.spec and self.spec.description) or ''}")

    @cached_property
    def parts(self) -> Members:
        """What is cited of the value, or of each item of a list."""
        return members_for(self.question) if self.is_list else {WHOLE: self.field}

    @cached_property
    def free_claims(self) -> list[Claim]:
        return free_claims(self.inquiry, self.field)

    def fault(self, claim: Claim) -> str | None:
        """Why a claim must not ship, by the checks that every witness's claims pass."""
        self.inquiry.heard[self.field.name] = [*self.free_claims, claim]
        return claim.dismissed or next(filter(None, (check(self.inquiry, claim) for check in self.field.checks)), None)
