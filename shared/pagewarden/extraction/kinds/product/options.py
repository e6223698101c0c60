"""Amounts that belong to a choice: a size, a plan, an add-on, a row in a table of rates."""

from decimal import Decimal
from itertools import pairwise

from selectolax.lexbor import LexborNode

from pagewarden.extraction.amounts.finding import ShownAmount
from pagewarden.extraction.documents.nearness import small_boxes
from pagewarden.extraction.documents.nodes import first_class, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import Prose, prose
from pagewarden.values.money import CENT
from pagewarden.values.stock import is_buy_control
from pagewarden.values.vocabulary import matcher

LONGEST_OPTION = 160
_ROUND_CUTS = tuple(Decimal(percent) / 100 for percent in range(70, 100, 5))
_CHOSEN = ":is([checked], [selected], [aria-checked=true], [aria-selected=true], [aria-pressed=true])"


def options_among(page: Page, amounts: list[ShownAmount]) -> list[tuple[ShownAmount, bool]]:
    """Those in a picker, or in a row of like boxes with other amounts, and whether the page marks each as chosen."""
    text = prose(page)
    boxes = {shown.start: small_boxes(page, shown.node, LONGEST_OPTION) for shown in amounts}
    rows: dict[int, LexborNode] = {}
    for first, second in pairwise(amounts):
        for level, (one, other) in enumerate(zip(boxes[first.start], boxes[second.start], strict=False)):
            if one.tag != other.tag or one.mem_id == other.mem_id or first.value == second.value:
                break
            # Two bare amounts side by side are a former and a current price more often than a choice.
            if _are_alike(one, other) and (
                level > 1 or (_has_words(text, one, first) and _has_words(text, other, second))
            ):
                pairs = ((first, second, one), (second, first, other))
                rows |= {shown.start: box for shown, beside, box in pairs if not _stands_out(shown, beside)}
    choices = ((shown, rows.get(shown.start) or _control_around(text, shown, boxes[shown.start])) for shown in amounts)
    return [(shown, _is_chosen(choice)) for shown, choice in choices if choice is not None]


def is_a_plan(shown: ShownAmount, options: list[tuple[ShownAmount, bool]]) -> bool:
    """Whether an option is the only other one less a round percentage, as a subscription is. Sizes are priced apart."""
    others = [each.value for each, _ in options if each is not shown]
    is_cut = len(others) == 1 and any(abs(others[0] * share - shown.value) <= CENT for share in _ROUND_CUTS)
    return is_cut and len(shown.extra_words) > 1


def _stands_out(shown: ShownAmount, beside: ShownAmount) -> bool:
    """Lines of a price block are built alike too, but there one amount is plainly the price and the other is not."""

    def plainness(each: ShownAmount) -> int:
        if each.role in ("price", "current") or each.is_explained:
            return 3
        return 2 if each.role == "some_price" else int(not each.label)

    return plainness(shown) > plainness(beside)


def _are_alike(one: LexborNode, other: LexborNode) -> bool:
    are_siblings = one.parent is not None and other.parent is not None and one.parent.mem_id == other.parent.mem_id
    return are_siblings and first_class(one) == first_class(other)


def _has_words(text: Prose, box: LexborNode, shown: ShownAmount) -> bool:
    return len(text.text_in(box)) > shown.end - shown.start + 1


def _control_around(text: Prose, shown: ShownAmount, boxes: list[LexborNode]) -> LexborNode | None:
    for box in reversed(boxes):
        is_control = (
            box.tag in ("option", "button")
            or box.attrs.sget("role") in ("option", "radio")
            or _is_a_controls_label(box)
        )
        if box.tag == "button" and not _has_words(text, box, shown):
            return None
        if (
            is_control
            or _opens_with_tick_box(box)
            or matcher("markup_names", "control", "options").search(names_of(box))
        ):
            return None if is_buy_control(text.text[text.span(box)[0] : shown.start]) else box
    return None


def _is_a_controls_label(box: LexborNode) -> bool:
    return box.tag == "label" and ("for" in box.attrs or box.css_first("input") is not None)


def _opens_with_tick_box(box: LexborNode) -> bool:
    first = next((child for child in box.iter() if child.is_element_node), None)
    return first is not None and first.tag == "input" and first.attrs.sget("type").lower() in ("checkbox", "radio")


def _is_chosen(choice: LexborNode) -> bool:
    """A ticked box adds something to the item, where a chosen radio button is the item."""
    mark = choice.css_first(_CHOSEN)
    if mark is not None:
        return mark.attrs.sget("type").lower() != "checkbox"
    return bool(matcher("markup_names", "control", "selected").search(names_of(choice)))
