"""Which kind a page is read as, and which of a request's own fields are a kind's under another name."""

from functools import cached_property

from pagewarden.contracts import phases
from pagewarden.contracts.kinds import fields_of
from pagewarden.contracts.request import FieldSpec, KindName, ReadRequest
from pagewarden.errors import PageError
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Context, FieldRequest
from pagewarden.extraction.kinds.catalogue import KINDS
from pagewarden.extraction.recipes.memory import FieldMemory, new_examples
from pagewarden.extraction.resolve import first_sight
from pagewarden.extraction.witnesses.by_name import custom_field, namesake
from pagewarden.extraction.witnesses.recipe_values import agrees
from pagewarden.records.page_record import PageHistory
from pagewarden.records.recipe import Recipe

# Kinds that say nothing of what a page is about.
PLAIN_KINDS = ("page", "custom")


def settled_kind(request: ReadRequest, recipe: Recipe, previous: PageHistory | None) -> KindName | None:
    """The kind, where the page need not be asked. A watch stays of one kind, even while its page is bare."""
    if request.kind or not previous or not previous.is_reliable or previous.kind in PLAIN_KINDS:
        return request.kind
    return None if recipe.owner.audience == "reads" or new_examples(recipe, request) else previous.kind


class Classifier:
    """Reads one page as any kind, by the heuristic witnesses alone."""

    def __init__(self, page: Page, request: ReadRequest, trace: list[str]) -> None:
        self._request, self._trace = request, trace
        self.contexts = {name: Context(page, request, kind, first_sight) for name, kind in KINDS.items()}

    @cached_property
    def kind(self) -> KindName:
        """The kind that is surest of the page. An example for a kind's own field rules out the kinds that lack it."""
        request = self._request
        taught = set() if request.kind else request.examples.keys() - request.fields.keys()
        able = [name for name in KINDS if taught <= fields_of(name).keys()]
        if not able:
            raise PageError("invalid_request", f"examples: no one kind has {' and '.join(sorted(taught))}")
        scores: dict[KindName, float] = {}
        for name in able:
            if KINDS[name].could_beat(self.contexts[name], max(scores.values(), default=0)):
                scores[name] = _score(self.contexts[name])
        best = max(scores, key=scores.__getitem__)
        kind = best if scores[best] or taught else "custom"
        signs = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score)
        self._trace.append(f"classified as {kind} ({signs or 'no sign of any kind'})")
        phases.report("classify", kind)
        return kind

    def own_field(self, context: Context, name: str, memory: FieldMemory) -> FieldRequest:
        """One of the request's own fields. If it is a kind's under another name, it is read so, with all its checks."""
        spec = self._request.fields[name]
        named = ((kind, namesake(KINDS[kind], name, spec)) for kind in KINDS)
        aliases = {kind: FieldRequest(name, self.contexts[kind], field, kind) for kind, field in named if field}
        about: KindName | None = None
        if memory.has_new_example:
            about = next((kind for kind, alias in aliases.items() if self._gives_the_example(alias, spec)), None)
        elif memory.is_taught:
            about = memory.recipes[-1].alias_of
        elif aliases:
            about = self.kind if context.kind.name in PLAIN_KINDS else context.kind.name
            if about in PLAIN_KINDS:
                # On a page of no kind, a kind that has nothing to say leaves the field to be found by its name.
                kind, alias = next(iter(aliases.items()))
                about = None if context.page.is_data and not alias.context.heuristic_claims(alias.field) else kind
        if about and about in aliases:
            self._trace.append(f"{name}: read as {aliases[about].field.name} of the kind {about}")
            return aliases[about]
        return FieldRequest(name, context, custom_field(name, spec))

    def _gives_the_example(self, alias: FieldRequest, spec: FieldSpec) -> bool:
        keeps_type = spec.type != "text" or alias.field.type == "text"
        return keeps_type and agrees(alias, alias.context.verdict(alias.field.name), self._request.examples[alias.name])


def _score(context: Context) -> float:
    kind = context.kind
    return ((context.page.is_data and kind.recognise_data) or kind.recognise)(context)
