"""What reading a page gave, in the form that travels between services."""

from typing import Literal
from zlib import crc32

from pydantic import BaseModel, Field, JsonValue

from pagewarden.errors import Failure

Outcome = Literal["confirmed", "arbitrated", "single", "unverified", "ambiguous", "absent"]


def line_key(line: str) -> int:
    """Stands for a line of text where the line itself would take too much room."""
    return crc32(line.encode(errors="replace"))


class TextNotes(BaseModel, frozen=True):
    """How a main text was found."""

    aside: list[str] = Field([], description="The lines around it, such as menus and footers")
    more_aside: list[int] = Field([], description="The keys of the lines for which `aside` has no room")
    as_html: int | None = Field(None, description="For XML, the key of its text when read as HTML, as release 0.1 did")
    concealed: list[int] = Field([], description="The keys of its lines that are out of plain view, as in a closed tab")
    grouping: int = Field(description="Equal for two texts of the same lines only if their order means nothing")


class FieldReading(BaseModel, frozen=True):
    value: JsonValue = Field(None, description="As the envelope shows it; null unless verified")
    outcome: Outcome = "absent"
    confidence: float = 0
    witnesses: list[str] = Field([], description="The independent witnesses that gave this value")
    snippet: str | None = Field(None, description="The words of the page that prove it")
    currency: str | None = Field(None, description="ISO 4217, for an amount whose currency is known")
    mark: str | None = Field(None, description="The sign that an amount came with, if its currency is not known")
    declared: bool = Field(False, description="The page's own declaration says the same")
    disputed: bool = Field(False, description="A witness gave another value, and no rule of design dismissed it")
    text_notes: TextNotes | None = Field(None, exclude_if=lambda given: given is None)
    awaited: bool = Field(
        False,
        exclude_if=lambda given: not given,
        description="The page lacked this list until it was first read",
    )
    fault: str | None = Field(
        None, exclude_if=lambda given: given is None, description="Why the field's example could not be learned"
    )
    trace: dict[str, JsonValue] = Field({}, description="Each witness, and why rivals lost; only when debugging")


class RepairNote(BaseModel, frozen=True):
    """One field whose recipe was written during this check."""

    field: str
    rung: str = Field(description="The means that settled it")
    first_sight: bool = Field(False, description="Nothing was known before, so nothing had broken")
    before: list[str] = []
    after: list[str] = []
    tokens: int = 0


class Reading(BaseModel, frozen=True):
    entity: str | None = Field(None, description="The kind, given or classified")
    fields: dict[str, FieldReading] = {}
    reliable: bool = False
    confidence: float = 0
    error: Failure | None = None
    vendor: str | None = Field(None, description="Whose block page it was")
    recipe: str | None = Field(None, description="Names the recipe and its version; changes whenever they do")
    repairs: list[RepairNote] = []
    trace: list[str] = Field([], description="What was done, in order; only when debugging")
    page_digest: str | None = Field(None, exclude=True, description="For `Memo.page`, in which it travels on")

    @property
    def values(self) -> dict[str, JsonValue]:
        return {name: field.value for name, field in self.fields.items()}
