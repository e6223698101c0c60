"""What the last full hearing of one page showed, so that the next check knows where to look."""

import re
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, Field, JsonValue

from pagewarden.messages import digest
from pagewarden.outcome import Outcome, Reading
from pagewarden.page import Page, per_page
from pagewarden.reading.report import Vetting
from pagewarden.recipes.model import Locator
from pagewarden.request import KindName, ReadRequest
from pagewarden.store import Document

_KEPT_FOR = 30 * 86400
# Links are left out because menus and carousels, which are made of them, change from visit to visit.
_NOT_WORDING = ["script", "style", "svg", "noscript", "template", "a", "nav", "footer"]
_SHOWN_OR_NOT = ":is([hidden], [disabled], [style*=none], [style*=line-through], [class*=hid], .d-none, del, s, strike)"
_FROM_A_DIGIT = re.compile(rb"[0-9][0-9A-Za-z.,:-]*")


class Heard(BaseModel, frozen=True):
    value: str = Field(description="Its digest; empty if the field had none")
    outcome: Outcome
    reason: str = ""
    disputed: bool = False
    vetting: Vetting | None = None
    declared: str = Field("", description="Digest of all that was declared for the field")
    lender: KindName | None = None
    was_held: bool = Field(False, description="The recipe gave this value, now or when the field last had one")
    last: JsonValue = Field(None, description="The last value, by which a repair may find it again")
    # The cheapest way to read the value again: a locator, the list's recipe, some finders, or the declaration alone.
    locator: Locator | None = None
    context: str = ""
    tolerated: str | None = None
    by_list: bool = False
    finders: list[int] = []


class Note(Document, frozen=True):
    collection: ClassVar[str] = "page_notes"

    recipe: str
    request: str
    kind: KindName
    is_reliable: bool
    at: float
    wording: str = Field(description="Empty if the page has to be heard in full every time")
    figures: str = Field(description="Set where a changed figure could change a verdict unseen")
    fields: dict[str, Heard]
    substance: str = Field("", description="Digest of all the markup that the reading rests on")
    scripts: list[int] | None = Field(None, description="The places of the scripts that it rests on. Unset: all")
    restamped_at: float = 0
    reading: Reading | None = Field(None, description="It stands for as long as that markup does")

    def due_at(self) -> float:
        return self.at + _KEPT_FOR


class Seal(NamedTuple):
    wording: str
    figures: str


def note_key(recipe_id: str, page: Page) -> str:
    return f"{recipe_id}/{digest(page.snapshot.url, page.snapshot.method)}"


def request_digest(request: ReadRequest) -> str:
    return digest(request.model_dump_json(include={"url", "kind", "fields", "examples", "ignore"}))


@per_page
def seal_of(page: Page) -> Seal:
    """Digests of the page's words, without its figures and with them. The walk is made in C."""
    copy = page.body.clone()
    copy.strip_tags(_NOT_WORDING, recursive=True)
    text = copy.text(separator=" ", strip=True).encode(errors="replace")
    wording = digest(str(len(copy.css(_SHOWN_OR_NOT))), _FROM_A_DIGIT.sub(b"0", text))
    return Seal(wording, digest(text))
