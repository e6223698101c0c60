"""Finding a value that someone typed in the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.claims import Value
from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.nearness import near_heading, run_of
from pagewarden.extraction.documents.nodes import HEADING_TAGS, contains, lineage, name_words, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_elsewhere
from pagewarden.extraction.features import Weights
from pagewarden.extraction.fields import Field
from pagewarden.extraction.recipes.fingerprint.surroundings import label_of
from pagewarden.extraction.recipes.learn.searches import LONGEST_RUN, SEARCHES, TEXT_ATTRIBUTES
from pagewarden.extraction.recipes.locate.location import TextLocation, location_of_run, own_runs, text_at, words_in
from pagewarden.extraction.recipes.locate.reading import claim_at
from pagewarden.values.likeness import coverage

_MOST_LOCATIONS = 200
_LEVELS_WIDENED = 3
_LONGEST_AFFIX = 40
_LAST_WORDS = re.compile(r"(?:[^\W\d_]+[^\w]*){0,3}$")
_FIRST_WORD = re.compile(r"\s*(?:[^\w\s]+|[^\W\d_]+)")
_OPENING_LABEL = re.compile(r"[^\W\d_][^\d:：]{1,48}(?::(?= )|：)")
_WEIGHTS = Weights("pagewarden.extraction.recipes", "example")


def meanings(page: Page, field: Field, typed: object) -> list[Value]:
    """The values that a person may mean by what they typed. The page decides between them."""
    found = SEARCHES[field.type].meanings(typed, field.parse(typed, page))
    return list({field.key(value): value for value in found if value is not None}.values())


def locations_showing(page: Page, field: Field, values: Sequence[Value]) -> list[TextLocation]:
    """Every place where reading gives one of the values, hidden ones too."""
    keys, found = {field.key(value) for value in values}, dict[object, TextLocation]()
    for tries in (each for value in values for each in islice(_places(page, field, value), _MOST_LOCATIONS)):
        fitting = (s for s in tries if (claim := claim_at(page, field, s)) and field.key(claim.value) in keys)
        if location := next(fitting, None):
            found.setdefault(location.mem_id, location)
    return list(found.values())


def fitted(
    page: Page, field: Field, node: LexborNode, value: Value, attribute: str | None = None
) -> TextLocation | None:
    """The location in an element where reading gives the value."""
    if isinstance(value, str) and "\n" in value:  # a location's text is one line
        return None
    whole = TextLocation(node, attribute=attribute)
    runs = [] if attribute else [TextLocation(node, n) for n in range(len(own_runs(node)))]
    for location in _with_cuts(page, field, value, [whole, *runs]):
        if (claim := claim_at(page, field, location)) and field.key(claim.value) == field.key(value):
            return location
    return None


def aptness(page: Page, name: str, location: TextLocation) -> float:
    """How likely a location that shows an example is the one that was meant."""
    label, is_labelled = label_of(location)
    called = name_words(name).strip() or name
    around = " ".join(map(names_of, islice(lineage(location.node), 2)))
    # A heading in a list item is a breadcrumb, written for search engines.
    tags = {each.tag for each in islice(lineage(location.node), _LEVELS_WIDENED)}
    whole = text_at(page, replace(location, before="", after=""))
    features = {
        "unseen": any(look_of(page, location.node)) + (location.attribute in TEXT_ATTRIBUTES),
        "elsewhere": bool(why_elsewhere(page, location.node)),
        "in_prose": len(whole) > len(text_at(page, location)) + _LONGEST_AFFIX,
        "cut_out": bool(location.after or (location.before and not is_labelled)),
        "main_heading": any(contains(heading, location.node) for heading in main_headings(page)) and "li" not in tags,
        "heading": not HEADING_TAGS.isdisjoint(tags) and "li" not in tags,
        "named_as_the_field": max(coverage(called, label) * (len(label) <= _LONGEST_AFFIX), coverage(called, around)),
        "labelled": is_labelled,
        "near_heading": near_heading(page, run_of(page, location.node)),
        "a_link": location.node.tag == "a",
    }
    return _WEIGHTS.score(features)


def _places(page: Page, field: Field, value: Value) -> Iterator[Iterator[TextLocation]]:
    """For each place that may show the value, the locations to try there, narrowest first."""
    text, search = prose(page), SEARCHES[field.type]
    yield from (iter([each]) for each in search.in_links(page, field, value))
    for number in search.likely_runs(page, value):
        owner = text.owners[number]
        for run in (run for run in own_runs(owner) if words_in(run) == text.runs[number]):
            wider = (node for node in islice(lineage(owner), _LEVELS_WIDENED) if len(text.text_in(node)) < LONGEST_RUN)
            yield _with_cuts(page, field, value, [location_of_run(run), *map(TextLocation, wider)])
    yield from (iter([each]) for each in search.in_attributes(page, value))


def _with_cuts(page: Page, field: Field, value: Value, locations: list[TextLocation]) -> Iterator[TextLocation]:
    # A figure can be read from "Weight: 12 kg" whole, but then nothing would tie it to its label.
    for location in locations[:1] if field.type != "text" and not field.checks else ():
        if not location.attribute and (label := _OPENING_LABEL.match(text_at(page, location))):
            yield replace(location, before=label[0])
    yield from locations
    for location in locations:
        text = text_at(page, location)[:LONGEST_RUN]
        for start, end in SEARCHES[field.type].stretches(page, value, text):
            lead = _LAST_WORDS.search(text[max(0, start - _LONGEST_AFFIX) : start])
            trail = _FIRST_WORD.match(text, end)
            before = (lead[0].strip() if lead else "") or text[:start].rstrip()[-1:]
            if not before.isdigit():
                yield replace(location, before=before, after=trail[0].rstrip() if trail else "")
