"""A label and the value beside it: in a definition list, a table, a pair of boxes or one line of text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import HEADING_TAGS, children, lineage, text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import Prose, prose
from pagewarden.values.vocabulary import fold

LONGEST_LABEL = 50
LONGEST_VALUE = 300

_MOST_REPEATS = 50
_COLON = re.compile(r"[:：](?!//)|\s#")
_LABEL_END = re.compile(r"[:：](?: |$)")
_TRIMMINGS = " :：#.*-–\u200e\u200f"
_CELLS = ("td", "th")
_CONTROLS = frozenset(("a", "button", "option", "select", "nav"))


class Pair(NamedTuple):
    label: str
    value: str
    node: LexborNode
    # The markup or a colon says that this is a label. Otherwise it merely stands before the value.
    explicit: bool


def label_key(text: str) -> str:
    return fold(text).strip(_TRIMMINGS)


def pairs(page: Page, labels: re.Pattern[str], longest: int = LONGEST_VALUE) -> Iterator[Pair]:
    """The pairs, hidden ones too, whose whole label matches a pattern for folded text."""
    text, runs = prose(page), _label_runs(page)
    for key in filter(labels.match, runs):
        if labels.fullmatch(key[:-1]) or labels.fullmatch(key):
            found = (_pair_at(text, number) for number in runs[key][:_MOST_REPEATS])
            yield from (pair for pair in found if pair and len(pair.value) <= longest)


@computed_once
def _label_runs(page: Page) -> dict[str, list[int]]:
    """Each key ends in a full stop, since an abbreviation is listed with one."""
    found: dict[str, list[int]] = {}
    for number, run in prose(page).short_runs(LONGEST_LABEL + LONGEST_VALUE):
        colon = _COLON.search(run, 0, LONGEST_LABEL) if ":" in run or "：" in run or "#" in run else None
        if colon or len(run) <= LONGEST_LABEL:
            found.setdefault(label_key(run[: colon.start()] if colon else run) + ".", []).append(number)
    return found


def _pair_at(text: Prose, number: int) -> Pair | None:
    run, owner = text.runs[number], text.owners[number]
    colon = _COLON.search(run)
    label = run[: colon.start()].strip() if colon else run
    if colon and (rest := run[colon.end() :].lstrip(_TRIMMINGS.replace("-", "").replace(".", ""))):
        last = _end_of_value(text, number, text.extents[owner.mem_id][1])
        return Pair(label, " ".join([rest, *text.runs[number + 1 : last + 1]]), owner, True)
    following = number + 1
    if has_lone_colon := following < len(text.runs) and not text.runs[following].strip(_TRIMMINGS):
        following += 1
    if following >= len(text.runs):
        return None
    wrappers = list(_lineage_within(text, owner, number, following))
    tags = {node.tag for node in wrappers}
    explicit = bool(colon or has_lone_colon or tags & {"dt", "label", *_CELLS})
    if tags & _CONTROLS and not colon:
        return None
    cell = next((node for node in wrappers if node.tag in _CELLS), None)
    if cell is not None and _heads_a_column(cell):
        below = _cell_below(cell)
        return None if below is None else Pair(label, text_of(below), below, True)
    found = _value_from(text, wrappers[-1] if wrappers else None, owner, following)
    if found is None or found[1].tag == "dt" or (not explicit and found[1].tag in HEADING_TAGS):
        return None
    return Pair(label, found[0], found[1], explicit)


def _lineage_within(text: Prose, owner: LexborNode, first: int, end: int) -> Iterator[LexborNode]:
    """The elements around a run that hold no text outside the runs from `first` up to `end`."""
    for node in lineage(owner):
        start, stop = text.extents.get(node.mem_id, (0, len(text.runs)))
        if start < first or stop > end:
            return
        yield node


def _value_from(text: Prose, label: LexborNode | None, owner: LexborNode, first: int) -> tuple[str, LexborNode] | None:
    """The value starts at run `first`, and must lie in the same box as its label."""
    box = label.parent if label is not None else owner
    box_end = text.extents.get(box.mem_id, (0, 0))[1] if box is not None else 0
    if box is None or first >= box_end or (label is not None and label.tag == "tr"):
        return None
    own = [node for node in _lineage_within(text, text.owners[first], first, box_end) if node.mem_id != box.mem_id]
    if own and (text.extents[own[-1].mem_id][1] == box_end or _ends_line(text, own[-1])):
        value, node = text_of(own[-1]), own[-1]
    else:
        last = _end_of_value(text, first, box_end)
        value = " ".join(text.runs[first : last + 1])
        node = text.holder(text.starts[first], text.starts[last] + 1)
    value = value.lstrip(":： ")
    return (value, node) if value and not value.endswith((":", "：")) else None


def _end_of_value(text: Prose, first: int, box_end: int) -> int:
    """A value runs on to the end of its line or its box, or to the next label."""
    last = first
    while last + 1 < box_end and text.text[text.starts[last + 1] - 1] != "\n" and not _is_label(text, last + 1):
        last += 1
    return last


def _ends_line(text: Prose, node: LexborNode) -> bool:
    return text.text.startswith("\n", text.span(node)[1])


def _is_label(text: Prose, number: int) -> bool:
    return bool(_LABEL_END.search(text.runs[number])) or text.runs[number] in ("|", "·", "•")


def _heads_a_column(cell: LexborNode) -> bool:
    row = cell.parent
    return row is not None and len(cells := children(row)) > 1 and all(each.tag == "th" for each in cells)


def _cell_below(head: LexborNode) -> LexborNode | None:
    """Only in a table of one row of values: with more, each row is another thing."""
    table = next((node for node in lineage(head) if node.tag == "table"), None)
    rows = table.css("tr") if table is not None else []
    if len(rows) != 2:
        return None
    columns = zip(children(rows[0]), children(rows[1]), strict=False)
    return next((below for above, below in columns if above.mem_id == head.mem_id), None)
