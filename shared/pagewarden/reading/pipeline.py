"""The steps of a reading, the same for every kind."""

from collections.abc import Callable

from pagewarden.errors import PageError
from pagewarden.kinds.catalogue import KINDS
from pagewarden.kinds.custom import custom_field, namesake
from pagewarden.kinds.definition import Field
from pagewarden.outcome import FieldReading, Reading
from pagewarden.page import Page
from pagewarden.reading.arbitration import settle_freely
from pagewarden.reading.identity import refuse_other_pages
from pagewarden.reading.report import field_reading, overall_confidence
from pagewarden.request import FieldSpec, KindName, ReadRequest
from pagewarden.witnesses.claim import Verdict
from pagewarden.witnesses.inquiry import Inquiry

Settle = Callable[[Inquiry, Field], Verdict]
Settled = tuple[Inquiry, Field, Verdict]

# Kinds that say nothing of what a page is about.
_PLAIN_KINDS = ("page", "custom")


def read_page(page: Page, request: ReadRequest, settle: Settle = settle_freely) -> Reading:
    """Pure, and never raises for a bad page. `settle` gathers one field's claims and arbitrates among them."""
    reader = _Reader(page, request, settle)
    try:
        return reader.read()
    except PageError as error:
        return Reading(entity=request.kind, error=error.failure, vendor=error.vendor, trace=reader.trace)
    finally:
        reader.inquiries.clear()


class _Reader:
    def __init__(self, page: Page, request: ReadRequest, settle: Settle) -> None:
        self.page, self.request, self.settle = page, request, settle
        self.inquiries: dict[KindName, Inquiry] = {}
        self.trace: list[str] = []
        self._classified: KindName | None = None

    def read(self) -> Reading:
        inquiry = self._as(self.request.kind or self._classify())
        refuse_other_pages(inquiry)
        self._note("found no sign that this is another page than the one asked for")
        settled = {field.name: (inquiry, field, inquiry.verdict(field.name)) for field in inquiry.kind.fields}
        for name, spec in self.request.fields.items():
            if name not in settled:
                settled[name] = self._custom(inquiry, name, spec)
        fields = {name: self._report(name, *entry) for name, entry in settled.items()}
        missing = [name for name, entry in settled.items() if self._is_missed(name, *entry)]
        if missing:
            self._note(f"not reliable without {', '.join(missing)}")
        return Reading(
            entity=inquiry.kind.name,
            fields=fields,
            reliable=not missing and any(field.value is not None for field in fields.values()),
            confidence=overall_confidence((settled[name][1], field) for name, field in fields.items()),
            trace=self.trace,
        )

    def _as(self, kind: KindName) -> Inquiry:
        if kind not in self.inquiries:
            self.inquiries[kind] = Inquiry(self.page, self.request, KINDS[kind], self.settle)
        return self.inquiries[kind]

    def _classify(self) -> KindName:
        if self._classified is None:
            scores = {name: kind.recognise(self._as(name)) for name, kind in KINDS.items()}
            best = max(scores, key=scores.__getitem__)
            self._classified = best if scores[best] else "custom"
            signs = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score)
            self._note(f"classified as {self._classified} ({signs or 'no sign of any kind'})")
        return self._classified

    def _custom(self, inquiry: Inquiry, name: str, spec: FieldSpec) -> Settled:
        """A field that is a kind's own under another name is read as that field, with all its checks."""
        lenders = {kind.name: field for kind in KINDS.values() if (field := namesake(kind, name, spec))}
        if lenders:
            about = self._classify() if inquiry.kind.name in _PLAIN_KINDS else inquiry.kind.name
            about = next(iter(lenders)) if about in _PLAIN_KINDS else about
            if about in lenders:
                self._note(f"{name}: read as {lenders[about].name} of the kind {about}")
                return self._as(about), lenders[about], self._as(about).verdict(lenders[about].name)
        field = custom_field(name, spec)
        return inquiry, field, self.settle(inquiry, field)

    def _report(self, name: str, inquiry: Inquiry, field: Field, verdict: Verdict) -> FieldReading:
        reading = field_reading(inquiry, field, verdict)
        self._note(f"{name}: {verdict.outcome}" + (f", {verdict.reason}" if verdict.reason else ""))
        spec = self.request.fields.get(name)
        is_borrowed = inquiry.kind.name != (self.request.kind or self._classified) or field.name != name
        if spec and is_borrowed and spec.type == "text" and not isinstance(reading.value, str | None):
            return reading.model_copy(update={"value": str(verdict.value).lower()})
        return reading

    def _is_missed(self, name: str, inquiry: Inquiry, field: Field, verdict: Verdict) -> bool:
        if verdict.winner or not (field.required or name in self.request.fields):
            return False
        return not (verdict.outcome == "absent" and field.excused and field.excused(inquiry))

    def _note(self, step: str) -> None:
        if self.request.debug:
            self.trace.append(step)
