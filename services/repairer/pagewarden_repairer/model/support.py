"""What the page itself says for a value that a model points at."""

import re

from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.data import Visible
from pagewarden.page.labels import Pair, pairs
from pagewarden.page.nodes import contains, name_words
from pagewarden.values.text import text_key, words
from pagewarden.witnesses.claim import Claim
from pagewarden_repairer.model.grounding import Citation, Spot
from pagewarden_repairer.model.outline import Outline
from pagewarden_repairer.model.target import Target, stems

# A free witness that is not sure of a value still backs it from this strength.
_PLAUSIBLE = 0.35
# The share of a label's words that must be the field's own.
_ALIKE = 0.5
_ANY_LABEL = re.compile(".+")
_LONGEST_LIST = 20_000


def backing_claims(target: Target, citation: Citation) -> list[Claim]:
    """The free witnesses' claims of the same value that pass every check."""
    if target.is_list:
        return []
    same = (free for free in target.free_claims if target.field.key(free.value) == citation.key(target))
    return [free for free in same if free.strength >= _PLAUSIBLE and not target.fault(free)]


def is_declared(outline: Outline, target: Target, citation: Citation) -> bool:
    """Re-reads the declaration: whether it gives a shown value too, as this field or under a key in its words."""
    if target.is_list or citation.first.origin.source != "dom":
        return False
    if any(claim.witness == "declared" for claim in backing_claims(target, citation)):
        return True
    meant = stems(target.meaning)
    for element in outline.elements:
        datum, key = element.datum, stems(name_words(element.label))
        if datum and datum.origin.source != "dom" and len(key & meant) > _ALIKE * len(key | meant):
            value = target.field.parse(datum.value, target.page)
            if value is not None and target.field.key(value) == citation.key(target):
                return True
    return False


def is_labelled(target: Target, citation: Citation) -> bool:
    """Whether the value is all that stands beside a label in the field's own words."""
    spot = citation.first
    if spot.element.datum is not None:
        label = spot.element.label
        return _names(target, label.removeprefix("link ") if spot.origin.source == "dom" else name_words(label))
    if not target.is_list and _names(target, spot.lead) and _is_all(target, spot, spot.quote + spot.rest):
        return True
    return spot.origin.node is not None and any(
        _names(target, pair.label)
        and (contains(pair.node, spot.origin.node) or contains(spot.origin.node, pair.node))
        and _is_all(target, spot, pair.value)
        for pair in _all_pairs(target.page)
    )


@computed_once
def _all_pairs(page: Page) -> list[Pair]:
    return list(pairs(page, _ANY_LABEL, _LONGEST_LIST))


def _names(target: Target, label: str) -> bool:
    said = stems(label)
    return bool(said) and len(said & target.stems) >= _ALIKE * len(said)


def _is_all(target: Target, spot: Spot, beside_label: str) -> bool:
    if target.is_list:
        return words(beside_label)[: len(words(spot.quote))] == words(spot.quote)
    if target.field.type == "text":
        return text_key(beside_label) == text_key(spot.quote)
    return target.field.parse(Visible(beside_label), target.page) == spot.value
