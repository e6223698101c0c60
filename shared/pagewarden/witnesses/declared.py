"""The declared witness: what JSON-LD, microdata, RDFa and meta tags say of the page's main thing."""

import html
import reprlib
from collections.abc import Iterable, Iterator

from pagewarden.kinds.definition import Field, Finder
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.data import Datum, Origin
from pagewarden.page.declarations import things
from pagewarden.page.heading import around_heading, heading_text, titles
from pagewarden.page.likeness import coverage, likeness, path_steps, same_path
from pagewarden.page.nodes import word_set
from pagewarden.values.text import clean_text
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry

# Meta tags are written for link previews and kept less carefully, so they yield to the other syntaxes.
META_STRENGTH = 0.7
MARKUP_STRENGTH = 0.85
LONGEST_SNIPPET = 200

# Properties that lead from the main thing to others.
_ASIDES = word_set(
    "itemlistelement isrelatedto issimilarto isaccessoryorsparepartfor isconsumablefor hasvariant haspart "
    "mentions hasoffercatalog addon includesobject isvariantof model"
)
_SAME_NAME = 0.8
_SOME_FIT = 0.3
_CLEAR_LEAD = 0.1
_MOST_THINGS = 200
_MOST_DECLARATIONS = 6


@computed_once
def main_things(inquiry: Inquiry) -> list[Datum]:
    """Each declaration of the thing that the page is about, best first. Empty if it declares only others."""
    return main_of(inquiry.page, inquiry.kind.schema_types)


def main_of(page: Page, types: frozenset[str]) -> list[Datum]:
    typed = (thing for thing in things(page) if thing.types & types)
    own = [thing for thing in typed if _ASIDES.isdisjoint(str(step).lower() for step in thing.origin.path)]
    ranked = sorted(((_fit(page, thing), thing) for thing in own[:_MOST_THINGS]), key=lambda entry: -entry[0])
    if not ranked:
        return []
    best_fit, best = ranked[0]
    same = [thing for _, thing in ranked if _is_same_item(page, thing, best)]
    rival_fit = next((fit for fit, thing in ranked if not any(thing is each for each in same)), None)
    if rival_fit is None:
        is_main = best_fit >= _SOME_FIT or (best_fit >= 0 and not (_name(best) and heading_text(page)))
    else:
        is_main = best_fit >= _SOME_FIT and best_fit - rival_fit >= _CLEAR_LEAD
    return sorted(same, key=lambda thing: thing.origin.source != "json-ld")[:_MOST_DECLARATIONS] if is_main else []


def _name(thing: Datum) -> str:
    return html.unescape(thing.text("name", "headline", "title"))


def _holds_heading(page: Page, thing: Datum) -> bool:
    node = thing.origin.node
    return node is not None and (node.tag == "html" or node.mem_id in around_heading(page))


def _fit(page: Page, thing: Datum) -> float:
    name, heading = _name(thing), heading_text(page)
    fits = [(likeness(name, shown) + max(coverage(name, shown), coverage(shown, name))) / 2 for shown in titles(page)]
    fit = max([likeness(name, heading), *fits]) * 0.8 + likeness(name, heading) * 0.2
    address = thing.text("url", "offers.url", "mainEntityOfPage")
    if path_steps(address):
        fit += 0.3 if same_path(address, page.snapshot.url) else -0.15
    return fit + (0.6 if _holds_heading(page, thing) else 0)


def _is_same_item(page: Page, thing: Datum, best: Datum) -> bool:
    if thing is best or _holds_heading(page, thing):
        return True
    addresses = [each.text("url", "offers.url") for each in (thing, best)]
    if all(map(path_steps, addresses)):
        return same_path(*addresses) and (thing.origin.source == "json-ld" or _name(thing) == _name(best))
    if not _name(thing) or not _name(best):
        return thing.origin.source == "json-ld" and not path_steps(addresses[0])
    if thing.origin.source == best.origin.source:
        return likeness(_name(thing), _name(best)) == 1
    return likeness(_name(thing), _name(best)) >= _SAME_NAME or _holds_heading(page, best)


def claims_from(
    inquiry: Inquiry, field: Field, data: Iterable[Datum], witness: str = "declared", strength: float = 1
) -> Iterator[Claim]:
    """A claim for each datum that parses as the field's value."""
    for datum in data:
        if (value := field.parse(datum.value, inquiry.page)) is not None:
            weight = MARKUP_STRENGTH if datum.origin.source in ("microdata", "rdfa") else 1
            yield Claim(witness, value, datum.origin, snippet_of(datum), strength * weight)


def snippet_of(datum: Datum) -> str:
    key = next((step for step in reversed(datum.origin.path) if isinstance(step, str)), "")
    return clean_text(
        f"{key}: {datum.value if isinstance(datum.value, str) else reprlib.repr(datum.value)}"[:LONGEST_SNIPPET]
    )


def declared(*paths: str) -> Finder:
    """For each declaration of the main thing, the first value at the first of these dotted paths that has one."""

    def find(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
        for thing in main_things(inquiry):
            data = (datum for path in paths for datum in thing.all(path))
            if claim := next(claims_from(inquiry, field, data), None):
                yield claim

    return find


def meta_data(page: Page, *keys: str) -> Iterator[Datum]:
    for key in keys:
        for node in page.metas.get(key, [])[:1]:
            yield Datum(node.attrs.sget("content"), Origin("meta", (key,), node, "content"))


def meta(*keys: str, strength: float = META_STRENGTH) -> Finder:
    """The first of these meta tags, by lower-case property or name, that holds a value."""

    def find(inquiry: Inquiry, field: Field) -> list[Claim]:
        return list(claims_from(inquiry, field, meta_data(inquiry.page, *keys), strength=strength))[:1]

    return find
