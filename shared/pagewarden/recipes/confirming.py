"""The cheap checks, cheapest first: the same markup; or under the same wording, the same places or the same values.

They can only confirm. A changed value, a new word or a failed check leads to a full hearing.
"""

from typing import NamedTuple

from pagewarden.errors import PageError
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.pipeline import Question, Reader
from pagewarden.recipes.glance import glance_at
from pagewarden.recipes.model import Recipe, Version
from pagewarden.recipes.notes import Note, request_digest
from pagewarden.recipes.places import places_of
from pagewarden.recipes.rereading import Reread, reread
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


def confirm(page: Page, request: ReadRequest, recipe: Recipe, note: Note, now: float) -> Confirmed | None:
    version = next((each for each in recipe.layouts if recipe.name_of(each) == note.recipe), None)
    is_fresh = now - note.at < _FRESH_FOR and not request.debug
    if version is None or not is_fresh or note.request != request_digest(request, version):
        return None
    substance = Substance(page.snapshot, note.scripts)
    standing = note.reading and note.reading.model_copy(update={"recipe": note.recipe})
    if standing and note.substance == substance.digest:
        return Confirmed(standing)
    try:
        glance = glance_at(substance, note.places) if note.wording else None
        if glance is None or glance.wording != note.wording or note.figures not in ("", glance.figures):
            return None
        # Markup that has been verified may stand for its values from then on. A page that always differs is let be.
        restamped = note.model_copy(update={"restamped_at": now})
        is_due = standing and now - note.restamped_at >= _RESTAMP_EVERY
        if standing and glance.grounds and glance.grounds == note.grounds:
            stamp: dict[str, object] = {"substance": substance.digest} if is_due and substance.fits(page) else {}
            return Confirmed(standing, restamped.model_copy(update=stamp) if is_due else None)
        reading, rereads = _read_again(page, request, version, note)
        stamp = _stamp(page, substance, reading, rereads) if is_due else {}
    except (_ChangedError, PageError):
        return None
    return Confirmed(reading, restamped.model_copy(update=stamp) if is_due else None)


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


def _stamp(page: Page, substance: Substance, reading: Reading, rereads: list[Reread]) -> dict[str, object]:
    if not substance.fits(page):
        return {}
    places = places_of(page, rereads)
    grounds = glance_at(substance, places).grounds
    return {"substance": substance.digest, "places": places, "grounds": grounds, "reading": reading}
