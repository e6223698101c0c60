"""Stock as the visible page tells it, and how that is weighed against the declaration."""

from collections.abc import Iterator, Sequence

from pagewarden.kinds.definition import Field, declaration_wins
from pagewarden.page import Page
from pagewarden.page.data import Origin
from pagewarden.page.heading import around_heading, main_headings
from pagewarden.page.nodes import contains
from pagewarden.page.prose import prose
from pagewarden.values.stock import stock_from_text
from pagewarden.witnesses.claim import Candidate, Claim, Ruling
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.nearness import distance, heading_runs, near_heading, run_of
from pagewarden.witnesses.regions import why_unseen
from pagewarden.witnesses.shop.controls import Control, buy_controls, is_in_picker

_REFUSING_CONTROL = 0.95
_BUYING_CONTROL = 0.65
_BADGE = 0.7
_DOUBTFUL_BADGE = 0.4
# How many pieces of text from the heading, or from its buy control, wording is still about the main item.
_BADGE_REACH = 60
_CONTROL_REACH = 12
_RUNS_READ = 600
_RUNS_READ_BEFORE = 30
_LONGEST_BADGE = 90
_MOST_RUNS = 4
_MOST_BADGE_WORDS = 8


def visible_stock(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    page = inquiry.page
    controls = _own_controls(page)
    can_buy = any(control.buys and not control.disabled for control in controls)
    for control in controls:
        origin = Origin("dom", node=control.node)
        if not control.buys:
            aside = "another control buys the item" if can_buy else None
            yield Claim("layout", False, origin, control.words, _REFUSING_CONTROL, dismissed=aside)
        elif not control.disabled:
            yield Claim("layout", True, origin, control.words, _BUYING_CONTROL)
    yield from _badges(page, controls)


def _own_controls(page: Page) -> list[Control]:
    """The control nearest to the heading, and those right beside it."""
    placed = [(run_of(page, control.node), control) for control in buy_controls(page)]
    if not placed or not main_headings(page):
        return []
    nearest = max((run for run, _ in placed), key=lambda run: near_heading(page, run))
    return [control for run, control in placed if distance(page, run, nearest) <= _CONTROL_REACH]


def _badges(page: Page, controls: list[Control]) -> Iterator[Claim]:
    text = prose(page)
    reaches = [(run, _BADGE_REACH) for run in heading_runs(page)]
    reaches += [(run_of(page, control.node), _CONTROL_REACH) for control in controls[:1]]
    numbers = {n for run, _ in reaches for n in range(max(0, run - _RUNS_READ_BEFORE), run + _RUNS_READ)}
    for number in sorted(n for n in numbers if n < len(text.runs)):
        if not any(distance(page, run, number) <= reach for run, reach in reaches):
            continue
        owner, words = text.owners[number], _statement(page, number)
        if len(words) > _LONGEST_BADGE or (stock := stock_from_text(words)) is None:
            continue
        if owner.tag == "h1" or any(contains(control.node, owner) for control in controls):
            continue
        aside = why_unseen(page, owner) or ("it is about one option or branch" if is_in_picker(owner) else None)
        is_before = all(number < run - _CONTROL_REACH for run, _ in reaches)
        strength = _DOUBTFUL_BADGE if is_before or len(words.split()) > _MOST_BADGE_WORDS else _BADGE
        yield Claim("layout", stock, Origin("dom", node=owner), words, strength, dismissed=aside)


def _statement(page: Page, number: int) -> str:
    """A run with the words that flow around it, since a negation or a count may stand outside its element."""
    text = prose(page)
    owner = text.owners[number]
    for outer in (owner.parent, owner):
        if outer is not None and outer.mem_id in text.extents and outer.mem_id not in around_heading(page):
            first, end = text.extents[outer.mem_id]
            flows = end - first <= _MOST_RUNS and any(each.mem_id == outer.mem_id for each in text.owners[first:end])
            if flows and "\n" not in (words := text.text_in(outer)):
                return words
    return text.runs[number]


def own_control_or_declaration(inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    for rival in rivals:
        if rival.value is False and rival.strength("layout") >= _REFUSING_CONTROL:
            return Ruling(rival, "the item's own buy control says that it cannot be bought")
    if ruling := declaration_wins(inquiry, [rival for rival in rivals if rival.strength("declared")]):
        return ruling
    backed = [rival for rival in rivals if len(rival.witnesses) > 1]
    return Ruling(backed[0], "two witnesses outweigh one", disputed=True) if len(backed) == 1 else None
