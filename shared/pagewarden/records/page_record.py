"""What the last extraction of one page left for the next. Written by the extractor and the repairer."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import BaseModel, Field, JsonValue

from pagewarden.contracts.document import Document, Migration
from pagewarden.contracts.page_digest import PageDigest
from pagewarden.contracts.reading import Reading
from pagewarden.contracts.request import KindName, ReadRequest
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.digests import digest
from pagewarden.records.known_page import Notes, Sketch
from pagewarden.records.migrations import page_record_2
from pagewarden.records.recipe import Line

_KEPT_FOR = 30 * 86400

# Where a value stands with a model's check of its context, or of its photo.
Vetting = Literal["due", "passed", "failed"]


class PreviousAmounts(BaseModel, frozen=True):
    """What stood around an amount when it was last read."""

    amounts: list[str] = Field(description="The others")
    classes: list[str] = Field(description="Of the elements around the heading")


class FieldHistory(BaseModel, frozen=True):
    has_value: bool = False
    was_held: bool = Field(False, description="The recipe gave this value, now or when the field last had one")
    last: JsonValue = Field(None, description="The last value, by which a repair may find it again")
    amounts: PreviousAmounts | None = None
    line: Line | None = Field(None, description="Where a taught value stood")
    vetting: Vetting | None = None


class PageHistory(BaseModel, frozen=True):
    """An input of the next extraction. It is no cache: without it, a withdrawn price could go unnoticed."""

    recipe: str = Field(description="The name of the version that served the page")
    kind: KindName
    is_reliable: bool
    fields: dict[str, FieldHistory]


class PageCache(PageDigest, frozen=True):
    """A reading, and what must be the same for it to stand. It can be lost at no cost but time."""

    key: str = Field(description="Digest of the engine, the request and the recipe")
    reading: Reading
    sketch: Sketch | None = None
    notes: dict[str, Notes] = Field({}, description="By digest, the watches' notes that give it, and what each becomes")

    @property
    def page_digest(self) -> str | None:
        """As JSON. None if only the very same bytes would do."""
        return None if self.is_verbatim else self.model_dump_json(include=set(PageDigest.model_fields))


class PageRecord(Document, frozen=True):
    """Keyed by `page_key`."""

    collection: ClassVar[str] = "page_notes"
    migrations: ClassVar[Sequence[Migration]] = (page_record_2,)

    at: float
    history: PageHistory
    cache: PageCache | None = None

    def due_at(self) -> float:
        return self.at + _KEPT_FOR


def page_key(recipe_id: str, snapshot: Snapshot, request: ReadRequest) -> str:
    return f"{recipe_id}/{digest(snapshot.url, snapshot.method, *request.posted)}"
