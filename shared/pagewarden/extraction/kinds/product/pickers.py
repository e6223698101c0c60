"""The pickers of size, colour and the like near an item's heading, and which of their options is meant."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nearness import box_of_runs, distance, heading_runs, run_of, runs_within
from pagewarden.extraction.documents.nodes import children, lineage, name_words, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_elsewhere
from pagewarden.extraction.fields import Context, unparsed_texts
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.controls import is_in_picker
from pagewarden.values.likeness import same_path, split_url
from pagewarden.values.vocabulary import fold, matcher

_REACH = 80  # pieces of text from the heading
_BEFORE_A_NOTE = re.compile(r" [-–—|·] |[(\[（:]|, |\n|(?<=^\d\d) (?=[^\W\d])|(?<=^[SML]) (?=[^\W\d])")
_CHOSEN_STATES = ("aria-checked", "aria-selected", "aria-pressed", "aria-current")
_MARKED = (
    ":is([aria-checked], [aria-selected=true], [aria-pressed], [aria-current], [role=radio], [role=option], "
    "button[data-sku], "
    ":is(a, button, li, div, span, label):is([class*=selected], [class*=active], [class*=current]))"
)
_LONGEST_OPTION = 100
_MOST_OPTIONS = 200
_MOST_PICKERS = 40


class Option(NamedTuple):
    node: LexborNode
    # "L", and "sold out" in "L (sold out)".
    name: str
    note: str
    # What an address may call it, as `plain_id`.
    ids: frozenset[str]
    is_chosen: bool
    # The markup bars it.
    is_off: bool
    # What a form sends it by: its radio button, or else itself.
    control: LexborNode


class Picker(NamedTuple):
    # What its form or its links call it, as `plain_id`. Empty if nothing does.
    name: str
    options: list[Option]

    @property
    def chosen(self) -> Option | None:
        return next((option for option in self.options if option.is_chosen), None)


def plain_id(written: str) -> str:
    """`Extra Large` and `extra-large` are one id."""
    return "".join(filter(str.isalnum, fold(written[:_LONGEST_OPTION])))


def parameters(url: str) -> set[tuple[str, str]]:
    parts = split_url(url)
    return {*parse_qsl(parts.query), *parse_qsl(parts.fragment)}


def _may_pick(name: str) -> bool:
    return not matcher(WORDS, "parameters", "other").search(name_words(name))


@computed_once
def asked_for(context: Context) -> list[tuple[str, str]]:
    """The parameters of the watched address that may name a variant: each name as written, and its `plain_id` value."""
    return sorted((name, plain_id(value)) for name, value in parameters(context.request.url) if _may_pick(name))


def addressed_option(context: Context, picker: Picker) -> Option | None:
    """By the parameter of the picker's own name; or else by any whose value is one of its options."""
    own = {value for name, value in asked_for(context) if plain_id(name) == picker.name}
    taken = {each.name for each in pickers(context.page)}
    values = own or {value for name, value in asked_for(context) if plain_id(name) not in taken}
    found = [option for option in picker.options if option.ids & values]
    return found[0] if len(found) == 1 else None


def meant_option(context: Context, picker: Picker) -> Option | None:
    return addressed_option(context, picker) or picker.chosen


@computed_once
def pickers(page: Page) -> list[Picker]:
    return list(islice((*_selects(page), *_radio_groups(page), *_rows(page)), _MOST_PICKERS))


def _is_near(page: Page, node: LexborNode) -> bool:
    run = run_of(page, node)
    is_near = any(start <= run and distance(page, start, run) <= _REACH for start in heading_runs(page))
    return is_near and not why_elsewhere(page, node)


def _selects(page: Page) -> Iterator[Picker]:
    for select in page.elements("select"):
        name = select.attrs.sget("name")
        if _may_pick(f"{name} {select.id}") and _is_near(page, select):
            nodes = [each for n, each in enumerate(select.css("option")[:_MOST_OPTIONS]) if n or not _is_prompt(each)]
            yield Picker(plain_id(name), [option_of(page, each, each, "selected" in each.attrs) for each in nodes])


def _is_prompt(first: LexborNode) -> bool:
    """A first option that only asks for a choice has no value to send."""
    return first.attrs.sget("value") in ("", "0", "-1") and ("value" in first.attrs or "disabled" in first.attrs)


def _radio_groups(page: Page) -> Iterator[Picker]:
    groups: dict[str, list[Option]] = {}
    radios = page.inputs("radio")[:_MOST_OPTIONS]
    labels = {label.attrs.sget("for"): label for label in page.elements("label")} if radios else {}
    for radio in radios:
        around = (each for each in islice(lineage(radio), 3) if each.tag in ("label", "tr", "li"))
        around = (each for each in around if each.tag == "label" or len(each.css("input")) == 1)
        label, name = labels.get(radio.id or "-") or next(around, radio), radio.attrs.sget("name")
        if _may_pick(name) and _is_near(page, label):
            groups.setdefault(plain_id(name), []).append(option_of(page, label, radio, "checked" in radio.attrs))
    return (Picker(name, options) for name, options in groups.items())


def _rows(page: Page) -> Iterator[Picker]:
    """Rows of like buttons or links, of which the markup can mark one."""
    text, seen, headings = prose(page), set[int](), heading_runs(page)
    if not headings:
        return
    end = runs_within(page, _REACH, max(headings), range(len(text.runs))).stop
    for marked in box_of_runs(page, range(min(headings), end)).css(_MARKED):
        row = marked.parent
        if row is None or row.mem_id in seen or row.mem_id not in text.extents or not _is_near(page, marked):
            continue
        seen.add(row.mem_id)
        nodes = [each for each in children(row)[:_MOST_OPTIONS] if each.tag == marked.tag]
        if len(nodes) < 2 or row.css_first("input") or any(len(text.text_in(each)) > _LONGEST_OPTION for each in nodes):
            continue
        linked = [_linked(page, each) for each in nodes]
        names = {name for own in linked for name in own if len({other.get(name) for other in linked} - {None}) > 1}
        name = names.pop() if len(names) == 1 else ""
        is_a_control = marked.tag == "button" and marked.attrs.sget("role") != "tab"
        if _may_pick(name) and (name or is_a_control or is_in_picker(marked)):
            pairs = zip(nodes, linked, strict=True)
            yield Picker(plain_id(name), [option_of(page, n, n, _is_marked(n), own.get(name, "")) for n, own in pairs])


def _linked(page: Page, node: LexborNode) -> dict[str, str]:
    """The parameters of a link to this same page."""
    link = node.css_first("a[href]")
    address = link.attrs.sget("href") if link is not None else ""
    return (
        dict(sorted(parameters(address)))
        if not split_url(address).path or same_path(address, page.snapshot.url)
        else {}
    )


def _is_marked(node: LexborNode) -> bool:
    is_named = matcher("markup_names", "control", "selected").search(names_of(node).replace(" not selected ", " "))
    return bool(is_named) or any(node.attrs.sget(state) in ("true", "page") for state in _CHOSEN_STATES)


def option_of(page: Page, label: LexborNode, control: LexborNode, is_chosen: bool, linked: str = "") -> Option:
    text = prose(page)
    first, end = text.extents.get(label.mem_id, (0, 0))
    # Themes keep "sold out" in every label, and let a style sheet say which are read out.
    shown = (
        n for n in range(first, end) if text.owners[n].mem_id == label.mem_id or not _is_unshown(page, text.owners[n])
    )
    name, *notes = _BEFORE_A_NOTE.split("\n".join(text.runs[number] for number in shown), maxsplit=1)
    note = " ".join("".join(notes).split()).strip("()[]（） ")
    if note or split_url(page.snapshot.url).query:
        unparsed_texts(page).update(text.runs[first:end])
    written = (name, f"{name} {note}", linked, *map(control.attrs.sget, ("value", "data-value", "data-sku")))
    is_off = "disabled" in control.attrs or any(
        matcher("stock", "markup", "barred").search(names_of(each)) for each in (label, control)
    )
    return Option(
        label, name.strip(), note, frozenset(filter(None, map(plain_id, written))), is_chosen, is_off, control
    )


def _is_unshown(page: Page, node: LexborNode) -> bool:
    for_readers = matcher("markup_names", "control", "for_screen_readers").search(names_of(node))
    return bool(for_readers) or look_of(page, node).hidden
