"""From the claims of any witnesses to one verdict."""

from collections.abc import Hashable, Iterable

from pagewarden.kinds.definition import Field
from pagewarden.outcome import Outcome
from pagewarden.witnesses.claim import CLOSE, SURE, Candidate, Claim, Verdict
from pagewarden.witnesses.inquiry import Inquiry


def free_claims(inquiry: Inquiry, field: Field) -> list[Claim]:
    finders = (*field.declared, *field.state, *field.layout)
    return [claim for find in finders for claim in inquiry.claims(find, field)]


def settle_freely(inquiry: Inquiry, field: Field) -> Verdict:
    return arbitrate(inquiry, field, free_claims(inquiry, field))


def arbitrate(inquiry: Inquiry, field: Field, claims: Iterable[Claim]) -> Verdict:
    losers: list[tuple[Claim, str]] = []
    failed: list[tuple[Claim, str]] = []
    by_key: dict[Hashable, Candidate] = {}
    inquiry.heard[field.name] = sorted(claims, key=lambda claim: -claim.strength)
    for claim in inquiry.heard[field.name]:
        if claim.dismissed:
            losers.append((claim, claim.dismissed))
        elif fault := next(filter(None, (check(inquiry, claim) for check in field.checks)), None):
            failed.append((claim, fault))
        else:
            by_key.setdefault(field.key(claim.value), Candidate([])).claims.append(claim)
    candidates = list(by_key.values())
    faults = [fault for claim, fault in failed if claim.strength >= SURE]
    verdict = _decide(inquiry, field, candidates, faults)
    why = verdict.reason if verdict.outcome in ("arbitrated", "ambiguous") else "too little supports it"
    outranked = [(claim, why) for each in candidates if each is not verdict.winner for claim in each.claims]
    verdict.losers.extend([*outranked, *failed, *losers])
    return verdict


def _decide(inquiry: Inquiry, field: Field, candidates: list[Candidate], faults: list[str]) -> Verdict:
    choices = _choices(candidates)
    chosen = {id(candidate) for choice in choices for candidate in choice}
    rivals = [each for each in candidates if id(each) in chosen] or [c for c in candidates if len(c.witnesses) > 1]
    if not rivals:
        outcome: Outcome = "unverified" if faults else "absent"
        return Verdict(outcome, reason=faults[0] if faults else "no witness is sure of a value")
    common = chosen.intersection(*({id(candidate) for candidate in choice} for choice in choices))
    agreed = [each for each in rivals if id(each) in common] if choices else rivals
    if len(agreed) == 1:
        if faults:
            return Verdict("arbitrated", agreed[0], f"another value failed a check: {faults[0]}")
        return Verdict("confirmed" if len(agreed[0].witnesses) > 1 else "single", agreed[0])
    if ruling := field.rule(inquiry, rivals):
        return Verdict("arbitrated", ruling.winner, ruling.reason, ruling.disputed)
    return Verdict("ambiguous", reason="close rivals, and no rule settles them", disputed=True)


def _choices(candidates: list[Candidate]) -> list[list[Candidate]]:
    """For each witness that is sure of anything, the values that it cannot choose between."""
    choices = []
    for witness in dict.fromkeys(claim.witness for candidate in candidates for claim in candidate.claims):
        strengths = [candidate.strength(witness) for candidate in candidates]
        if (top := max(strengths)) >= SURE:
            choices.append([each for each, own in zip(candidates, strengths, strict=True) if top - own < CLOSE])
    return choices
