"""A verdict as it travels: the value as JSON, how sure it is, and the evidence."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from pydantic import JsonValue

from pagewarden.kinds.definition import Field
from pagewarden.outcome import FieldReading, Outcome
from pagewarden.values.currency import settle_currency
from pagewarden.values.number import json_number
from pagewarden.witnesses.claim import Claim, Value, Verdict
from pagewarden.witnesses.inquiry import Inquiry

# Where a value stands with the check of its context, or of its photo.
Vetting = Literal["due", "passed", "failed"]

_STARTING_CONFIDENCE: dict[Outcome, float] = {
    "confirmed": 0.9,
    "arbitrated": 0.8,
    "single": 0.6,
    "unverified": 0.3,
    "ambiguous": 0.2,
    "absent": 0,
}
_CORROBORATION = 0.05
_CONFIRMED_CONTEXT = 0.1
_CONFIRMED_PHOTO = 0.2
_MOST_TRACED_CLAIMS = 20


def as_json(value: Value | None) -> JsonValue:
    if isinstance(value, Decimal):
        return json_number(value)
    if isinstance(value, list):
        return [as_json(member) for member in value]
    if isinstance(value, dict):
        return {key: as_json(member) for key, member in value.items()}
    return value


def field_reading(inquiry: Inquiry, field: Field, verdict: Verdict, vetting: Vetting | None) -> FieldReading:
    claims = verdict.winner.claims if verdict.winner else []
    shown = next((claim for claim in claims if claim.origin.shown_in is not None), None)
    return FieldReading(
        value=as_json(verdict.value),
        outcome=verdict.outcome,
        confidence=_confidence(field, verdict, vetting),
        witnesses=verdict.winner.witnesses if verdict.winner else [],
        snippet=(shown or claims[0]).snippet if claims else None,
        currency=_currency(inquiry, field, claims) if claims and field.type == "money" else None,
        declared=any(claim.witness == "declared" for claim in claims),
        disputed=verdict.disputed,
        trace=_trace(verdict, claims) if inquiry.request.debug else {},
    )


def _confidence(field: Field, verdict: Verdict, vetting: Vetting | None) -> float:
    start, winner = _STARTING_CONFIDENCE[verdict.outcome], verdict.winner
    if winner is None:
        return start / 2 if vetting == "failed" else start
    if winner.strength("declared") and verdict.outcome != "arbitrated":
        return 1
    if vetting == "passed":
        start += _CONFIRMED_PHOTO if field.type == "url" else _CONFIRMED_CONTEXT
    is_repeated = len(winner.claims) > len(winner.witnesses)
    return round(min(1, start + field.bonus + (_CORROBORATION if is_repeated else 0)), 2)


def _currency(inquiry: Inquiry, field: Field, claims: list[Claim]) -> str | None:
    names = {own.name for own in inquiry.kind.fields}
    if {field.name, "currency"} <= names:
        code = inquiry.verdict("currency").value
        return code if isinstance(code, str) else None
    codes = {code for claim in claims if (code := settle_currency(claim.mark, inquiry.page.locale))}
    return codes.pop() if len(codes) == 1 else None


def _trace(verdict: Verdict, claims: list[Claim]) -> dict[str, JsonValue]:
    losers = sorted(verdict.losers, key=lambda loser: -loser[0].strength)[:_MOST_TRACED_CLAIMS]
    return {
        "reason": verdict.reason or None,
        "claims": [_traced(claim) for claim in claims[:_MOST_TRACED_CLAIMS]],
        "rivals": [_traced(claim) | {"lost": why} for claim, why in losers],
    }


def _traced(claim: Claim) -> dict[str, JsonValue]:
    return {
        "witness": claim.witness,
        "value": as_json(claim.value),
        "from": str(claim.origin),
        "snippet": claim.snippet,
        "strength": round(claim.strength, 2),
    }


def overall_confidence(readings: Iterable[tuple[Field, FieldReading]]) -> float:
    """A field that the page need not have, and does not have, does not count."""
    counted = [(f.weight, read.confidence) for f, read in readings if f.required or read.outcome != "absent"]
    total = sum(weight for weight, _ in counted)
    return round(sum(weight * confidence for weight, confidence in counted) / total, 2) if total else 0
