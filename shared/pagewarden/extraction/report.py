"""From verdicts to the reading that travels: each value as JSON, how sure it is, and the evidence."""

from collections.abc import Mapping

from pydantic import JsonValue

from pagewarden.contracts import phases
from pagewarden.contracts.reading import FieldReading, Outcome, Reading
from pagewarden.contracts.request import KindName
from pagewarden.extraction.claims import MEMORY, Claim, Verdict, as_json
from pagewarden.extraction.fields import Context, Field
from pagewarden.extraction.result import FieldResult
from pagewarden.records.page_record import Vetting
from pagewarden.values.currency import local_currency, settle_currency
from pagewarden.values.locale import SiteLocale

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
_FOREIGN_CURRENCY = 0.8
_MOST_TRACED_CLAIMS = 20


def reading_of(kind: KindName, results: Mapping[str, FieldResult], trace: list[str] | None) -> Reading:
    """`trace` is what has been done so far, or None unless the request asks for that."""
    fields = {name: _field_reading(result) for name, result in results.items()}
    missed = ", ".join(name for name, result in results.items() if result.is_missed)
    phases.report("verify", missed and f"no value for {missed}")
    if trace is not None:
        trace += (", ".join(filter(None, (f"{n}: {r.verdict.outcome}", r.verdict.reason))) for n, r in results.items())
        trace += [f"not reliable without {missed}"] if missed else []
    # A field that the page need not have, and does not have, does not count.
    counted = [
        (result.wanted.field.weight, fields[name].confidence)
        for name, result in results.items()
        if result.wanted.field.required or result.verdict.outcome != "absent"
    ]
    total = sum(weight for weight, _ in counted)
    return Reading(
        entity=kind,
        fields=fields,
        reliable=not missed and any(each.verdict.winner for each in results.values() if not each.wanted.field.is_extra),
        confidence=round(sum(weight * confidence for weight, confidence in counted) / total, 2) if total else 0,
        trace=trace or [],
    )


def _field_reading(result: FieldResult) -> FieldReading:
    (_, context, field, alias_of), verdict, spec = result.wanted, result.verdict, result.wanted.spec
    is_wanted_as_text = alias_of and spec and spec.type == "text" and not isinstance(verdict.value, str | None)
    claims = verdict.winner.claims if verdict.winner else []
    shown = next((claim for claim in claims if claim.origin.shown_in is not None), None)
    is_money = field.type == "money"
    currency = _currency(context, field, claims) if claims and is_money else None
    reading = FieldReading(
        value=str(verdict.value).lower() if is_wanted_as_text else as_json(verdict.value),
        outcome=verdict.outcome,
        confidence=_confidence(field, verdict, result.vetting),
        witnesses=verdict.winner.witnesses if verdict.winner else [],
        snippet=(shown or claims[0]).snippet if claims else None,
        currency=currency,
        mark=next((claim.mark for claim in claims if claim.mark), None) if is_money and not currency else None,
        declared=any(claim.source == "declared" for claim in claims),
        disputed=verdict.disputed,
        text_notes=field.text_notes(context) if field.text_notes and claims and claims[0].witness != MEMORY else None,
        awaited=bool(claims and field.is_awaited and field.is_awaited(context, claims[0])),
        trace=_trace(verdict, claims) if context.request.debug else {},
    )
    code = verdict.value if field.name == "currency" and result.wanted.is_kinds_own else currency
    return _noting_foreign(reading, code, context.page.locale) if isinstance(code, str) else reading


def _noting_foreign(reading: FieldReading, code: str, locale: SiteLocale) -> FieldReading:
    """A currency from outside the site's country may be a template's default, or meant for another visitor."""
    local = local_currency(locale)
    if local in (None, code):
        return reading
    snippet = f"{reading.snippet} [in {code}, but the site's country, {locale.territory}, uses {local}]"
    confidence = round(reading.confidence * _FOREIGN_CURRENCY, 2)
    return reading.model_copy(update={"snippet": snippet, "confidence": confidence})


def _confidence(field: Field, verdict: Verdict, vetting: Vetting | None) -> float:
    start, winner = _STARTING_CONFIDENCE[verdict.outcome], verdict.winner
    if field.is_occasional and verdict.outcome == "absent":
        # Having none is an answer here, and the notifier knows that by its confidence.
        return _STARTING_CONFIDENCE["single"]
    if winner is None:
        return start / 2 if vetting == "failed" else start
    if winner.best.source == "declared" and verdict.outcome != "arbitrated":
        return 1
    if vetting == "passed":
        start += _CONFIRMED_PHOTO if field.type == "url" else _CONFIRMED_CONTEXT
    is_repeated = sum(claim.witness != MEMORY for claim in winner.claims) > len(winner.witnesses)
    return round(min(1, start + field.bonus + (_CORROBORATION if is_repeated else 0)), 2)


def _currency(context: Context, field: Field, claims: list[Claim]) -> str | None:
    names = {own.name for own in context.kind.fields}
    if {field.name, "currency"} <= names:
        code = context.verdict("currency").value
        return code if isinstance(code, str) else None
    codes = {code for claim in claims if (code := settle_currency(claim.mark, context.page.locale))}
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
        **({"features": [name for name, amount in claim.features.items() if amount]} if claim.features else {}),
    }
