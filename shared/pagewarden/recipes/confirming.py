"""The cheap checks: the same markup gives the same reading, and under the same wording each value is read where it was.

They can only confirm. A changed value, a new word or a failed check leads to a full hearing.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pydantic import JsonValue

from pagewarden.errors import PageError
from pagewarden.kinds.definition import Finder
from pagewarden.messages import digest
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.arbitration import arbitrate
from pagewarden.reading.pipeline import Question, Reader
from pagewarden.reading.report import as_json
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.fingerprints import context_at
from pagewarden.recipes.hearing import Hearing
from pagewarden.recipes.list_findings import list_verdict, members_for
from pagewarden.recipes.list_teaching import recall_list
from pagewarden.recipes.locating import locator_for, spots_at
from pagewarden.recipes.model import FieldRecipe, Recipe, Version
from pagewarden.recipes.notes import Heard, Note, request_digest, seal_of
from pagewarden.recipes.selectors import path_selector
from pagewarden.recipes.spots import claim_at
from pagewarden.recipes.substance import substance_of
from pagewarden.request import ReadRequest
from pagewarden.witnesses.claim import Candidate, Claim, Value, Verdict

# However still a page is, it is heard in full this often.
_FRESH_FOR = 7 * 86400
_RESTAMP_EVERY = 6 * 3600
_ITEMS_KEPT = 10
_LONGEST_KEPT = 5000
_LARGEST_READING = 200_000


class _ChangedError(Exception):
    pass


class Confirmed(NamedTuple):
    reading: Reading
    # To be stored in place of the old one.
    note: Note | None = None


def confirm(page: Page, request: ReadRequest, recipe: Recipe, note: Note, now: float) -> Confirmed | None:
    version = next((each for each in recipe.layouts if recipe.name_of(each) == note.recipe), None)
    is_fresh = now - note.at < _FRESH_FOR and note.request == _asked(request, version)
    if version is None or not is_fresh or request.debug:
        return None

    if note.reading and note.substance == substance_of(page, note.scripts).digest:
        return Confirmed(note.reading.model_copy(update={"recipe": note.recipe}))
    reading = _reread(page, request, version, note) if note.wording else None
    return Confirmed(reading, _restamped(page, note, reading, now)) if reading else None


def _restamped(page: Page, note: Note, reading: Reading, now: float) -> Note | None:
    """After its values were read again, a page's new markup may stand for them. One that always differs is let be."""
    if note.reading is None or now - note.restamped_at < _RESTAMP_EVERY:
        return None
    substance = substance_of(page, note.scripts)
    is_sound = note.scripts is None or substance.fits(page)
    stamp = {"substance": substance.digest, "reading": reading} if is_sound else {}
    return note.model_copy(update={"restamped_at": now, **stamp})


def _reread(page: Page, request: ReadRequest, version: Version, note: Note) -> Reading | None:
    def judge(question: Question) -> Verdict:
        heard = note.fields.get(question.name)
        verdict = _reheard(question, heard, version.fields.get(question.name)) if heard else None
        if verdict is None:
            raise _ChangedError
        return verdict

    try:
        seal = seal_of(page)
        if seal.wording != note.wording or note.figures not in ("", seal.figures):
            return None
        reader = Reader(page, request, {name: heard.vetting for name, heard in note.fields.items()})
        reading = reader.read(judge, note.kind, {name: h.lender for name, h in note.fields.items()})
    except (_ChangedError, PageError):
        return None
    return None if reading.error else reading.model_copy(update={"recipe": note.recipe})


def _asked(request: ReadRequest, version: Version | None) -> str:
    answers = (repr(each.contexts) for each in version.fields.values() if each.contexts) if version else ()
    return digest(request_digest(request), *answers)


def _reheard(question: Question, heard: Heard, recipe: FieldRecipe | None) -> Verdict | None:
    inquiry, field = question.inquiry, question.field
    declared = _declared(question, has_value=bool(heard.value))
    if _digest_of([claim.value for claim in declared]) != heard.declared:
        return None
    if not heard.value:
        return Verdict(heard.outcome, reason=heard.reason, disputed=heard.disputed)
    if heard.by_list and recipe:
        claim = recall_list(inquiry.page, members_for(question), recipe, recipe.locators[0])
        winner = list_verdict(question, claim).winner if claim else None
    elif heard.locator:
        claim = _located(question, heard)
        same = [each for each in declared if claim and field.key(each.value) == field.key(claim.value)]
        winner = Candidate([claim, *same]) if claim else None
    else:
        found = [claim for number in heard.finders for claim in _finders(question)[number](inquiry, field)]
        winner = arbitrate(inquiry, field, [*declared, *found]).winner
    if winner is None or _digest_of(winner.value) != heard.value:
        return None
    is_agreed = heard.outcome != "arbitrated"
    outcome = ("confirmed" if len(winner.witnesses) > 1 else "single") if is_agreed else heard.outcome
    return Verdict(outcome, winner, heard.reason, heard.disputed)


def _declared(question: Question, *, has_value: bool) -> list[Claim]:
    """An awaited value may come back in script state alone, which no wording shows."""
    field = question.field
    finders = (*field.declared, *(field.state if _is_awaited(question) and not has_value else ()))
    return [claim for find in finders for claim in find(question.inquiry, field)]


def _is_awaited(question: Question) -> bool:
    """Stock is optional, but its return is what people watch for."""
    return question.is_needed or question.field.type == "bool"


def _located(question: Question, heard: Heard) -> Claim | None:
    page = question.inquiry.page
    spots = spots_at(page, heard.locator) if heard.locator else []
    if len(spots) > 1 and heard.locator and heard.locator.way == "given":  # its one match has gained siblings
        return None
    for spot in spots:
        claim = claim_at(page, question.field, spot, heard.tolerated)
        if claim and not claim.dismissed and context_at(spot) == heard.context:
            return claim
    return None


def _finders(question: Question) -> tuple[Finder, ...]:
    return *question.field.layout, *question.field.state


def _digest_of(value: Value) -> str:
    return digest(repr(as_json(value)))


def note_of(hearing: Hearing, reading: Reading, recipe: Recipe, version: Version, now: float) -> Note:
    """`recipe` and `version` are as they stand after this hearing."""
    fields, is_confirmable, rests_on_figures = {}, hearing.page.json is None, False
    for name, found in hearing.findings.items():
        known = version.fields.get(name)
        is_held = known is not None and (known in found.held or version not in hearing.recipe.versions)
        plain = _heard(hearing, found, known, is_held=is_held)
        ways = (plain.model_copy(update=way) for way in _ways(hearing.page, found, known if is_held else None))
        way = next((each for each in ways if _reheard(found.question, each, known)), None)
        fields[name], is_confirmable = way or plain, is_confirmable and way is not None
        is_plain = found.verdict.outcome in ("confirmed", "single") or (
            found.verdict.outcome == "absent" and not found.question.is_needed
        )
        rests_on_figures = rests_on_figures or not is_plain
    seal = seal_of(hearing.page)
    return Note.model_validate(
        {
            "recipe": recipe.name_of(version),
            "request": _asked(hearing.request, version),
            "kind": reading.entity,
            "is_reliable": reading.reliable,
            "at": now,
            "wording": seal.wording if is_confirmable else "",
            "figures": seal.figures if rests_on_figures else "",
            "fields": fields,
            **_standing(hearing, reading),
        }
    )


def _standing(hearing: Hearing, reading: Reading) -> dict[str, object]:
    """A reading is a function of the markup that it rests on, so the same markup needs no parse."""
    page, scripts = hearing.page, _scripts_that_count(hearing)
    substance = substance_of(page, scripts)
    is_sound = scripts is None or substance.fits(page)
    if hearing.request.debug or not is_sound or len(reading.model_dump_json()) > _LARGEST_READING:
        return {}
    return {"substance": substance.digest, "scripts": scripts, "reading": reading}


def _scripts_that_count(hearing: Hearing) -> list[int] | None:
    """Those that a verdict turned on. None stands for all: a missing value could come back in any."""
    places = {script.mem_id: place for place, script in enumerate(hearing.page.tree.tags("script"))}
    decisive: list[Claim] = []
    for found in hearing.findings.values():
        winner = found.verdict.winner
        if found.question.is_needed and not winner:
            return None
        if _is_awaited(found.question) and not winner:  # it would come back in the item's own record
            decisive += (claim for claims in found.question.inquiry.heard.values() for claim in claims)
        if found.verdict.outcome in ("arbitrated", "ambiguous"):
            decisive += found.question.inquiry.heard.get(found.question.field.name, ())
        elif winner and all(claim.origin.source == "state" for claim in winner.claims):
            decisive += winner.claims
    nodes = [claim.origin.node for claim in decisive if claim.origin.source == "state"]
    if any(node is None for node in nodes):  # streamed in pieces, over many scripts
        return None
    return sorted({places[node.mem_id] for node in nodes if node is not None and node.mem_id in places})


def _heard(hearing: Hearing, found: Finding, known: FieldRecipe | None, *, is_held: bool) -> Heard:
    verdict, value = found.verdict, found.verdict.value
    before = hearing.note.fields.get(found.question.name) if hearing.note else None
    last = _kept(value) if value not in (None, []) else before.last if before else None
    return Heard(
        value="" if value is None else _digest_of(value),
        outcome=verdict.outcome,
        reason=verdict.reason,
        disputed=verdict.disputed,
        vetting=found.vetting,
        declared=_digest_of([claim.value for claim in _declared(found.question, has_value=value is not None)]),
        lender=found.question.lender,
        was_held=is_held if value is not None else bool(before and before.was_held),
        last=last if known and (known.is_taught or found.question.field.type == "money") else None,
        tolerated=found.tolerated,
    )


def _kept(value: Value | None) -> JsonValue:
    kept = as_json(value[:_ITEMS_KEPT] if isinstance(value, list) else value)
    return kept if len(str(kept)) <= _LONGEST_KEPT else None


def _ways(page: Page, found: Finding, held: FieldRecipe | None) -> Iterator[Mapping[str, object]]:
    """The ways in which a value might be read again, cheapest first."""
    question, winner = found.question, found.verdict.winner
    field = question.field
    if winner is None:
        # A taught value that lives in data may come back without a word changing.
        yield from [] if held and any(each.way in ("meta", "json-ld", "state") for each in held.locators) else [{}]
        return
    if held and held.members:
        yield {"by_list": True}
    is_shown = any(claim.origin.source == "dom" for claim in winner.claims)
    is_worded = field.type == "url" or (field.type == "text" and not any(map(str.isdigit, str(winner.value))))
    is_free = not (held and held.is_taught)
    if is_free and (not is_shown or (is_worded and not question.is_needed)):
        yield {}
    if spot := found.spot:
        named = [each for each in held.locators if each.way in ("css", "given")] if held else []
        placed = [locator_for(spot, "path", path)] if (path := path_selector(spot.node)) else []
        yield from ({"locator": each, "context": context_at(spot)} for each in (*named, *placed))
    if is_free or (held and held.witnessed):
        yield from ({"finders": [number]} for number in _backers(question, winner))
        yield {"finders": list(range(len(_finders(question))))}


def _backers(question: Question, winner: Candidate) -> Iterator[int]:
    field = question.field
    for number, find in enumerate(_finders(question)):
        if any(field.key(claim.value) == field.key(winner.value) for claim in find(question.inquiry, field)):
            yield number
