"""What the last full hearing of one page showed, so that the next check knows where to look."""

import re
from functools import lru_cache
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, Field, JsonValue

from pagewarden.messages import digest
from pagewarden.outcome import Outcome, Reading
from pagewarden.page import Page, per_page
from pagewarden.reading.report import Vetting
from pagewarden.recipes.model import Locator
from pagewarden.request import KindName, ReadRequest
from pagewarden.store import Document
from pagewarden.values.stock import is_buy_control, stock_from_text

_KEPT_FOR = 30 * 86400
_NOT_WORDING = ["script", "style", "svg", "noscript", "template", "nav", "footer"]
_SHOWN_OR_NOT = ":is([hidden], [disabled], [style*=none], [style*=line-through], [class*=hid], .d-none, del, s, strike)"
_BUTTONS = "input:is([type=submit], [type=button])"
_LONGEST_CONTROL = 40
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
    """Digests of the page's words, without its figures and links, and with them."""
    copy = page.body.clone()
    copy.strip_tags(_NOT_WORDING, recursive=True)
    whole = copy.text(separator=" ", strip=True).encode(errors="replace")
    # Menus and carousels are made of links, and change from visit to visit. Only what links say of stock counts.
    controls = [link.text() for link in copy.css("a")] + [each.attrs.sget("value") for each in copy.css(_BUTTONS)]
    stock = sorted(filter(_speaks_of_stock, (each.strip() for each in controls)))
    copy.strip_tags(["a"], recursive=True)
    text = copy.text(separator=" ", strip=True).encode(errors="replace")
    wording = digest(str(len(copy.css(_SHOWN_OR_NOT))), _FROM_A_DIGIT.sub(b"0", text), *stock)
    return Seal(wording, digest(whole))


def _speaks_of_stock(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_CONTROL and _is_stock_wording(text)


@lru_cache(maxsize=2**15)
def _is_stock_wording(text: str) -> bool:
    return is_buy_control(text) or stock_from_text(text) is not None
