"""The item's own buy controls, and the lines of text that stand where its stock would be told."""

from enum import Enum, auto
from itertools import groupby, islice
from math import inf
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.heading import heading_text, main_headings
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nearness import (
    distance,
    heading_runs,
    near_heading,
    run_of,
    runs_within,
    small_boxes,
)
from pagewarden.extraction.documents.nodes import HEADING_TAGS, children, first_class, lineage, names_of, without_states
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.extraction.fields import unparsed_texts
from pagewarden.extraction.kinds.product.controls import Control, buy_controls, is_in_picker, submit_buttons
from pagewarden.extraction.kinds.product.price import price_claims
from pagewarden.extraction.objections import AmountRole
from pagewarden.values.likeness import coverage
from pagewarden.values.money import find_amounts
from pagewarden.values.stock import is_buy_control, stock_from_text
from pagewarden.values.vocabulary import fold, matcher

# In pieces of text.
CONTROL_REACH = 12
HEADING_REACH = 60
_JUST_AFTER = 2
_FEW_RUNS = 3
_LEVELS_NAMED = 2
# In characters.
_LONGEST_LINE = 120
_LONGEST_OFFER = 300
_NAMES_THE_ITEM = 0.6
_NOT_STATEMENTS = frozenset(("a", "button", "label", "legend", "option", "select", "summary", "h1", "th", "dt"))


class Place(Enum):
    NAMED = auto()  # the markup calls it the stock
    BETWEEN = auto()  # between the price and the buy control
    BESIDE = auto()  # between the heading and the price, or just after the control


class Line(NamedTuple):
    node: LexborNode
    words: str
    place: Place
    runs: range
    # Of its element, and of a small one around that.
    names: str


@computed_once
def own_controls(page: Page) -> list[Control]:
    """The control nearest to the heading, and those right beside it. One that buys another offer is not among them."""
    controls = [control for control in buy_controls(page) if not _buys_another_offer(page, control)]
    outside_rows = [control for control in controls if offer_row(page, control.node) is None]
    placed = [(run_of(page, control.node), control) for control in outside_rows or controls]
    if not placed or not main_headings(page):
        return []
    nearest = max((run for run, _ in placed), key=lambda run: near_heading(page, run))
    own = [control for run, control in placed if distance(page, run, nearest) <= CONTROL_REACH]
    # Where there are only rows of sellers or sizes, any one that can be bought will do.
    return own if outside_rows else [each for each in controls if each.buys and not each.disabled][:1] or own


@computed_once
def _amount_runs(page: Page) -> dict[int, bool]:
    """The runs in which amounts are shown, and whether each is for a used item."""
    shown = (claim for claim in price_claims(page) if claim.origin.node and not why_unseen(page, claim.origin.node))
    return {run_of(page, each.origin.node): each.objection is AmountRole.USED for each in shown if each.origin.node}


@computed_once
def _amounts_in(page: Page, box: LexborNode) -> list[int]:
    return [run for run in range(*prose(page).extents.get(box.mem_id, (0, 0))) if run in _amount_runs(page)]


def _buys_another_offer(page: Page, control: Control) -> bool:
    """Its box has a price of its own: for a used item, under a heading of its own, or after the item's refusal."""
    text, at = prose(page), run_of(page, control.node)
    for box in small_boxes(page, control.node, _LONGEST_OFFER)[1:] if control.buys else ():
        if not (amounts := [run for run in _amounts_in(page, box) if run < at]):
            continue
        first, heading = text.extents[box.mem_id][0], min(heading_runs(page), default=0)
        if all(_amount_runs(page)[run] for run in amounts):
            return True
        if first == amounts[0] or coverage(heading_text(page), text.runs[first]) >= _NAMES_THE_ITEM:
            continue
        is_headed = any(each.tag in HEADING_TAGS for each in islice(lineage(text.owners[first]), _LEVELS_NAMED))
        before = range(max(heading + 1, first - CONTROL_REACH), first)
        said = (run for run in before if stock_from_text(text.runs[run]) is False)
        is_barred = any(each.disabled and run_of(page, each.node) in before for each in buy_controls(page))
        if is_barred or any(not why_unseen(page, text.owners[run]) for run in said):
            return True
        if is_headed and stock_from_text(text.runs[first]) is None and not _is_price_label(text.runs[first]):
            return True
    return False


def _is_price_label(words: str) -> bool:
    return any(matcher("price_roles", "before", key).search(fold(words)) for key in ("price", "current"))


@computed_once
def offer_row(page: Page, node: LexborNode) -> LexborNode | None:
    """The row around a node, if it is one of several alike that each have a price: a seller's, or a size's."""
    for box in small_boxes(page, node, _LONGEST_OFFER):
        if box.parent is not None and (box.tag in ("tr", "li") or first_class(box)) and _amounts_in(page, box):
            alike = (
                each for each in children(box.parent) if (each.tag, first_class(each)) == (box.tag, first_class(box))
            )
            texts = {prose(page).text_in(each) for each in islice(alike, CONTROL_REACH) if _is_offer(page, each)}
            if len(texts) > 1:
                return box
    return None


@computed_once
def is_of_another_offer(page: Page, node: LexborNode) -> bool:
    """Whether wording stands in one of several priced rows, or in a priced box of its own after the buy control."""
    text, last = prose(page), max((run_of(page, each.node) for each in own_controls(page)), default=inf)
    later = (box for box in small_boxes(page, node, _LONGEST_OFFER) if text.extents.get(box.mem_id, (0, 0))[0] > last)
    is_priced_before = any(run < last for run in _amount_runs(page))
    return offer_row(page, node) is not None or (
        is_priced_before and any(_amounts_in(page, box) for box in islice(later, 1, 3))
    )


def _is_offer(page: Page, row: LexborNode) -> bool:
    text = prose(page)
    runs = range(*text.extents.get(row.mem_id, (0, 0))) if len(text.text_in(row)) <= _LONGEST_OFFER else ()
    is_stated = any(is_buy_control(text.runs[run]) or stock_from_text(text.runs[run]) is not None for run in runs)
    return is_stated and bool(_amounts_in(page, row))


def names_around(node: LexborNode) -> str:
    return "|".join(map(names_of, islice(lineage(node), _LEVELS_NAMED)))


@computed_once
def stock_lines(page: Page) -> list[Line]:
    """The short visible lines from the heading to the buy control. Links, labels, options and prices are left out."""
    text, (read, between, beside) = prose(page), _stretches(page)
    lines = []
    for (box, _), group in groupby((n for n in read if _may_state(page, n)), lambda n: _line_of(page, n)):
        numbers = list(group)
        node, words = text.owners[numbers[0]], " ".join(text.runs[number] for number in numbers)
        named = box or matcher("stock", "count", "before").fullmatch(fold(label_of(page, numbers[0], words)))
        if named or (numbers[0] in beside and len(words) <= _LONGEST_LINE and not has_amount(page, words)):
            place = Place.NAMED if named else Place.BETWEEN if numbers[0] in between else Place.BESIDE
            names = "|".join(map(names_of, small_boxes(page, node, _LONGEST_OFFER)[:_LEVELS_NAMED]))
            lines.append(Line(node, words, place, range(numbers[0], numbers[-1] + 1), names))
            unparsed_texts(page).update(text.runs[n] for n in numbers if any(map(str.isalpha, words)) or named)
    return lines


def label_of(page: Page, number: int, words: str) -> str:
    """What stands before a line's colon, or in the cell before it. `number` is the line's first run."""
    text = prose(page)
    is_a_cell = number and text.owners[number].tag in ("dd", "td")
    return (text.runs[number - 1] if is_a_cell else words.rpartition(":")[0]).strip(": ")


def has_amount(page: Page, words: str) -> bool:
    return any(amount.mark for amount in find_amounts(words, page.locale))


def is_nearly_alone(page: Page, line: Line) -> bool:
    """Whether little else stands between the price and the buy control than this line."""
    between = _stretches(page)[1]
    return line.place is Place.BETWEEN and distance(page, between.start, between.stop) - len(line.runs) <= _FEW_RUNS


@computed_once
def _stretches(page: Page) -> tuple[range, range, range]:
    """The runs in which a line may be in each `Place`, in the order of its members."""
    text, headings = prose(page), heading_runs(page)
    controls, everything = [each.node for each in own_controls(page)] or submit_buttons(page), range(len(text.runs))
    if not controls:
        first = min(headings, default=0)
        below = range(first, runs_within(page, CONTROL_REACH, first, everything).stop if headings else 0)
        return below, range(0), below
    control = run_of(page, controls[0])
    after = text.extents.get(controls[0].mem_id, (0, control))[1]
    earliest = runs_within(page, HEADING_REACH, control, everything).start
    # The box with the control may come before the heading.
    opening = max((run for run in headings if earliest <= run < control), default=max(0, control - CONTROL_REACH))
    shown = ((claim, run_of(page, claim.origin.node)) for claim in price_claims(page) if claim.origin.node)
    prices = [(claim.strength, run) for claim, run in shown if not claim.objection and earliest <= run < control]
    price = max(prices)[1] if prices else opening if distance(page, opening, control) < CONTROL_REACH else control
    named, beside = (runs_within(page, reach, after, everything).stop for reach in (CONTROL_REACH, _JUST_AFTER))
    return range(min(opening, price), named), range(price + 1, control), range(min(opening, price), beside)


def _may_state(page: Page, number: int) -> bool:
    owner = prose(page).owners[number]
    is_loose_label = owner.tag == "label" and "for" not in owner.attrs
    if why_unseen(page, owner) or (is_in_picker(owner) and not is_loose_label) or is_of_another_offer(page, owner):
        return False
    boxes, controls = (
        small_boxes(page, owner, _LONGEST_OFFER) or [owner],
        {control.node.mem_id for control in buy_controls(page)},
    )
    tags = _NOT_STATEMENTS - {"a", "label"} if _line_of(page, number)[0] else _NOT_STATEMENTS
    return not any(each.tag in tags or each.mem_id in controls for each in boxes)


@computed_once
def _line_of(page: Page, number: int) -> tuple[int, int]:
    """What the runs of one line share: the element that is named as the stock, or else where their block starts."""
    text = prose(page)
    for box in small_boxes(page, text.owners[number], _LONGEST_OFFER)[:_LEVELS_NAMED]:
        names = without_states(names_of(box))
        is_named = matcher("markup_names", "stock", "line").search(names)
        if is_named and not _amounts_in(page, box) and box.css_first(":is(input, select, button)") is None:
            is_other = " code " in names or (
                matcher("markup_names", "stock", "message").search(names) and " stock " not in names.split("|")
            )
            return (0, -box.mem_id) if is_other else (box.mem_id, 0)
    return 0, text.text.rfind("\n", 0, text.starts[number])
