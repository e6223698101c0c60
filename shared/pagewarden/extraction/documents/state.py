"""A page's state: the JSON that it hydrates from, or that it consists of.

Scripts are read only through this module. It notes what was asked of them, so that the cache can tell a script that
bears on the reading from one that does not.
"""

from pagewarden.contracts.page_digest import RecordFilter, ScriptUse
from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.scripts import blobs_in
from pagewarden.markup.script_use import CURRENCY_SETTING, Record, RecordPath, matching, records_in


@computed_once
def script_use(_page: Page) -> ScriptUse:
    """What has been asked of this page's scripts so far."""
    return ScriptUse()


def blobs(page: Page) -> list[Datum]:
    """Each block of state. The first step of its path is its name."""
    script_use(page).everything = True
    return _blobs(page)


def whole_source(page: Page) -> str:
    """The page as it was sent. After this, only the very same bytes are served from the cache."""
    script_use(page).source = True
    return page.source


def all_records(page: Page) -> list[Record]:
    """Every object in the page's state, outer before inner."""
    script_use(page).everything = True
    return _all_records(page)


def records_like(page: Page, wanted: RecordFilter) -> list[Datum]:
    """The objects that have one of the ids; or if none has, those that bear one of the names."""
    if wanted not in script_use(page).records:
        script_use(page).records.append(wanted)
    found = list(matching(_all_records(page), wanted))
    return [datum_at(path) for path in [path for path, has_id in found if has_id] or [path for path, _ in found]]


@computed_once
def currencies_in_scripts(page: Page) -> set[str]:
    """The codes that stand after a key such as `currency`."""
    script_use(page).currency = True
    return set(CURRENCY_SETTING.findall(page.source))


def datum_at(path: RecordPath) -> Datum:
    return path if isinstance(path, Datum) else datum_at(path[0]).child(path[1])


@computed_once
def _blobs(page: Page) -> list[Datum]:
    return [*(Datum(value, Origin("state", ("body",))) for value in page.data), *blobs_in(page)]


@computed_once
def _all_records(page: Page) -> list[Record]:
    return records_in((block.value, block) for block in _blobs(page))
