"""From cited elements to recipes, and how what those read differs from what was agreed."""

import time
from collections.abc import Mapping

from pagewarden.errors import PageError
from pagewarden.kinds.parsers import sameness
from pagewarden.recipes.examples import fitted
from pagewarden.recipes.hearing import Given, Hearing
from pagewarden.recipes.list_teaching import from_items, from_rows
from pagewarden.recipes.listing import Row
from pagewarden.recipes.revising import revise
from pagewarden.recipes.teaching import Taught, from_claims
from pagewarden.witnesses.claim import Value
from pagewarden_repairer.model.grounding import Citation
from pagewarden_repairer.model.target import Target
from pagewarden_repairer.model.voting import Agreement

NO_LOCATOR = "no locator could be written for the cited element"
_LONGEST_QUOTE = 200


def derived(target: Target, citation: Citation) -> Taught | None:
    if target.is_list:
        return _list(target, citation)
    recipe = from_claims(target.page, target.name, target.field, [citation.claim])
    return (recipe, citation.claim) if recipe else None


def _list(target: Target, citation: Citation) -> Taught | None:
    page, rows = target.page, list[Row]()
    if citation.first.origin.source != "dom":
        try:
            quoted = [{name: spot.value for name, spot in item.items()} for item in citation.items]
            return from_items(page, target.name, target.parts, list(map(dict[str, object], quoted)))
        except PageError:
            return None
    for item in citation.items:
        row = {
            name: fitted(page, target.parts[name], spot.origin.node, spot.value, spot.origin.attribute)
            for name, spot in item.items()
            if spot.origin.node is not None
        }
        if len(row) < len(item) or not all(row.values()):
            return None
        rows.append({name: spot for name, spot in row.items() if spot})
    return from_rows(page, target.parts, rows)


def differences(before: Hearing, agreed: Mapping[str, Agreement], drafts: Mapping[str, Taught]) -> dict[str, str]:
    """Reads the page as the next check would if the drafts were stored: by the recipe, with no model."""
    given = {name: Given(draft, agreed[name].rung) for name, draft in drafts.items()}
    taught = Hearing(before.page, before.request, before.recipe, before.note, given)
    taught.read()
    recipe, _ = revise(taught).applied(before.recipe, time.time(), serves_old_pages=False)
    again = Hearing(before.page, before.request, recipe)
    again.read()
    found = {name: _difference(each, again) if name in drafts else NO_LOCATOR for name, each in agreed.items()}
    return {name: difference for name, difference in found.items() if difference}


def _difference(agreement: Agreement, again: Hearing) -> str | None:
    found = again.findings.get(agreement.target.name)
    if found is None or found.verdict.value is None:
        return found.verdict.reason if found and found.verdict.reason else "the recipe reads nothing"
    value = found.verdict.value
    if _is_agreed(agreement.target, agreement.citations[0], value):
        return None
    return f"the recipe reads {str(value)[:_LONGEST_QUOTE]!r}"


def _is_agreed(target: Target, citation: Citation, value: Value) -> bool:
    if not target.is_list:
        return target.field.key(value) == citation.key(target)
    items = value if isinstance(value, list) else []
    return all(any(_holds(item, cited) for item in items) for cited in citation.values)


def _holds(item: Value, cited: Value) -> bool:
    if isinstance(item, dict) and isinstance(cited, dict):
        return all(sameness(item.get(name)) == sameness(part) for name, part in cited.items())
    return sameness(item) == sameness(cited)
