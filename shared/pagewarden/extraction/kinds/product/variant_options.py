"""The visible pickers that choose among variants, and what each option shows of its own."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.nearness import heading_runs, run_of
from pagewarden.extraction.documents.nodes import children, lineage, name_words, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_elsewhere
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.pickers import Option, Picker, option_of, pickers
from pagewarden.extraction.kinds.product.settled import Price
from pagewarden.extraction.kinds.product.variant_data import MOST_VARIANTS, Variant, name_key, without_label
from pagewarden.extraction.parsers import parse_url
from pagewarden.values.likeness import same_path
from pagewarden.values.money import find_amounts
from pagewarden.values.stock import is_buy_control, stock_from_text
from pagewarden.values.vocabulary import fold, matcher, phrases

_RUNS_READ = 80
_LONGEST_LABEL = 40
_MOST_LABEL_WORDS = 3
_LONGEST_BUTTON = 30
_PROMPT = re.compile(r"\W*$|\W*(?:please|select|choose|pick|bitte|choisi|selec|elige|scegli|kies|wybierz|vyberte)")
_LABEL_END = re.compile(r"[:：]")
_NOTE_END = re.compile(r" [-–—|·] |[()]")
_DISABLED = re.compile(r"(?:^|\s)(?:[\w-]{0,40}[-_])?(?<!not-)disabled(?!\S)")


def variant_pickers(page: Page) -> list[Picker]:
    """One for each trait that a buyer chooses. A theme may repeat one, or add a list of all combinations."""
    found: dict[frozenset[str], Picker] = {}
    known = [each for each in pickers(page) if each.options and _picks_a_variant(page, each.options[0].control)]
    for picker in (*known, *_plain_rows(page)):
        options = [own for each in picker.options if (own := _named(each))]
        links = (url for each in options if (url := _link(page, each)))
        if options and all(same_path(url, page.snapshot.url) for url in links):
            found.setdefault(frozenset(name_key(each.name) for each in options), Picker(picker.name, options))
    return [each for each in found.values() if each.name != "id"] or [*found.values()]


def _picks_a_variant(page: Page, first: LexborNode) -> bool:
    """By what its form, the label before its first option, or else its classes call a picker."""
    around = list(islice(lineage(first), 3))
    written = [each.attrs.sget(key) for each in around for key in ("name", "aria-label")]
    text, start = prose(page), run_of(page, first.parent if first.tag == "option" and first.parent else first)
    before = (fold(_LABEL_END.split(run[:_LONGEST_LABEL])[0]) for run in reversed(text.runs[max(0, start - 3) : start]))
    labels = (each for each in before if len(each.split()) <= _MOST_LABEL_WORDS)
    names, other = (matcher(WORDS, "options", key) for key in ("names", "other"))
    if any(each.attrs.sget("role").startswith("tab") for each in around):
        return False
    for said in (" ".join([*map(name_words, written), *map(fold, written)]), *labels):
        if other.search(said) or _is_about_delivery(said):
            return False
        if names.search(said):
            return True
    classes = (each.strip() for node in around for each in names_of(node).split("|"))
    return "id" in written or any(map(matcher(WORDS, "options", "classes").fullmatch, classes))


def _is_about_delivery(folded: str) -> bool:
    return bool(matcher(WORDS, "shipping", "delivery").search(folded))


def _plain_rows(page: Page) -> Iterator[Picker]:
    """Rows of buttons of which none is marked as chosen."""
    text, start = prose(page), min(heading_runs(page), default=0)
    taken = {
        node.mem_id for each in pickers(page) for option in each.options for node in islice(lineage(option.node), 3)
    }
    for owner in text.owners[start : start + _RUNS_READ]:
        button = next((each for each in islice(lineage(owner), 2) if each.tag == "button"), None)
        cell = button.parent if button is not None and button.parent and button.parent.tag == "li" else button
        if cell is None or (row := cell.parent) is None or row.mem_id in taken:
            continue
        taken.add(row.mem_id)
        buttons = [each.css_first("button") for each in children(row)[:MOST_VARIANTS] if each.tag == cell.tag]
        labels = {each: text.text_in(each) for each in buttons if each is not None}
        nodes = [each for each, label in labels.items() if len(label) <= _LONGEST_BUTTON and not is_buy_control(label)]
        if len(nodes) == len(buttons) > 1 and not why_elsewhere(page, row) and _picks_a_variant(page, nodes[0]):
            yield Picker("", [option_of(page, each, each, is_chosen=False) for each in nodes])


def _named(option: Option) -> Option | None:
    """The option under the name of its variant. None for a prompt, or for a link to a size guide."""
    names = matcher(WORDS, "options", "names")
    name, note = without_label(option.name), option.note
    if note and names.fullmatch(fold(name)):
        name, _, note = note.partition(" - ")
    if name.isdigit() and matcher("price_roles", "unit", "measures").fullmatch(fold(note)):
        name, note = f"{name} {note}", ""
    if not name:
        # A swatch has no words, and a radio button sends its name.
        sent = option.control.attrs.sget("value")
        written = (option.node.attrs.sget(key) for key in ("data-value", "title", "aria-label"))
        return option._replace(
            name=next(filter(None, written), "" if sent.isdigit() else sent).strip()[:_LONGEST_LABEL]
        )
    is_about_the_picker = _PROMPT.match(fold(name)) or matcher(WORDS, "options", "guides").search(fold(name))
    is_a_placeholder = fold(name) in phrases(WORDS, "declared", "placeholders") and not name.isdigit()
    return None if is_about_the_picker or is_a_placeholder else option._replace(name=name, note=note)


def _link(page: Page, option: Option) -> str | None:
    link = option.node.css_first("a[href]:not([href^='#'])")
    return parse_url(link.attrs.sget("href"), page) if link is not None else None


def shown_variant(page: Page, option: Option, price: Price | None) -> Variant:
    """What an option says of itself. That it can be chosen says nothing yet."""
    stated = {stock_from_text(part) for part in _NOTE_END.split(option.note)} - {None}
    is_struck = any(look_of(page, owner).struck for owner in _owners(page, option.node)[:1])
    is_disabled = any(
        each.attrs.sget("aria-disabled") == "true" or _DISABLED.search(each.attrs.sget("class"))
        for each in (option.node, option.control, *option.node.css("button, a")[:1])
    ) or bool(option.node.css_first("button[disabled]"))
    in_stock = False if option.is_off or is_struck or is_disabled else stated.pop() if len(stated) == 1 else None
    sku = option.control.attrs.sget("data-sku").strip() or None
    return Variant(option.name, sku, _own_price(page, option.note, price), in_stock, _link(page, option))


def _owners(page: Page, node: LexborNode) -> list[LexborNode]:
    first, end = prose(page).extents.get(node.mem_id, (0, 0))
    return prose(page).owners[first:end]


def _own_price(page: Page, note: str, price: Price | None) -> Decimal | None:
    """An amount that is all of one part of the note. With a sign or a word, it may be a surcharge or a rate."""
    amounts = [each for each in find_amounts(note, page.locale) if each.mark]
    if len(amounts) != 1 or not price or not price.is_in(amounts[0].mark):
        return None
    is_alone = note[amounts[0].start : amounts[0].end] in map(str.strip, _NOTE_END.split(note))
    return amounts[0].value if is_alone and amounts[0].value > 0 else None
