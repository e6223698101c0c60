"""What a model has said of a place or a value, and which ones it has yet to be asked about."""

from collections.abc import Mapping
from dataclasses import replace

from pagewarden.messages import digest
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.fingerprints import context_at
from pagewarden.witnesses.claim import Verdict

VETOED = "a model was asked about this value, and found that it is something else"
PHOTO = "image_url"


def place_of(found: Finding) -> str:
    """Stays the same when only the value changes."""
    winner = found.verdict.winner
    return context_at(found.spot) if found.spot else digest(str(winner and winner.best.origin))


def value_key(found: Finding) -> str:
    return digest(str(found.verdict.value))


def vetted(found: Finding, answers: Mapping[str, bool]) -> Finding:
    is_photo = found.question.name == PHOTO and found.question.is_a_kinds
    is_doubted = is_photo or _differs_from_declaration(found)
    if found.verdict.winner is None or not (answers or is_doubted):
        return found
    said = answers.get(place_of(found)) if answers else None
    # A place that was doubted for its difference from the declaration is beyond doubt while the two agree.
    is_refused = said is False and not found.verdict.winner.strength("declared")
    if is_refused or (is_photo and answers.get(value_key(found)) is False):
        return Finding(found.question, Verdict("unverified", reason=VETOED), vetting="failed")
    return replace(found, vetting="passed" if said else "due" if is_doubted else None)


def _differs_from_declaration(found: Finding) -> bool:
    verdict = found.verdict
    if (
        found.spot is None
        or verdict.outcome != "arbitrated"
        or verdict.winner is None
        or verdict.winner.strength("declared")
    ):
        return False
    return any(claim.witness == "declared" for claim, _ in verdict.losers)
