"""Which of the things that a page declares is the one that it is about."""

import html
from collections.abc import Iterator
from urllib.parse import parse_qsl

from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.heading import around_heading, heading_text, titles
from pagewarden.extraction.documents.nodes import word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.values.likeness import coverage, likeness, path_steps, same_path, split_url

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


def main_of(page: Page, types: frozenset[str]) -> list[Datum]:
    """Each declaration of the main thing, if it has one of these types, best first."""
    typed = (thing for thing in things(page) if thing.types & types)
    own = [thing for thing in typed if _ASIDES.isdisjoint(str(step).lower() for step in thing.origin.path)]
    ranked = sorted(((_fit(page, thing), thing) for thing in own[:_MOST_THINGS]), key=lambda entry: -entry[0])
    ranked = _one_of_each_group(page, ranked)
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


def group_of(thing: Datum) -> frozenset[str]:
    """The ids of the group that a thing is, or that it says it is a variant of. Its variants share one of them."""
    ids = [thing.text("inProductGroupWithID"), thing.text("isVariantOf")]
    for group in [thing] if "productgroup" in thing.types else thing.all("isVariantOf"):
        ids += [group.text(key) for key in ("@id", "productGroupID", "name")]
    return frozenset(filter(None, ids))


def _one_of_each_group(page: Page, ranked: list[tuple[float, Datum]]) -> list[tuple[float, Datum]]:
    """Variants are no rivals. The one that the address names speaks for them; or else the group, or the best fit."""
    query = set(parse_qsl(split_url(page.snapshot.url).query))

    def right_to_speak(thing: Datum) -> tuple[bool, bool]:
        own = set(parse_qsl(split_url(thing.text("offers.url", "url")).query))
        is_named = (bool(own) and own <= query) or any(value == thing.text("sku") for _, value in query)
        return is_named, "productgroup" in thing.types

    groups, kept, seen = [group_of(thing) for _, thing in ranked], [], set[str]()
    for (fit, thing), group in zip(ranked, groups, strict=True):
        if seen.isdisjoint(group):
            members = (each for (_, each), its in zip(ranked, groups, strict=True) if its & group)
            kept.append((fit, max(members, key=right_to_speak) if group else thing))
        seen |= group
    return kept


def meta_data(page: Page, *keys: str) -> Iterator[Datum]:
    for key in keys:
        for node in page.metas.get(key, [])[:1]:
            yield Datum(node.attrs.sget("content"), Origin("meta", (key,), node, "content"))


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
