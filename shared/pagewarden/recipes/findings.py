"""Settling one field with the help of what is remembered of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pagewarden.errors import PageError
from pagewarden.outcome import Outcome
from pagewarden.reading.pipeline import Question, judge_freely
from pagewarden.reading.report import Vetting
from pagewarden.recipes.data_paths import data_at
from pagewarden.recipes.examples import meanings
from pagewarden.recipes.locating import IN_THE_TREE, spots_at
from pagewarden.recipes.model import FieldRecipe
from pagewarden.recipes.notes import Scene
from pagewarden.recipes.recalling import FIRM, Recall, Sighted, claim_of_datum, recall, recall_by_locators
from pagewarden.recipes.selectors import selected
from pagewarden.recipes.spots import Spot, claim_at
from pagewarden.recipes.teaching import (
    Taught,
    from_claims,
    from_example,
    from_selector,
    from_spot,
    in_data,
    joined_texts,
    spot_of_claims,
)
from pagewarden.recipes.vacancy import was_beside, why_stand_in
from pagewarden.witnesses.claim import Candidate, Claim, Value, Verdict
from pagewarden.witnesses.regions import why_unseen

_LEAD_OF_A_LAYOUT = 1
_STANDS_FOR_NOTHING = " -–—−.…?"


@dataclass(frozen=True)
class Finding:
    question: Question
    verdict: Verdict
    # The remembered recipes that give this value by their first locator.
    held: Sequence[FieldRecipe] = ()
    # Writes a recipe for this page. It is called only when none holds.
    derive: Callable[[], FieldRecipe | None] = lambda: None
    rung: str = "witnesses"
    tokens: int = 0
    spot: Spot | None = None
    tolerated: str | None = None
    vetting: Vetting | None = None


def verdict_of(question: Question, claim: Claim, free: Verdict | None = None) -> Verdict:
    """A remembered claim passes the field's checks like any other."""
    inquiry, field = question.inquiry, question.field
    inquiry.heard.setdefault(field.name, [])
    if isinstance(claim.value, str) and not claim.value.strip(_STANDS_FOR_NOTHING):
        return Verdict("absent", reason="its place says that there is no value")
    if fault := next(filter(None, (check(inquiry, claim) for check in field.checks)), None):
        return Verdict("unverified", reason=fault, losers=[(claim, fault)])
    if free is None or free.winner is None:
        return Verdict("single", Candidate([claim]))
    if field.key(free.winner.value) != field.key(claim.value):
        reason = "the remembered place outweighs the other witnesses"
        return Verdict("arbitrated", Candidate([claim]), reason, True, [(c, reason) for c in free.winner.claims])
    winner = Candidate([claim, *free.winner.claims])
    return replace(free, winner=winner, outcome="confirmed" if len(winner.witnesses) > 1 else "single")


def by_witnesses(question: Question, known: Sequence[FieldRecipe], free: Verdict) -> Finding:
    """The free witnesses decide. Memory only chooses among values that they could not choose between."""
    page, field = question.inquiry.page, question.field
    if free.winner is None:
        backed = {field.key(c.value) for c in question.inquiry.heard.get(field.name, ()) if not c.dismissed}
        for recipe in known if free.outcome == "ambiguous" else ():
            best = recall_by_locators(page, field, recipe).best
            if best and _is_firm(best, recipe) and field.key(best.claim.value) in backed:
                verdict = verdict_of(question, best.claim)
                return Finding(question, replace(verdict, disputed=True), [recipe], spot=best.spot)
        return Finding(question, free)
    winner = free.winner
    spot = spot_of_claims(page, field, winner.claims)
    held = [recipe for recipe in known if _gives(question, recipe, winner.value, is_shown=spot is not None)]
    may_search = question.is_needed and winner.best.origin.source == "state"
    derive = partial(from_claims, page, question.name, field, winner.claims, may_search=may_search)
    return Finding(question, free, held, derive, spot=spot)


def unless_stand_in(found: Finding, known: Sequence[FieldRecipe], last: Value | None) -> Finding:
    """When a price is withdrawn, the layout witness takes the next best amount. Memory knows better."""
    winner = found.verdict.winner
    if winner is None or found.held or winner.value == last:
        return found
    why = why_stand_in(found.question, known, winner)
    return _refused(found.question, winner, why) if why else found


def unless_bystander(found: Finding, scene: Scene | None) -> Finding:
    winner = found.verdict.winner
    if winner is None or found.held or scene is None or not was_beside(found.question, winner, scene):
        return found
    return _refused(found.question, winner, "before the page was restyled, the likeliest amount was another one on it")


def _refused(question: Question, winner: Candidate, why: str) -> Finding:
    return Finding(question, Verdict("absent", reason=why, losers=[(winner.best, why)]))


def _gives(question: Question, recipe: FieldRecipe, value: Value, *, is_shown: bool) -> bool:
    page, field = question.inquiry.page, question.field
    for first in recipe.locators[:1]:
        if first.way in IN_THE_TREE:
            claims = [claim_at(page, field, spot) for spot in spots_at(page, first)]
        else:
            claims = [] if is_shown else [claim_of_datum(page, field, datum) for datum in data_at(page, first)]
        return any(claim and not claim.dismissed and field.key(claim.value) == field.key(value) for claim in claims)
    return False


def _is_firm(best: Sighted, recipe: FieldRecipe) -> bool:
    return best.own_evidence >= FIRM and recipe.locators[0] in best.locators


def by_memory(question: Question, known: Sequence[FieldRecipe], last: Value | None) -> Finding:
    """For a field that was taught. The free witnesses have a say only if they agreed with the lesson."""
    page, field = question.inquiry.page, question.field
    free = judge_freely(question) if any(recipe.witnessed for recipe in known) else None
    if joined := _joined(question, known):
        return joined
    witnessed = free.winner.best if free and free.winner else None
    recalls = [(recall(page, field, recipe, witnessed, last), recipe) for recipe in known if recipe.locators]
    found, recipe = _likeliest(question, recalls) if recalls else (Recall(None), known[0])
    best = found.best
    if free and (not recalls or _witnesses_prevail(question, free, best, recipe)):
        return unless_stand_in(by_witnesses(question, known, free), known, last)
    if (
        free
        and question.is_a_kinds
        and free.outcome == "absent"
        and best
        and _may_stand_in(question, best, recipe, last)
    ):
        return Finding(question, free)
    if best is None:
        outcome: Outcome = "ambiguous" if found.has_rivals else "unverified" if found.doubt else "absent"
        if free and question.is_a_kinds and free.winner is None and not found.has_rivals:
            return Finding(question, free)
        reason = found.doubt or "nothing on the page is like the remembered value"
        return Finding(question, Verdict(outcome, reason=reason, disputed=found.has_rivals))
    key, tolerated = field.key(best.claim.value), recipe.fingerprint.tolerated
    held = [r for each, r in recalls if each.best and field.key(each.best.claim.value) == key and _leads(each.best, r)]

    def derive() -> FieldRecipe | None:
        taught = None if best.spot else in_data(page, question.name, field, best.claim.value)
        return from_spot(page, question.name, field, best.spot, tolerated) if best.spot else taught and taught[0]

    verdict = verdict_of(question, best.claim, free)
    if verdict.disputed and question.is_a_kinds and field.type != "text" and best.claim.value != last:
        reason = "the remembered place and the other witnesses give different values"
        return Finding(question, Verdict("ambiguous", reason=reason, disputed=True))
    return Finding(question, verdict, held, derive, _rung(best), spot=best.spot, tolerated=tolerated)


def _may_stand_in(question: Question, best: Sighted, recipe: FieldRecipe, last: Value | None) -> bool:
    """When an amount goes, the one beside it takes its position, and may well share its name."""
    page, field = question.inquiry.page, question.field
    if field.type != "money" or best.claim.value == last:
        return False
    named = (spot for each in best.locators if each.way == "css" for spot in spots_at(page, each))
    if any(claim_at(page, field, spot) is None and not why_unseen(page, spot.node) for spot in named):
        return True
    is_alike = bool(best.locators) and best.found is not None and best.found.names == recipe.fingerprint.names
    return not is_alike and all(each.way == "path" for each in best.locators)


def _leads(best: Sighted, recipe: FieldRecipe) -> bool:
    return recipe.locators[0] in best.locators


def _witnesses_prevail(question: Question, free: Verdict, best: Sighted | None, recipe: FieldRecipe) -> bool:
    """A kind's rules know a sale from a stale declaration, and a buy control from a badge, as memory cannot."""
    if free.winner is None or not question.is_a_kinds or question.field.type == "text":
        return False
    placed = [each for each in recipe.locators if each.way in IN_THE_TREE]
    if best and any(each not in best.locators for each in placed):
        return True
    if best is None or not _is_firm(best, recipe) or len(free.winner.witnesses) > 1 or free.outcome == "arbitrated":
        return True
    return question.field.key(best.claim.value) == question.field.key(free.winner.value)


def _likeliest(question: Question, recalls: Sequence[tuple[Recall, FieldRecipe]]) -> tuple[Recall, FieldRecipe]:
    ranked = sorted(recalls, key=lambda entry: -(entry[0].best.evidence if entry[0].best else 0))
    best, key = ranked[0][0].best, question.field.key
    for rival in (each.best for each, _ in ranked[1:] if each.best):
        is_part = best and best.spot and rival.spot and best.spot.overlaps(rival.spot)
        is_close = best and best.evidence - rival.evidence < _LEAD_OF_A_LAYOUT
        if best and is_close and not is_part and key(rival.claim.value) != key(best.claim.value):
            return Recall(None, "two of the site's layouts give different values", has_rivals=True), ranked[0][1]
    return ranked[0]


def _rung(best: Sighted) -> str:
    ways = {locator.way for locator in best.locators}
    return "label" if ways == {"label"} else "locator" if ways else "witnesses" if best.support else "likeness"


def _joined(question: Question, known: Sequence[FieldRecipe]) -> Finding | None:
    """A user's selector that matched several elements, or whose one match has gained siblings."""
    page = question.inquiry.page
    for recipe in (each for each in known if each.locators and each.locators[0].way == "given"):
        found, selector = recipe.fingerprint, recipe.locators[0].at
        if not found.tag:
            taught = from_selector(page, question.name, question.field, selector)
            claim = taught[1] if taught else None
        else:
            spots = [] if found.is_labelled or question.is_a_kinds else selected(page, selector)
            parents = {spot.node.parent.mem_id for spot in spots if spot.node.parent}
            claim = joined_texts(page, question.field, spots) if len(parents) == 1 else None
        if claim:
            return Finding(question, verdict_of(question, claim), [recipe])
    return None


def by_example(question: Question, example: object, selector: str | None) -> Finding:
    page, field, free = question.inquiry.page, question.field, judge_freely(question)
    if free.winner and agrees(question, free, example) and not selector:
        found = by_witnesses(question, [], free)
        if found.spot or field.type != "text":
            return replace(found, derive=lambda: found.derive() or FieldRecipe(locators=[]), rung="example")
    try:
        return taught_finding(question, from_example(page, question.name, field, example, selector), free, "example")
    except PageError:
        if not agrees(question, free, example):
            raise
        return Finding(question, free, derive=lambda: FieldRecipe(locators=[]), rung="example")


def agrees(question: Question, free: Verdict, example: object) -> bool:
    field = question.field
    meant = map(field.key, meanings(question.inquiry.page, field, example))
    return free.winner is not None and field.key(free.winner.value) in meant


def taught_finding(question: Question, taught: Taught, free: Verdict, rung: str) -> Finding:
    recipe, claim = taught
    is_witnessed = free.winner is not None and question.field.key(free.winner.value) == question.field.key(claim.value)
    is_unopposed = question.is_a_kinds and free.winner is None
    recipe = recipe.model_copy(update={"witnessed": is_witnessed or is_unopposed})
    verdict = verdict_of(question, claim, free if is_witnessed else None)
    first = recipe.locators[0]
    spots = spots_at(question.inquiry.page, first) if first.way in IN_THE_TREE and recipe.fingerprint.tag else []
    spot = next((each for each in spots if claim.origin.node and each.node.mem_id == claim.origin.node.mem_id), None)
    return Finding(question, verdict, (), lambda: recipe, rung, spot=spot, tolerated=recipe.fingerprint.tolerated)
