"""Settling a list with the help of what is remembered of it."""

from collections.abc import Sequence
from dataclasses import replace

from pagewarden.errors import PageError
from pagewarden.kinds.definition import Field
from pagewarden.kinds.parsers import sameness
from pagewarden.lists.emptiness import empty_notice, is_loading
from pagewarden.lists.entries import ListClaim
from pagewarden.reading.pipeline import Question, judge_freely
from pagewarden.recipes.examples import fitted, meanings
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.list_teaching import (
    Record,
    from_items,
    from_rows,
    members_of,
    recall_list,
    relocate_list,
    typed_records,
    under_title,
)
from pagewarden.recipes.listing import Members, Row, title_of, verified_empty
from pagewarden.recipes.model import FieldRecipe
from pagewarden.recipes.teaching import Taught
from pagewarden.witnesses.claim import Candidate, Claim, Value, Verdict

_LISTING = {
    "title": Field(name="title"),
    "url": Field(name="url", type="url"),
    "price": Field(name="price", type="money"),
}
_ITEMS_CITED = 3


def members_for(question: Question) -> Members:
    if question.field.type != "list":
        return {"": Field(name="")}
    return _LISTING if question.is_a_kinds else members_of(question.inquiry.request.fields[question.name])


def list_verdict(question: Question, claim: Claim) -> Verdict:
    """A text field whose selector matched several elements is kept as a list, and ships as lines."""
    if question.field.type != "list" and isinstance(claim.value, list):
        claim = replace(claim, value="\n".join(map(str, claim.value)))
    return Verdict("single", Candidate([claim]))


def taught_list(question: Question, taught: Taught, rung: str) -> Finding:
    recipe = taught[0].model_copy(update={"witnessed": False})
    return Finding(question, list_verdict(question, taught[1]), (), lambda: recipe, rung)


def list_by_example(question: Question, example: object) -> Finding:
    members = members_for(question)
    if question.is_a_kinds:
        listed = example if isinstance(example, list) else [example]
        example = [{"url": each} if str(each).startswith(("http", "/")) else each for each in listed]
    records = typed_records(question.name, members, example)
    if not records:
        raise PageError("invalid_request", f"examples.{question.name}: an example cannot be empty")
    free = judge_freely(question) if question.is_a_kinds else None
    if free and free.winner and all(_is_listed(question, record, free.winner.value) for record in records):
        return Finding(question, free, derive=lambda: FieldRecipe(locators=[]), rung="example")
    return taught_list(question, from_items(question.inquiry.page, question.name, members, records), "example")


def _is_listed(question: Question, record: Record, items: Value) -> bool:
    page, members = question.inquiry.page, members_for(question)
    meant = {name: set(map(sameness, meanings(page, members[name], typed))) for name, typed in record.items()}
    listed = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return any(all(sameness(item.get(name)) in keys for name, keys in meant.items()) for item in listed)


def list_by_memory(question: Question, known: Sequence[FieldRecipe], last: object) -> Finding:
    page, members = question.inquiry.page, members_for(question)
    recipes = [recipe for recipe in known if recipe.members]
    for recipe in recipes:
        if claim := recall_list(page, members, recipe, recipe.locators[0]):
            # A name may pass to another list, while the title stays with its own.
            is_retitled = claim.origin.node is not None and title_of(claim.origin.node) != recipe.fingerprint.label
            if is_retitled and (taught := under_title(page, members, recipe)) and taught[1].value != claim.value:
                return taught_list(question, taught, "label")
            return Finding(question, list_verdict(question, claim), [recipe])
    last = last.split("\n") if isinstance(last, str) else last
    for recipe in reversed(known):
        if taught := relocate_list(page, question.name, members, recipe, last):
            return taught_list(question, taught, "likeness")
        for locator in recipe.locators[1:]:
            if claim := recall_list(page, members, recipe, locator):
                return taught_list(question, (recipe.model_copy(update={"locators": [locator]}), claim), "locator")
    if question.field.type == "list" and (claim := verified_empty(page)):
        return Finding(question, list_verdict(question, claim), recipes)
    reason = "the list is still loading" if is_loading(page) else "no items were found, and the page does not say why"
    return Finding(question, Verdict("unverified", reason=reason))


def list_by_witnesses(question: Question, known: Sequence[FieldRecipe], free: Verdict) -> Finding:
    page, members, value = question.inquiry.page, members_for(question), free.value
    if free.outcome == "absent" and not is_loading(page) and not empty_notice(page):
        # A list that has shrunk may be too short to be known at first sight.
        for recipe in (each for each in known if each.members and each.locators[0].way == "css"):
            claim = recall_list(page, members, recipe, recipe.locators[0])
            if claim and claim.origin.node and title_of(claim.origin.node) == recipe.fingerprint.label != "":
                return Finding(question, list_verdict(question, claim), [recipe])
    if not value or free.winner is None:
        return Finding(question, free, known if free.winner else ())
    claims = free.winner.claims
    recalled = ((recipe, recall_list(page, members, recipe, recipe.locators[0])) for recipe in known if recipe.members)
    held = [recipe for recipe, claim in recalled if claim and claim.value == value]

    def derive() -> FieldRecipe | None:
        taught = list_from_claims(question, claims)
        return taught[0] if taught and taught[1].value == value else None

    return Finding(question, free, held, derive)


def list_from_claims(question: Question, claims: Sequence[Claim]) -> Taught | None:
    """Generalised from the first few cards of a listing."""
    page, members = question.inquiry.page, members_for(question)
    cards = next((c.entries for c in claims if isinstance(c, ListClaim) and c.origin.source == "dom"), ())
    rows: list[Row] = []
    for entry in cards[:_ITEMS_CITED]:
        cited = (
            ("url", entry.link_node, entry.url, "href"),
            ("title", entry.title_node, entry.title, None),
            ("price", entry.price_node, entry.price, None),
        )
        spots = ((name, fitted(page, members[name], node, v, at)) for name, node, v, at in cited if node and v)
        rows += [row] if (row := {name: spot for name, spot in spots if spot}) else []
    return from_rows(page, members, rows) if rows else None
