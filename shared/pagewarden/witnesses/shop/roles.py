"""What each amount is, from the words and the markup around it."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import around_heading, main_headings
from pagewarden.page.nodes import contains, lineage, names_of, small_box_around, without_states
from pagewarden.page.prose import Prose, prose_of
from pagewarden.vocabulary import fold, meanings
from pagewarden.witnesses.regions import why_elsewhere
from pagewarden.witnesses.shop.amounts import Shown, shown_amounts
from pagewarden.witnesses.shop.relations import relate
from pagewarden.witnesses.shop.wording import (
    continues_label,
    has_unknown_words,
    is_a_rate,
    is_unknown_label,
    role_after,
    role_before,
    side_with_tax,
)

FORMER = "it is a former or list price"
NET = "it is the price before tax, beside the full one"
OBJECTIONS = {
    "former": FORMER,
    "named_former": FORMER,
    "net_of_pair": NET,
    "saving": "it is a saving",
    "charge": "it is a charge for delivery or an extra",
    "threshold": "it is a threshold",
    "instalment": "it is an instalment or a price for a period",
    "unit": "it is a price for a unit of measure",
    "conditional": "it is for members, for a quantity or under some other condition",
    "used": "it is for a used item",
    "estimate": "it is an estimate or a conversion",
    "total": "it is a total",
    "range": "it is the upper end of a range",
    "zero": "it is zero",
}
_WORDS_REACH = 70
_LONGEST_LABEL = 45
_LEVELS_NAMED = 4
_ORDER = (*OBJECTIONS, "net", "piece", "opening", "current", "regular", "price", "some_price")
_WORD = re.compile(r"[^\W\d_]{2}")

Amounts = list[tuple[Shown, str | None]]


def read_amounts(page: Page, text: Prose) -> Amounts:
    """Each amount in a text, with the reason why it is not the main item's price, if there is one."""
    amounts = shown_amounts(page, text)
    reasons = [
        "it is hidden" if look_of(page, each.node).hidden else why_elsewhere(page, each.node) for each in amounts
    ]
    name_ends = [text.span(node)[1] for node in main_headings(page) if node.mem_id in text.extents]
    for number, shown in enumerate(amounts):
        if not reasons[number]:
            # An item may be called "Gift card" or "Bread basket", so its name says nothing of an amount.
            floor = max([amounts[number - 1].end if number else 0, *(end for end in name_ends if end <= shown.start)])
            shown.ceiling = amounts[number + 1].start if number + 1 < len(amounts) else len(text.text)
            _read_role(page, text, shown, floor)
    own = [shown for shown, reason in zip(amounts, reasons, strict=True) if not reason]
    relate(text, [shown for shown in own if shown.value], page.locale)
    return [(shown, reason or OBJECTIONS.get(shown.role or "")) for shown, reason in zip(amounts, reasons, strict=True)]


def amounts_at(page: Page, node: LexborNode) -> Amounts:
    """As `read_amounts`, for the amounts in one element. Only its near surroundings are read, so this is cheap."""
    text = prose_of(small_box_around(page, node))
    start, end = text.span(node)
    return [entry for entry in read_amounts(page, text) if entry[0].start < end and entry[0].end > start]


def _read_role(page: Page, text: Prose, shown: Shown, floor: int) -> None:
    if not shown.value:
        shown.role = "zero"
    elif look_of(page, shown.node).struck or look_of(page, text.owners[text.run_at(shown.end - 1)]).struck:
        shown.role = "former"
    elif not shown.role:
        _read_words(page, text, shown, floor)


def _read_words(page: Page, text: Prose, shown: Shown, floor: int) -> None:
    reach = min(shown.ceiling, shown.end + _WORDS_REACH)
    line, line_break, _ = _seen(page, text, shown.end, reach).partition("\n")
    leads_on = not line_break and reach == shown.ceiling < len(text.text)
    follows_amount = (
        floor > 0 and not text.text[floor : shown.start].strip(" -−–") and text.text[shown.start - 1] == " "
    )
    before = _words_before(page, text, shown, floor)
    after = line.strip() or _own_next_line(page, text, shown, shown.ceiling)
    boxes = _own_box(page, text, shown, floor, shown.ceiling)
    worded = [role_before(before, follows_amount=follows_amount), role_after(after, leads_on=leads_on)]
    opens_line = not floor or "\n" in text.text[max(floor, shown.start - _WORDS_REACH) : shown.start]
    shown.with_tax = side_with_tax(before, after, opens_line=opens_line, leads_on=leads_on)
    if shown.with_tax and not opens_line and worded[0] == "net":
        # In "82 ex VAT 99 inc VAT" each amount has the words that follow it.
        worded[0] = None
    roles = [*worded, _role_by_name(boxes), "unit" if is_a_rate(before, after) else None]
    shown.role = next((role for role in _ORDER if role in roles), None)
    shown.is_worded_net = "net" in worded
    # Words on the same line, but outside the amount's own box, are as often a badge or a rating as a label.
    is_label = before.endswith(":") or _WORD.search(text.text[text.span((boxes or [shown.node])[-1])[0] : shown.start])
    if is_label and not worded[0] and is_unknown_label(before):
        shown.label = before
    # Words in an element of their own on the same line are no more a note than they are a label.
    is_attached = not line.strip() or _flows_on(text, shown, line)
    shown.has_note = is_attached and not (worded[1] or shown.with_tax) and has_unknown_words(fold(after))


def _flows_on(text: Prose, shown: Shown, line: str) -> bool:
    return contains(text.owners[text.run_at(shown.end + len(line) - len(line.lstrip()))], shown.node)


def _seen(page: Page, text: Prose, start: int, end: int) -> str:
    """A stretch of the text with its hidden words blanked out."""
    stretch = text.text[start:end]
    for number in range(text.run_at(start), text.run_at(end) + 1):
        if look_of(page, text.owners[number]).hidden:
            first = max(0, text.starts[number] - start)
            last = max(first, min(len(stretch), text.starts[number] + len(text.runs[number]) - start))
            stretch = stretch[:first] + " " * (last - first) + stretch[last:]
    return stretch


def _own_box(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> list[LexborNode]:
    """The elements around an amount that hold no other amount and few words, innermost first."""
    boxes = []
    for node in lineage(shown.node):
        start, end = text.span(node)
        is_small = end - start <= 2 * _WORDS_REACH and node.mem_id not in around_heading(page)
        if start < floor or end > ceiling or not is_small:
            break
        boxes.append(node)
    return boxes


def _words_before(page: Page, text: Prose, shown: Shown, floor: int) -> str:
    """The rest of the amount's line, or else the line above if that is its label."""
    *above, line = _seen(page, text, max(floor, shown.start - _WORDS_REACH), shown.start).split("\n")
    lead_in = line if above and continues_label(fold(above[-1]), fold(line)) else ""
    if (lead_in or not line.strip()) and above and len(above[-1]) <= _LONGEST_LABEL:
        label_start = shown.start - len(line) - 1 - len(above[-1])
        boxes = _own_box(page, text, shown, floor, shown.end + _LONGEST_LABEL)
        in_one_box = any(text.span(box)[0] == label_start for box in boxes) or shown.node.tag == "dd"
        line = f"{above[-1]} {lead_in}" if in_one_box or above[-1].endswith(":") else lead_in
    return fold(line)


def _own_next_line(page: Page, text: Prose, shown: Shown, ceiling: int) -> str:
    """What stands under an amount is about it only if the two are alone in a box."""
    for node in islice(lineage(shown.node), _LEVELS_NAMED):
        start, end = text.span(node)
        if end > shown.end:
            is_alone = start == shown.start and end <= min(ceiling, shown.end + _LONGEST_LABEL // 2)
            return _seen(page, text, shown.end, end) if is_alone else ""
    return ""


def _role_by_name(boxes: list[LexborNode]) -> str | None:
    for node in boxes[:_LEVELS_NAMED]:
        if roles := meanings(without_states(names_of(node)), "markup_names", "role"):
            role = next((role for role in roles if role in OBJECTIONS), roles[0])
            return "named_former" if role == "former" else role
    return None
