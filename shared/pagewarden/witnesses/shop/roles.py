"""What each amount is, from the words, the markup and the other amounts beside it."""

import re
from decimal import Decimal
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import around_heading, main_headings
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.prose import Prose, prose_of
from pagewarden.values.currency import codes_for
from pagewarden.vocabulary import fold, meanings, phrases
from pagewarden.witnesses.regions import why_elsewhere
from pagewarden.witnesses.shop.amounts import Shown, shown_amounts
from pagewarden.witnesses.shop.wording import role_after, role_before

FORMER = "it is a former or list price"
NET = "it is the price before tax, beside the full one"
OBJECTIONS = {
    "former": FORMER,
    "net_of_pair": NET,
    "saving": "it is a saving",
    "charge": "it is a charge for delivery or an extra",
    "threshold": "it is a threshold",
    "instalment": "it is an instalment or a price for a period",
    "unit": "it is a price for a unit of measure",
    "conditional": "it is for members, for a used item or under some other condition",
    "total": "it is a total",
    "range": "it is one end of a range",
    "zero": "it is zero",
}
_WORDS_REACH = 70
_LONGEST_LABEL = 45
_LEVELS_NAMED = 4
# Amounts with no more text than this between them are read as a pair.
_PAIR_GAP = 60
_HIGHEST_TAX_FACTOR = Decimal("1.28")
_DEEPEST_UNSTATED_CUT = Decimal("2.5")
_ENDS_IN_WORD = re.compile(r"[^\W\d_]{4}\W{0,3}$")
_STARTS_WITH_WORD = re.compile(r"\W{0,3}[^\W\d_]{2}")
_MOST_FORMER = 20
_LOCAL_TEXT = 600
_PERCENT = re.compile(r"(\d{1,2}) ?%")


def read_amounts(page: Page, text: Prose) -> list[tuple[Shown, str | None]]:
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
            ceiling = amounts[number + 1].start if number + 1 < len(amounts) else len(text.text)
            shown.role = _role(page, text, shown, floor, ceiling)
    own = [shown for shown, reason in zip(amounts, reasons, strict=True) if not reason]
    former = {shown.value for shown in own if shown.role == "former"}
    for shown in own:
        if shown.role == "net" and any(
            shown.value < other <= shown.value * _HIGHEST_TAX_FACTOR for other in islice(former, _MOST_FORMER)
        ):
            shown.role = "net_of_pair"
    for first, second in pairwise(shown for shown in own if shown.role not in OBJECTIONS):
        if second.start - first.end <= _PAIR_GAP and _in_one_currency(first, second):
            _read_as_pair(text, first, second, former)
    return [(shown, reason or OBJECTIONS.get(shown.role or "")) for shown, reason in zip(amounts, reasons, strict=True)]


def amounts_at(page: Page, node: LexborNode) -> list[tuple[Shown, str | None]]:
    """As `read_amounts`, for the amounts in one element. Only its near surroundings are read, so this is cheap."""
    box = node
    for outer in islice(lineage(node), 1, None):
        if len(" ".join(outer.text()[: _LOCAL_TEXT * 20].split())) > _LOCAL_TEXT:
            break
        box = outer
    text = prose_of(box)
    start, end = text.span(node)
    return [entry for entry in read_amounts(page, text) if entry[0].start < end and entry[0].end > start]


def _role(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> str | None:
    if not shown.value:
        return "zero"
    if look_of(page, shown.node).struck or look_of(page, text.owners[text.run_at(shown.end - 1)]).struck:
        return "former"
    if shown.is_range:
        return "range"
    reach = min(ceiling, shown.end + _WORDS_REACH)
    line, line_break, _ = _seen(page, text, shown.end, reach).partition("\n")
    leads_on = not line_break and reach == ceiling < len(text.text)
    follows_amount = (
        floor > 0 and not text.text[floor : shown.start].strip(" -−–") and text.text[shown.start - 1] == " "
    )
    roles = [
        role_before(_words_before(page, text, shown, floor), follows_amount=follows_amount),
        role_after(line.strip() or _own_next_line(page, text, shown, ceiling), leads_on=leads_on),
        _role_by_name(page, text, shown, floor, ceiling),
    ]
    order = (*OBJECTIONS, "net", "piece", "current", "regular", "price")
    return next((role for role in order if role in roles), None)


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
    if not line.strip() and above and len(above[-1]) <= _LONGEST_LABEL:
        label_start = shown.start - len(line) - 1 - len(above[-1])
        boxes = _own_box(page, text, shown, floor, shown.end + _LONGEST_LABEL)
        in_one_box = any(text.span(box)[0] == label_start for box in boxes) or shown.node.tag == "dd"
        line = above[-1] if in_one_box or above[-1].endswith(":") else ""
    return fold(line)


def _own_next_line(page: Page, text: Prose, shown: Shown, ceiling: int) -> str:
    """What stands under an amount is about it only if the two are alone in a box."""
    for node in islice(lineage(shown.node), _LEVELS_NAMED):
        start, end = text.span(node)
        if end > shown.end:
            is_alone = start == shown.start and end <= min(ceiling, shown.end + _LONGEST_LABEL // 2)
            return _seen(page, text, shown.end, end) if is_alone else ""
    return ""


def _role_by_name(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> str | None:
    for node in _own_box(page, text, shown, floor, ceiling)[:_LEVELS_NAMED]:
        if roles := meanings(names_of(node), "markup_names", "role"):
            return next((role for role in roles if role in OBJECTIONS), roles[0])
    return None


def _in_one_currency(first: Shown, second: Shown) -> bool:
    return not (first.mark and second.mark) or not set(codes_for(first.mark)).isdisjoint(codes_for(second.mark))


def _read_as_pair(text: Prose, first: Shown, second: Shown, former: set[Decimal]) -> None:
    """`former` holds the amounts already known to be former prices."""
    if first.value == second.value:
        return
    low, high = sorted((first, second), key=lambda shown: shown.value)
    between = text.text[first.end : second.start].strip().lower()
    # The lower amount may as well be a saving, an instalment or a fee, in wording that is not known.
    could_be_reduced = low.value + high.value not in former and _is_bare(text, low)
    if low is first and between in phrases("amounts", "range"):
        first.role = second.role = "range"
    elif low.role == "net" and high.value <= low.value * _HIGHEST_TAX_FACTOR:
        low.role = "net_of_pair"
    elif low.role == "piece" and high.role != "piece":
        low.role = "unit"
    elif (low.role == "current" != high.role) or _discounts(text, low, high):
        high.role = "former"
    elif could_be_reduced and high.value <= low.value * _DEEPEST_UNSTATED_CUT:
        if high.role == "regular":
            high.role = "former"
        elif high.role is None and not any(map(str.isalpha, between)):
            high.role = "higher"


def _is_bare(text: Prose, shown: Shown) -> bool:
    before = text.text[max(0, shown.start - _WORDS_REACH) : shown.start].rpartition("\n")[2]
    after = text.text[shown.end : shown.end + _WORDS_REACH].partition("\n")[0]
    return shown.role == "price" or not (_ENDS_IN_WORD.search(before) or _STARTS_WITH_WORD.match(after))


def _discounts(text: Prose, low: Shown, high: Shown) -> bool:
    """Whether a percentage beside two amounts is the step from one to the other."""
    start, end = min(low.start, high.start), max(low.end, high.end)
    around = text.text[max(0, start - _LONGEST_LABEL) : end + _LONGEST_LABEL]
    cut = 100 - 100 * low.value / high.value
    return any(abs(int(percent) - cut) <= 1 for percent in _PERCENT.findall(around))
