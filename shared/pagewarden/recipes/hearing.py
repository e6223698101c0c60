"""A full hearing of a page: every witness, with the site's recipe as one more. Pure; nothing is stored here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from pagewarden.errors import PageError
from pagewarden.messages import digest_of_data
from pagewarden.outcome import Reading
from pagewarden.page import Page
from pagewarden.reading.pipeline import Question, Reader, is_missed, judge_freely
from pagewarden.reading.report import Vetting
from pagewarden.recipes.findings import (
    Finding,
    agrees,
    by_example,
    by_memory,
    by_witnesses,
    taught_finding,
    unless_bystander,
    unless_stand_in,
)
from pagewarden.recipes.list_findings import list_by_example, list_by_memory, list_by_witnesses, taught_list
from pagewarden.recipes.list_teaching import from_item_selector
from pagewarden.recipes.model import FieldRecipe, Recipe, Version
from pagewarden.recipes.notes import Heard, Note, Scene
from pagewarden.recipes.selectors import selector_fault
from pagewarden.recipes.teaching import Taught, from_selector
from pagewarden.recipes.vetting import vetted
from pagewarden.request import FieldSpec, KindName, ReadRequest
from pagewarden.witnesses.claim import Value, Verdict


@dataclass(frozen=True)
class Given:
    """A field that was settled by other means, with the recipe that reproduces it."""

    taught: Taught
    rung: str
    tokens: int = 0


@dataclass
class Hearing:
    page: Page
    request: ReadRequest
    recipe: Recipe
    note: Note | None = None
    given: Mapping[str, Given] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    _vettings: dict[str, Vetting | None] = field(default_factory=dict)

    def read(self) -> Reading:
        reader = Reader(self.page, self.request, self._vettings)
        try:
            _refuse_bad_selectors(self.request.fields, "fields")
            lenders = self._lenders(reader)
        except PageError as error:
            return Reading(entity=self.request.kind, error=error.failure)
        # A watch stays of one kind, even while its page is sold out or bare.
        is_settled = self.note and self.note.is_reliable and self.recipe.owner.audience != "reads"
        kind = self.note.kind if self.note and is_settled and not untaught(self.recipe, self.request) else None
        return reader.read(self._judge, kind if kind not in ("page", "custom") else None, lenders)

    @property
    def unsettled(self) -> list[str]:
        return [name for name, found in self.findings.items() if is_missed(found.question, found.verdict)]

    @property
    def layout(self) -> Version | None:
        """The one that serves this page best; of equals, the one that served it before."""

        def merit(version: Version) -> tuple[int, bool]:
            needed = (name for name, found in self.findings.items() if found.question.is_needed)
            held = sum(version.fields.get(name) in self.findings[name].held for name in needed)
            return held, self.note is not None and self.note.recipe == self.recipe.name_of(version)

        return max(self.recipe.layouts, key=merit, default=None)

    def known(self, name: str) -> list[FieldRecipe]:
        """A field's recipes in all layouts. One that was taught displaces those that were not."""
        lesson = lesson_of(self.recipe, self.request, name) if self.recipe.owner.audience == "watch" else None
        stored = (version.fields.get(name) for version in self.recipe.layouts)
        valid = [each for each in stored if each and lesson in (None, each.lesson)]
        distinct = [each for n, each in enumerate(valid) if each not in valid[:n]]
        return [each for each in distinct if each.is_taught] or distinct

    def _lenders(self, reader: Reader) -> dict[str, KindName | None]:
        """A taught field is a kind's own only if that kind's witnesses gave the taught value."""
        lenders: dict[str, KindName | None] = {}
        pending = untaught(self.recipe, self.request)
        for name, spec in self.request.fields.items():
            if name in pending:
                offered = (each for each in reader.borrowings(name).values() if _keeps_type(each, spec))
                fitting = (each for each in offered if agrees(each, judge_freely(each), self.request.examples[name]))
                lenders[name] = next((each.lender for each in fitting), None)
            elif taught := [each for each in self.known(name) if each.is_taught]:
                lenders[name] = taught[-1].lender
        return lenders

    def _judge(self, question: Question) -> Verdict:
        found = vetted(self._find(question), self._answers(question.name))
        self._vettings[question.name] = found.vetting
        self.findings[question.name] = found
        return found.verdict

    def _find(self, question: Question) -> Finding:
        name, is_list = question.name, question.field.type == "list"
        spec, known = self.request.fields.get(name), self.known(name)
        if given := self.given.get(name):
            return self._given(question, given, known)
        if name in untaught(self.recipe, self.request):
            example = self.request.examples[name]
            return (
                list_by_example(question, example)
                if is_list
                else by_example(question, example, spec.selector if spec else None)
            )
        is_a_models = known and all(each.teacher == "model" and each.witnessed for each in known)
        # What a model taught on one page never overrules the free witnesses on another.
        if is_a_models and (free := judge_freely(question)).winner:
            return self._witnessed(question, known, free)
        if known and known[0].is_taught and not (is_list and not known[0].locators):
            return self._remembered(question, known)
        if spec and spec.selector:
            start = (
                from_item_selector(self.page, spec)
                if is_list
                else from_selector(self.page, name, question.field, spec.selector)
            )
            if start:
                return self._taught(question, start, "selector")
            if not question.is_a_kinds:
                return Finding(question, Verdict("unverified", reason="its selector finds no one value on the page"))
        return self._witnessed(question, known, judge_freely(question))

    def _witnessed(self, question: Question, known: Sequence[FieldRecipe], free: Verdict) -> Finding:
        if question.field.type == "list":
            return list_by_witnesses(question, known, free)
        found = unless_bystander(by_witnesses(question, known, free), self.last_scene(question.name))
        return unless_stand_in(found, known, self._last(question)) if self.was_held(question.name) else found

    def _given(self, question: Question, given: Given, known: Sequence[FieldRecipe]) -> Finding:
        """Unless a person taught the field otherwise, a model was asked for what the free witnesses look for."""
        spec = self.request.fields.get(question.name)
        is_witnessed = all(each.witnessed for each in known if each.is_taught) and not (spec and spec.selector)
        found = self._taught(question, given.taught, given.rung)
        kept = {"witnessed": is_witnessed, "contexts": self._answers(question.name)}
        recipe = (found.derive() or given.taught[0]).model_copy(update=kept)
        return replace(found, tokens=given.tokens, derive=lambda: recipe)

    def _answers(self, name: str) -> dict[str, bool]:
        return {key: said for each in self.known(name) for key, said in each.contexts.items()}

    def last_heard(self, name: str) -> Heard | None:
        return self.note.fields.get(name) if self.note else None

    def was_held(self, name: str) -> bool:
        heard = self.last_heard(name)
        return heard is not None and heard.was_held

    def last_scene(self, name: str) -> Scene | None:
        heard = self.last_heard(name)
        return heard.scene if heard else None

    def _last_written(self, name: str) -> JsonValue:
        heard = self.last_heard(name)
        return heard.last if heard else None

    def _last(self, question: Question) -> Value | None:
        written = self._last_written(question.name)
        return None if written is None else question.field.parse(written, self.page)

    def _taught(self, question: Question, taught: Taught, rung: str) -> Finding:
        if question.field.type == "list":
            return taught_list(question, taught, rung)
        return taught_finding(question, taught, judge_freely(question), rung)

    def _remembered(self, question: Question, known: Sequence[FieldRecipe]) -> Finding:
        last = self._last_written(question.name)
        if question.field.type == "list" or any(each.members for each in known):
            return list_by_memory(question, known, last)
        found = unless_bystander(by_memory(question, known, self._last(question)), self.last_scene(question.name))
        was_joined = isinstance(last, str) and "\n" in last
        return list_by_memory(question, known, last) if was_joined and not found.held else found


def _keeps_type(borrowed: Question, spec: FieldSpec) -> bool:
    return spec.type != "text" or borrowed.field.type == "text"


def lesson_of(recipe: Recipe, request: ReadRequest, name: str) -> str:
    """A single read's example speaks of one page; a watch's outlives an edit of its address."""
    spec, example = request.fields.get(name), request.model_dump(include={"examples": {name}})["examples"]
    definition = spec.model_dump(mode="json", exclude={"description"} if example else None) if spec else None
    return digest_of_data(definition, example, request.url if example and recipe.owner.audience == "reads" else "")


def untaught(recipe: Recipe, request: ReadRequest) -> list[str]:
    """The fields whose examples have yet to be learned."""
    if not request.examples:
        return []
    learned = {(name, each.lesson) for version in recipe.layouts for name, each in version.fields.items()}
    return [name for name in request.examples if (name, lesson_of(recipe, request, name)) not in learned]


def _refuse_bad_selectors(fields: Mapping[str, FieldSpec], path: str) -> None:
    for name, spec in fields.items():
        if spec.selector and (fault := selector_fault(spec.selector, is_inner=path != "fields")):
            raise PageError("invalid_request", f"{path}.{name}.selector: {fault}")
        _refuse_bad_selectors(spec.fields, f"{path}.{name}.fields")
