"""From a full hearing to the note by which later checks confirm it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pydantic import JsonValue
from selectolax.lexbor import LexborNode

from pagewarden.messages import digest
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.pipeline import Question
from pagewarden.reading.report import as_json
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.glance import Words, grounds_of, words_of
from pagewarden.recipes.hearing import Hearing
from pagewarden.recipes.locating import locator_for
from pagewarden.recipes.model import FieldRecipe, Recipe, Version
from pagewarden.recipes.notes import Heard, Note, request_digest
from pagewarden.recipes.places import places_of
from pagewarden.recipes.rereading import (
    Reread,
    declared_for,
    digest_of,
    digest_of_rivals,
    finders_for,
    is_awaited,
    reread,
    setting_of,
)
from pagewarden.recipes.selectors import path_selector
from pagewarden.recipes.spots import HIDDEN
from pagewarden.recipes.substance import Substance, is_token
from pagewarden.recipes.vacancy import scene_of
from pagewarden.values.currency import codes_for
from pagewarden.witnesses.claim import Candidate, Claim, Value
from pagewarden.witnesses.regions import why_elsewhere
from pagewarden.witnesses.shop.currency import mark_of_price
from pagewarden.witnesses.shop.options import options_among
from pagewarden.witnesses.shop.price import page_amounts

_ITEMS_KEPT = 10
_LONGEST_KEPT = 5000
_LARGEST_READING = 200_000
_SETTING_REACH = 30  # characters between the word and the code


def note_of(hearing: Hearing, reading: Reading, recipe: Recipe, version: Version, now: float) -> Note:
    """`recipe` and `version` are as they stand after this hearing."""
    page, fields, rereads = hearing.page, {}, list[Reread]()
    # Reading a value again replaces the claims that were heard, so all that rests on them comes first.
    scripts = _scripts_that_count(hearing)
    watched = {name: _rivals(hearing, found) for name, found in hearing.findings.items()}
    for name, found in hearing.findings.items():
        rivals = watched[name]
        known = version.fields.get(name)
        is_held = known is not None and (known in found.held or version not in hearing.recipe.versions)
        plain = _heard(hearing, found, known, is_held=is_held, is_watched=rivals is not None)
        ways = [] if _is_sought(hearing, found) else _ways(page, found, known if is_held else None)
        again = next(filter(None, (reread(found.question, plain.model_copy(update=way), known) for way in ways)), None)
        fields[name] = again.heard if again else plain
        rereads += [again._replace(claims=[*again.claims, *(rivals or ())])] if again else []
    substance = Substance(page.snapshot, scripts)
    if not (fits := substance.fits(page)):
        substance = Substance(page.snapshot, scripts := None)
    is_confirmable = page.json is None and len(rereads) == len(fields)
    may_stand = _may_stand(hearing, reading)
    places = places_of(page, rereads) if is_confirmable and may_stand and fits else None
    skeleton = substance.skeleton()
    is_contested = any(heard.outcome not in ("confirmed", "single", "absent") for heard in fields.values())
    grounds = grounds_of(skeleton, substance, places)
    words = words_of(skeleton, with_figures=is_contested) if is_confirmable else Words("", "")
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
        unshown=substance.unshown,
        places=places,
        grounds=grounds,
        reading=reading.model_copy(update={"recipe": recipe.name_of(version)}) if may_stand else None,
    )


def _is_plain(found: Finding) -> bool:
    outcome = found.verdict.outcome
    return outcome in ("confirmed", "single") or (outcome == "absent" and not found.question.is_needed)


def _claims(found: Finding) -> Sequence[Claim]:
    return found.question.inquiry.heard.get(found.question.field.name, ())


def _rivals(hearing: Hearing, found: Finding) -> Sequence[Claim] | None:
    """None if the value's own place is enough. Otherwise every finder is asked again, and these claims are watched."""
    field, winner, claims = found.question.field, found.verdict.winner, _claims(found)
    if not _is_plain(found):
        return claims
    hidden = _hidden_rivals(found)
    if winner is None:
        # Neither a button that comes to life nor a picture brings new words.
        return hidden if hidden or field.type in ("bool", "url") or _is_lost(hearing, found) else None
    if hidden and field.type in ("bool", "money"):
        return hidden
    others = [claim for claim in claims if claim.origin.source == "dom" and claim.value != winner.value]
    is_a_choice = field.type == "money" and bool(others) and _has_a_chosen_option(hearing.page)
    may_grow_in_state = field.type == "list" and (not winner.value or any(map(_is_from_a_script, claims)))
    return () if is_a_choice or may_grow_in_state or _currency_settings(hearing.page, found) else None


def _hidden_rivals(found: Finding) -> list[Claim]:
    """A change of class may show them."""
    page, value = found.question.inquiry.page, found.verdict.value
    hidden = (claim for claim in _claims(found) if claim.dismissed == HIDDEN and claim.value != value)
    return [claim for claim in hidden if claim.origin.node and not why_elsewhere(page, claim.origin.node)]


def _has_a_chosen_option(page: Page) -> bool:
    standing = [shown for shown, objection in page_amounts(page) if not objection]
    return any(is_chosen for _, is_chosen in options_among(page, standing))


def _currency_settings(page: Page, found: Finding) -> list[LexborNode]:
    """The scripts that may say what a sign of several currencies means, where nothing declares it."""
    question, winner = found.question, found.verdict.winner
    if mark_of_price not in question.field.layout or (winner and winner.strength("declared")):
        return []
    price = question.inquiry.verdict("price").winner
    codes = {code for claim in (price.claims if price else ()) for code in codes_for(claim.mark)}
    if len(codes) <= 1:
        return []
    setting = re.compile(rf"urrency.{{1,{_SETTING_REACH}}}(?:{'|'.join(codes)})\b")
    return [script for script in page.tree.tags("script") if setting.search(script.text())]


def _is_lost(hearing: Hearing, found: Finding) -> bool:
    before = hearing.last_heard(found.question.name)
    return found.verdict.winner is None and before is not None and (bool(before.value) or before.is_lost)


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
    """Those that a verdict turned on. None stands for all: a missing value or a first item could come in any."""
    places = {script.mem_id: place for place, script in enumerate(hearing.page.tree.tags("script"))}
    decisive: list[Claim] = []
    nodes: list[LexborNode | None] = []
    for found in hearing.findings.values():
        winner = found.verdict.winner
        if (found.question.is_needed and found.verdict.value in (None, [])) or _is_lost(hearing, found):
            return None
        nodes += _currency_settings(hearing.page, found)
        if is_awaited(found.question) and not winner:  # it would come back in the item's own record
            decisive += (claim for claims in found.question.inquiry.heard.values() for claim in claims)
        if found.verdict.outcome in ("arbitrated", "ambiguous") or found.question.field.type == "list":
            decisive += _claims(found)
        if winner and all(map(_is_from_a_script, winner.claims)):
            decisive += winner.claims
    nodes += [claim.origin.node for claim in decisive if _is_from_a_script(claim)]
    if any(node is None for node in nodes):  # streamed in pieces, over many scripts
        return None
    return sorted({places[node.mem_id] for node in nodes if node is not None and node.mem_id in places})


def _is_from_a_script(claim: Claim) -> bool:
    """A user's selector may point at a script's text or address."""
    origin = claim.origin
    return origin.source == "state" or (origin.source == "dom" and bool(origin.node and origin.node.tag == "script"))


def _heard(hearing: Hearing, found: Finding, known: FieldRecipe | None, *, is_held: bool, is_watched: bool) -> Heard:
    verdict, value = found.verdict, found.verdict.value
    before = hearing.last_heard(found.question.name)
    last = _kept(value) if value not in (None, []) else before.last if before else None
    return Heard(
        value="" if value is None else digest_of(value),
        outcome=verdict.outcome,
        reason=verdict.reason,
        disputed=verdict.disputed,
        vetting=found.vetting,
        declared=digest_of([claim.value for claim in declared_for(found.question, has_value=value is not None)]),
        rivals=digest_of_rivals(found.question) if is_watched else "",
        lender=found.question.lender,
        is_needed=found.question.is_needed,
        was_held=is_held if value is not None else bool(before and before.was_held),
        is_lost=_is_lost(hearing, found),
        last=last if known and (known.is_taught or found.question.field.type == "money") else None,
        scene=hearing.last_scene(found.question.name) if value is None else scene_of(found.question, value),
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
    # A declared list may gain cards, which can be links throughout.
    if is_free and field.type != "list" and (not is_shown or (is_worded and not question.is_needed)):
        yield {}
    if spot := found.spot:
        named = [each for each in held.locators if each.way in ("css", "given")] if held else []
        context = setting_of(question, spot)
        yield from ({"locator": each, "context": context} for each in named)
        if path := path_selector(spot.node):
            yield {"locator": locator_for(spot, "path", path), "context": context}
    if is_free or (held and held.witnessed):
        yield from ({"finders": [number]} for number in _backers(question, winner))
        yield {"finders": list(range(len(finders_for(question))))}


def _backers(question: Question, winner: Candidate) -> Iterator[int]:
    field = question.field
    for number, find in enumerate(finders_for(question)):
        if any(field.key(claim.value) == field.key(winner.value) for claim in question.inquiry.claims(find, field)):
            yield number
