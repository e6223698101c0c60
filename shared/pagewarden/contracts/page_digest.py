"""What must be the same in a later copy of a page for its reading to stand."""

from pydantic import BaseModel, Field


class RecordFilter(BaseModel, frozen=True):
    """Picks an item's objects out of script state: those with one of the keys, and one of the names or ids."""

    names: list[str]
    ids: list[str]
    keys: list[str]


class ScriptUse(BaseModel):
    """What an extraction asked of a page's scripts."""

    source: bool = Field(False, description="The page's source was searched, comments and all")
    everything: bool = False
    currency: bool = False
    records: list[RecordFilter] = []

    @property
    def is_asked(self) -> bool:
        return self.everything or self.currency or bool(self.records)


class PageDigest(BaseModel, frozen=True):
    digest: str = Field(description="Of the answer, without what the fields below let differ")
    is_verbatim: bool = Field(False, description="Nothing may differ")
    script_use: ScriptUse = ScriptUse()
    unread_scripts: list[str] = Field([], description="Digests of the long ones, which need not be searched again")
    free_figures: list[tuple[int, int]] = Field([], description="Stretches of the markup whose digits were not read")
