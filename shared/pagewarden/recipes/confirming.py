"""The cheap checks, cheapest first: the same markup; or under the same wording, the same places or the same values.

They can only confirm. A changed value, a new word or a failed check leads to a full hearing.
"""

from typing import Literal, NamedTuple

from pagewarden.errors import PageError
from pagewarden.messages import digest
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.pipeline import Question, Reader
from pagewarden.recipes.glance import grounds_of, words_of
from pagewarden.recipes.model import Recipe, Version
from pagewarden.recipes.notes import Note, request_digest
from pagewarden.recipes.places import places_of
from pagewarden.recipes.rereading import Reread, reread
from pagewarden.recipes.selectors import selected
from pagewarden.recipes.substance import Substance
from pagewarden.request import ReadRequest
from pagewarden.witnesses.claim import Verdict

# However still a page is, it is heard in full this often.
_FRESH_FOR = 7 * 86400
_RESTAMP_EVERY = 6 * 3600


class _ChangedError(Exception):
    pass


class Confirmed(NamedTuple):
    reading: Reading
    # To be stored in place of the old one.
    note: Note | None = None


Doubt = Literal["changed", "redesigned"]


def confirm(page: Page, request: ReadRequest, recipe: Recipe, note: Note, now: float) -> Confirmed | Doubt:
    version = next((each for each in recipe.layouts if recipe.name_of(each) == note.recipe), None)
    is_fresh = now - note.at < _FRESH_FOR and not request.debug
    if version is None or not is_fresh or note.request != request_digest(request, version):
        return "changed"
    substance = Substance(page.snapshot, note.scripts)
    if note.reading and note.substance == substance.digest:
        return Confirmed(note.reading)
    if not note.wording:
        return "changed"
    try:
        skeleton = substance.skeleton()
        grounds = grounds_of(skeleton, substance, note.places)
        if not grounds and note.reading and _is_redesigned(skeleton, recipe, note):
            return "redesigned"
        stands = note.reading if grounds and grounds == note.grounds else None
        figures = "" if stands else note.figures
        if words_of(skeleton, with_figures=bool(figures)) != (note.wording, figures):
            return "changed"
        reading, rereads = (stands, None) if stands else _read_again(page, request, version, note)
        # Markup that has been verified may stand for its values from then on. A page that always differs is let be.
        if note.reading is None or now - note.restamped_at < _RESTAMP_EVERY:
            return Confirmed(reading)
        stamp = _stamp(page, substance, note, reading, rereads)
        return Confirmed(reading, note.model_copy(update={"restamped_at": now, **stamp}))
    except (_ChangedError, PageError):
        return "changed"


def _is_redesigned(page: Page, recipe: Recipe, note: Note) -> bool:
    """It is the same page by its title, and no layout's locator finds anything for one of the fields that it needs."""
    if digest(page.title) != note.title:
        return False
    for name in (name for name, heard in note.fields.items() if heard.is_needed and heard.value and heard.was_held):
        known = [version.fields[name] for version in recipe.layouts if name in version.fields]
        first = [locator for each in known for locator in each.locators[:1]]
        if first and all(each.way in ("css", "path") and not selected(page, each.at) for each in first):
            return True
    return False


def _read_again(page: Page, request: ReadRequest, version: Version, note: Note) -> tuple[Reading, list[Reread]]:
    rereads: list[Reread] = []

    def judge(question: Question) -> Verdict:
        heard = note.fields.get(question.name)
        again = reread(question, heard, version.fields.get(question.name)) if heard else None
        if again is None:
            raise _ChangedError
        rereads.append(again)
        return again.verdict

    reader = Reader(page, request, {name: heard.vetting for name, heard in note.fields.items()})
    reading = reader.read(judge, note.kind, {name: heard.lender for name, heard in note.fields.items()})
    if reading.error:
        raise _ChangedError
    return reading.model_copy(update={"recipe": note.recipe}), rereads


def _stamp(
    page: Page, substance: Substance, note: Note, reading: Reading, rereads: list[Reread] | None
) -> dict[str, object]:
    # Scripts are counted by their places, which a new script shifts.
    if (note.scripts and substance.unshown != note.unshown) or not substance.fits(page):
        return {}
    stamp: dict[str, object] = {"substance": substance.digest, "reading": reading}
    # Only a hearing knows the places of a value's rivals.
    if rereads is not None and not any(heard.rivals for heard in note.fields.values()):
        places = places_of(page, rereads)
        stamp |= {"places": places, "grounds": grounds_of(substance.skeleton(), substance, places)}
    return stamp
