"""Reading one value again, in the way that the last full hearing found to be the cheapest."""

from collections.abc import Sequence
from typing import NamedTuple

from pagewarden.kinds.definition import Finder
from pagewarden.messages import digest
from pagewarden.page.nodes import small_box_around, text_of
from pagewarden.reading.arbitration import arbitrate, free_claims
from pagewarden.reading.pipeline import Question
from pagewarden.reading.report import as_json
from pagewarden.recipes.fingerprints import context_at
from pagewarden.recipes.list_findings import list_verdict, members_for
from pagewarden.recipes.list_teaching import recall_list
from pagewarden.recipes.locating import spots_at
from pagewarden.recipes.model import FieldRecipe
from pagewarden.recipes.notes import Heard
from pagewarden.recipes.recalling import recall
from pagewarden.recipes.spots import Spot, claim_at
from pagewarden.values.money import find_amounts
from pagewarden.witnesses.claim import Candidate, Claim, Value, Verdict


class Reread(NamedTuple):
    question: Question
    heard: Heard
    verdict: Verdict
    # All that were looked at.
    claims: Sequence[Claim]
    recipe: FieldRecipe | None


def reread(question: Question, heard: Heard, recipe: FieldRecipe | None) -> Reread | None:
    """None unless the value, its declarations and its watched rivals are as they were."""
    inquiry, field = question.inquiry, question.field
    declared = declared_for(question, has_value=bool(heard.value))
    if digest_of([claim.value for claim in declared]) != heard.declared:
        return None
    if heard.rivals and digest_of_rivals(question) != heard.rivals:
        return None
    if not heard.value:
        verdict = Verdict(heard.outcome, reason=heard.reason, disputed=heard.disputed)
        return Reread(question, heard, verdict, declared, recipe)
    found: list[Claim] = []
    if heard.by_list and recipe:
        claim = recall_list(inquiry.page, members_for(question), recipe, recipe.locators[0])
        winner = list_verdict(question, claim).winner if claim else None
    elif heard.locator:
        claim = _located(question, heard)
        if claim and recipe and recipe.is_taught and not _is_recalled(question, recipe, claim):
            return None
        found += [claim] if claim else []
        same = [each for each in declared if claim and field.key(each.value) == field.key(claim.value)]
        winner = Candidate([claim, *same]) if claim else None
    else:
        found = [claim for number in heard.finders for claim in inquiry.claims(finders_for(question)[number], field)]
        winner = arbitrate(inquiry, field, [*declared, *found]).winner
    if winner is None or digest_of(winner.value) != heard.value:
        return None
    is_agreed = heard.outcome != "arbitrated"
    outcome = ("confirmed" if len(winner.witnesses) > 1 else "single") if is_agreed else heard.outcome
    return Reread(question, heard, Verdict(outcome, winner, heard.reason, heard.disputed), [*declared, *found], recipe)


def digest_of_rivals(question: Question) -> str:
    standing = (claim for claim in free_claims(question.inquiry, question.field) if not claim.dismissed)
    return digest(repr([(claim.witness, as_json(claim.value), round(claim.strength, 2)) for claim in standing]))


def declared_for(question: Question, *, has_value: bool) -> list[Claim]:
    """An awaited value may come back in script state alone, which no wording shows."""
    field = question.field
    finders = (*field.declared, *(field.state if is_awaited(question) and not has_value else ()))
    return [claim for find in finders for claim in question.inquiry.claims(find, field)]


def is_awaited(question: Question) -> bool:
    """Stock is optional, but its return is what people watch for."""
    return question.is_needed or question.field.type == "bool"


def finders_for(question: Question) -> tuple[Finder, ...]:
    return *question.field.layout, *question.field.state


def digest_of(value: Value) -> str:
    return digest(repr(as_json(value)))


def setting_of(question: Question, spot: Spot) -> str:
    """What stands beside a value and is no wording: an amount or a class may outrank it, and a link may add to it."""
    page = question.inquiry.page
    box = small_box_around(page, spot.node)
    if question.field.type != "money":
        return digest(context_at(spot), *(link.text(strip=True) for link in box.css("a")))
    amounts = [each.value for each in find_amounts(text_of(box), page.locale) if each.mark]
    return digest(context_at(spot), repr(amounts), *(each.attrs.sget("class") for each in box.css("[class]")))


def _is_recalled(question: Question, recipe: FieldRecipe, claim: Claim) -> bool:
    """A taught value goes with its row or label, and another row may have taken its place with the same figure."""
    best = recall(question.inquiry.page, question.field, recipe).best
    return best is not None and best.claim.value == claim.value


def _located(question: Question, heard: Heard) -> Claim | None:
    page = question.inquiry.page
    spots = spots_at(page, heard.locator) if heard.locator else []
    if len(spots) > 1 and heard.locator and heard.locator.way == "given":  # its one match has gained siblings
        return None
    for spot in spots:
        claim = claim_at(page, question.field, spot, heard.tolerated)
        if claim and not claim.dismissed and setting_of(question, spot) == heard.context:
            return claim
    return None
