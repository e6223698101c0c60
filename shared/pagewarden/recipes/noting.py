"""From a full hearing to the note by which later checks confirm it."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import JsonValue

from pagewarden.messages import digest
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.pipeline import Question
from pagewarden.reading.report import as_json
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.fingerprints import context_at
from pagewarden.recipes.glance import Words, grounds_of, words_of
from pagewarden.recipes.hearing import Hearing
from pagewarden.recipes.locating import locator_for
from pagewarden.recipes.model import FieldRecipe, Recipe, Version
from pagewarden.recipes.notes import Heard, Note, request_digest
from pagewarden.recipes.places import places_of
from pagewarden.recipes.rereading import Reread, declared_for, digest_of, finders_for, is_awaited, reread
from pagewarden.recipes.selectors import path_selector
from pagewarden.recipes.substance import Substance, is_token
from pagewarden.witnesses.claim import Candidate, Claim, Value

_ITEMS_KEPT = 10
_LONGEST_KEPT = 5000
_LARGEST_READING = 200_000


def note_of(hearing: Hearing, reading: Reading, recipe: Recipe, version: Version, now: float) -> Note:
    """`recipe` and `version` are as they stand after this hearing."""
    page, fields, rereads = hearing.page, {}, list[Reread]()
    for name, found in hearing.findings.items():
        known = version.fields.get(name)
        is_held = known is not None and (known in found.held or version not in hearing.recipe.versions)
        plain = _heard(hearing, found, known, is_held=is_held)
        ways = [] if _is_sought(hearing, found) else _ways(page, found, known if is_held else None)
        again = next(filter(None, (reread(found.question, plain.model_copy(update=way), known) for way in ways)), None)
        fields[name] = again.heard if again else plain
        rereads += [again._replace(claims=[*again.claims, *_rivals(found)])] if again else []
    scripts = _scripts_that_count(hearing)
    if not (substance := Substance(page.snapshot, scripts)).fits(page):
        substance = Substance(page.snapshot, scripts := None)
    is_confirmable = page.json is None and len(rereads) == len(fields)
    may_stand = _may_stand(hearing, reading)
    places = places_of(page, rereads) if is_confirmable and may_stand else None
    skeleton, is_plain = substance.skeleton(), all(map(_is_plain, hearing.findings.values()))
    grounds = grounds_of(skeleton, substance, places)
    words = words_of(skeleton, with_figures=not is_plain) if is_confirmable else Words("", "")
    return Note(
        recipe=recipe.name_of(version),
        request=request_digest(hearing.request, version),
        kind=reading.entity or "custom",
        is_reliable=reading.reliable,
        at=now,
        title=digest(page.title),
        wording=words.wording,
        figures=words.figures,
        fields=fields,
        substance=substance.digest,
        scripts=scripts,
        places=places,
        grounds=grounds,
        reading=reading.model_copy(update={"recipe": recipe.name_of(version)}) if may_stand else None,
    )


def _is_plain(found: Finding) -> bool:
    outcome = found.verdict.outcome
    return outcome in ("confirmed", "single") or (outcome == "absent" and not found.question.is_needed)


def _rivals(found: Finding) -> Sequence[Claim]:
    """What a verdict that was not plain had to be weighed against."""
    return () if _is_plain(found) else found.question.inquiry.heard.get(found.question.field.name, ())


def _is_sought(hearing: Hearing, found: Finding) -> bool:
    """A missing value that someone pointed at may come back in an attribute or in data, without a word changing."""
    name = found.question.name
    spec = hearing.request.fields.get(name)
    is_taught = bool(spec and spec.selector) or any(each.is_taught for each in hearing.known(name))
    return is_taught and found.verdict.winner is None


def _may_stand(hearing: Hearing, reading: Reading) -> bool:
    """Whether the reading rests on the page's substance alone. What looks like a form's token may be a value."""
    findings = hearing.findings.values()
    nodes = (claim.origin.node for found in findings if (winner := found.verdict.winner) for claim in winner.claims)
    if any(_is_sought(hearing, found) for found in findings) or any(map(is_token, filter(None, nodes))):
        return False
    return not hearing.request.debug and len(reading.model_dump_json()) <= _LARGEST_READING


def _scripts_that_count(hearing: Hearing) -> list[int] | None:
    """Those that a verdict turned on. None stands for all: a missing value could come back in any."""
    places = {script.mem_id: place for place, script in enumerate(hearing.page.tree.tags("script"))}
    decisive: list[Claim] = []
    for found in hearing.findings.values():
        winner = found.verdict.winner
        if found.question.is_needed and not winner:
            return None
        if is_awaited(found.question) and not winner:  # it would come back in the item's own record
            decisive += (claim for claims in found.question.inquiry.heard.values() for claim in claims)
        if found.verdict.outcome in ("arbitrated", "ambiguous"):
            decisive += found.question.inquiry.heard.get(found.question.field.name, ())
        elif winner and all(map(_is_from_a_script, winner.claims)):
            decisive += winner.claims
    nodes = [claim.origin.node for claim in decisive if _is_from_a_script(claim)]
    if any(node is None for node in nodes):  # streamed in pieces, over many scripts
        return None
    return sorted({places[node.mem_id] for node in nodes if node is not None and node.mem_id in places})


def _is_from_a_script(claim: Claim) -> bool:
    """A user's selector may point at a script's text or address."""
    origin = claim.origin
    return origin.source == "state" or (origin.source == "dom" and bool(origin.node and origin.node.tag == "script"))


def _heard(hearing: Hearing, found: Finding, known: FieldRecipe | None, *, is_held: bool) -> Heard:
    verdict, value = found.verdict, found.verdict.value
    before = hearing.note.fields.get(found.question.name) if hearing.note else None
    last = _kept(value) if value not in (None, []) else before.last if before else None
    return Heard(
        value="" if value is None else digest_of(value),
        outcome=verdict.outcome,
        reason=verdict.reason,
        disputed=verdict.disputed,
        vetting=found.vetting,
        declared=digest_of([claim.value for claim in declared_for(found.question, has_value=value is not None)]),
        lender=found.question.lender,
        is_needed=found.question.is_needed,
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
        yield {}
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
        yield from ({"locator": each, "context": context_at(spot)} for each in named)
        if path := path_selector(spot.node):
            yield {"locator": locator_for(spot, "path", path), "context": context_at(spot)}
    if is_free or (held and held.witnessed):
        yield from ({"finders": [number]} for number in _backers(question, winner))
        yield {"finders": list(range(len(finders_for(question))))}


def _backers(question: Question, winner: Candidate) -> Iterator[int]:
    field = question.field
    for number, find in enumerate(finders_for(question)):
        if any(field.key(claim.value) == field.key(winner.value) for claim in question.inquiry.claims(find, field)):
            yield number
