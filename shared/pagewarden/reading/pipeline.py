"""The steps of a reading, the same for every kind."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pagewarden import phases
from pagewarden.errors import PageError
from pagewarden.kinds.catalogue import KINDS
from pagewarden.kinds.custom import custom_field, namesake
from pagewarden.kinds.definition import Field
from pagewarden.outcome import FieldReading, Reading
from pagewarden.page import Page
from pagewarden.reading.arbitration import settle_freely
from pagewarden.reading.identity import refuse_other_pages
from pagewarden.reading.report import Vetting, field_reading, overall_confidence
from pagewarden.request import FieldSpec, KindName, ReadRequest
from pagewarden.witnesses.claim import Verdict
from pagewarden.witnesses.inquiry import Inquiry

# Kinds that say nothing of what a page is about.
_PLAIN_KINDS = ("page", "custom")


class Question(NamedTuple):
    # As the request calls the field, which may differ from the name of the kind's field that serves it.
    name: str
    inquiry: Inquiry
    field: Field
    # The kind that lent its field to a custom name.
    lender: KindName | None = None

    @property
    def is_a_kinds(self) -> bool:
        return any(self.field is own for own in self.inquiry.kind.fields)

    @property
    def is_needed(self) -> bool:
        request = self.inquiry.request
        return self.field.required or self.name in request.fields or self.name in request.examples


Judge = Callable[[Question], Verdict]


def judge_freely(question: Question) -> Verdict:
    return settle_freely(question.inquiry, question.field)


def read_page(page: Page, request: ReadRequest) -> Reading:
    """First sight of a page, by the free witnesses alone. Pure, and never raises for a bad page."""
    return Reader(page, request).read(judge_freely)


class Reader:
    def __init__(self, page: Page, request: ReadRequest, vettings: Mapping[str, Vetting | None] | None = None) -> None:
        """`vettings` may still be filled in by the judge."""
        self.page, self.request, self._vettings = page, request, {} if vettings is None else vettings
        self.trace: list[str] = []
        self._inquiries: dict[KindName, Inquiry] = {}
        self._classified: KindName | None = None

    def read(
        self, judge: Judge, kind: KindName | None = None, lenders: Mapping[str, KindName | None] | None = None
    ) -> Reading:
        """`kind` and `lenders` are what is known already, and so need not be worked out from the page."""
        try:
            return self._read(judge, self.request.kind or kind or self._classify(), lenders or {})
        except PageError as error:
            return Reading(entity=self.request.kind, error=error.failure, vendor=error.vendor, trace=self.trace)

    def borrowings(self, name: str) -> dict[KindName, Question]:
        """The kinds' own fields that people would call as the request calls one of its own."""
        named = ((kind.name, namesake(kind, name, self.request.fields[name])) for kind in KINDS.values())
        return {kind: Question(name, self._as(kind), field, kind) for kind, field in named if field}

    def note(self, step: str) -> None:
        if self.request.debug:
            self.trace.append(step)

    def _read(self, judge: Judge, kind: KindName, lenders: Mapping[str, KindName | None]) -> Reading:
        def settle(inquiry: Inquiry, field: Field) -> Verdict:
            return judge(Question(field.name, inquiry, field))

        inquiry = replace(self._as(kind), settle=settle, heard={}, found={}, verdicts={})
        try:
            refuse_other_pages(inquiry)
            self.note("found no sign that this is another page than the one asked for")
            phases.report("witnesses", kind)
            settled = {f.name: (Question(f.name, inquiry, f), inquiry.verdict(f.name)) for f in inquiry.kind.fields}
        finally:
            # A judge keeps its questions. If they kept the judge, the page would wait for the garbage collector.
            inquiry.settle = settle_freely
        for name, spec in self.request.fields.items():
            if name not in settled:
                question = self._custom(inquiry, name, spec, lenders)
                settled[name] = question, judge(question)
        phases.report("arbitrate", ", ".join(name for name, (_, verdict) in settled.items() if verdict.winner))
        fields = {name: self._report(*entry) for name, entry in settled.items()}
        missing = [name for name, entry in settled.items() if is_missed(*entry)]
        phases.report("verify", f"no value for {', '.join(missing)}" if missing else "")
        if missing:
            self.note(f"not reliable without {', '.join(missing)}")
        return Reading(
            entity=kind,
            fields=fields,
            reliable=not missing and any(field.value is not None for field in fields.values()),
            confidence=overall_confidence((settled[name][0].field, field) for name, field in fields.items()),
            trace=self.trace,
        )

    def _as(self, kind: KindName) -> Inquiry:
        if kind not in self._inquiries:
            self._inquiries[kind] = Inquiry(self.page, self.request, KINDS[kind], settle_freely)
        return self._inquiries[kind]

    def _classify(self) -> KindName:
        """An example for a kind's own field rules out the kinds that lack it."""
        if self._classified is None:
            taught = set() if self.request.kind else self.request.examples.keys() - self.request.fields.keys()
            able = [name for name, kind in KINDS.items() if taught <= {field.name for field in kind.fields}]
            if not able:
                raise PageError("invalid_request", f"examples: no one kind has {' and '.join(sorted(taught))}")
            scores = {name: KINDS[name].recognise(self._as(name)) for name in able}
            best = max(scores, key=scores.__getitem__)
            self._classified = best if scores[best] or taught else "custom"
            signs = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score)
            self.note(f"classified as {self._classified} ({signs or 'no sign of any kind'})")
            phases.report("classify", self._classified)
        return self._classified

    def _custom(self, inquiry: Inquiry, name: str, spec: FieldSpec, known: Mapping[str, KindName | None]) -> Question:
        """A field that is a kind's own under another name is read as that field, with all its checks."""
        offered, about = self.borrowings(name), known.get(name)
        if offered and name not in known:
            about = self._classify() if inquiry.kind.name in _PLAIN_KINDS else inquiry.kind.name
            about = next(iter(offered)) if about in _PLAIN_KINDS else about
        if about and about in offered:
            self.note(f"{name}: read as {offered[about].field.name} of the kind {about}")
            return offered[about]
        return Question(name, inquiry, custom_field(name, spec))

    def _report(self, question: Question, verdict: Verdict) -> FieldReading:
        reading = field_reading(question.inquiry, question.field, verdict, self._vettings.get(question.name))
        self.note(f"{question.name}: {verdict.outcome}" + (f", {verdict.reason}" if verdict.reason else ""))
        as_text = question.lender and self.request.fields[question.name].type == "text"
        if as_text and not isinstance(reading.value, str | None):
            return reading.model_copy(update={"value": str(verdict.value).lower()})
        return reading


def is_missed(question: Question, verdict: Verdict) -> bool:
    if verdict.winner or not question.is_needed:
        return False
    excused = question.field.excused
    return not (verdict.outcome == "absent" and excused and excused(question.inquiry))
