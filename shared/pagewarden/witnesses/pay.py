"""A job's pay. Its four fields are read from one statement, so that they cannot come from different ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal

from pagewarden.kinds.definition import Field, Finder
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.data import Datum, Origin
from pagewarden.page.labels import pairs
from pagewarden.values.currency import code_fits_mark, declared_currency
from pagewarden.values.money import declared_amount, might_hold_amount
from pagewarden.values.salary import Salary, parse_salary, salary_period
from pagewarden.vocabulary import matcher
from pagewarden.witnesses.claim import SURE, Claim
from pagewarden.witnesses.declared import LONGEST_SNIPPET, main_things, snippet_of
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.lines import own_lines
from pagewarden.witnesses.regions import why_unseen
from pagewarden.witnesses.state import STATE_STRENGTH, at_keys, item_records

# A claim whose value is still to be picked from the salary.
Statement = tuple[Salary, Claim]

_PARTS = {"salary_min": "low", "salary_max": "high", "currency": "currency", "salary_period": "period"}
_LABELLED, _IN_SENTENCE, _BESIDE_HEADING = 0.8, 0.65, 0.55
_NEAR = 0.65
_LONGEST_BARE_LINE = 80
_LONGEST_SENTENCE = 300
_KEYS = {
    "low": ("minvalue", "min", "from", "salarymin", "minsalary", "salaryfrom"),
    "high": ("maxvalue", "max", "to", "salarymax", "maxsalary", "salaryto"),
    "currency": ("currency", "currencycode", "salarycurrency"),
    "period": ("unittext", "period", "interval", "unit", "salaryperiod"),
}


def _first(holders: list[Datum], keys: tuple[str, ...]) -> Datum | None:
    found = (each for holder in holders for key in keys for datum in at_keys(holder, key) for each in datum.members())
    return next((each for each in found if each.scalar), None)


def _from_data(page: Page, witness: str, holders: list[Datum], strength: float) -> Iterator[Statement]:
    """`holders` are the objects that may hold a part of the pay, innermost first."""
    low, high, code, unit = (_first(holders, keys) for keys in _KEYS.values())
    whole = holders[0] if holders[0].scalar else _first(holders[:-1], ("value",))
    source = low or high or whole
    if source is None:
        return
    ends = [(declared_amount(datum.value, page.locale) or None) if datum else None for datum in (low, high)]
    salary = Salary(ends[0], ends[1])
    if whole and not any(ends):
        amount = declared_amount(whole.value, page.locale) or None
        salary = parse_salary(whole.scalar, page.locale) or Salary(amount, amount)
    currency, period = declared_currency(code and code.value), salary_period(unit and unit.value)
    if (salary.low or salary.high) and (salary.low or 0) <= (salary.high or Decimal("Infinity")):
        stated = replace(salary, currency=currency or salary.currency, period=period or salary.period)
        yield stated, Claim(witness, "", source.origin, snippet_of(source), strength)


@computed_once
def _declared(inquiry: Inquiry) -> list[Statement]:
    return [
        statement
        for thing in main_things(inquiry)
        for pay in thing.all("baseSalary")[:1]
        for statement in _from_data(inquiry.page, "declared", [*pay.all("value")[:1], pay, thing], 1)
    ]


@computed_once
def _recorded(inquiry: Inquiry) -> list[Statement]:
    return [
        statement
        for record in item_records(inquiry)
        for pay in [[each for key in ("salary", "salaryrange", "compensation") for each in at_keys(record, key)][:1]]
        if pay or any(at_keys(record, key) for key in ("salarymin", "minsalary", "salaryfrom"))
        for statement in _from_data(inquiry.page, "state", [*pay, record], STATE_STRENGTH)
    ]


@computed_once
def _shown(page: Page) -> list[Statement]:
    labels, found = matcher("jobs", "labels", "salary"), []
    texts = [
        (f"{pair.label}: {pair.value}", pair.node, _LABELLED)
        for pair in pairs(page, labels)
        if not why_unseen(page, pair.node)
    ]
    for line in own_lines(page):
        if len(line.text) > _LONGEST_SENTENCE or not might_hold_amount(line.text):
            continue
        if matcher("jobs", "not_pay").search(f"{line.caption} {line.folded}"):
            continue
        if labels.search(line.folded):
            texts.append((line.text, line.node, _IN_SENTENCE))
        elif line.nearness >= _NEAR and len(line.text) <= _LONGEST_BARE_LINE:
            texts.append((line.text, line.node, _BESIDE_HEADING))
    for text, node, strength in texts:
        salary = parse_salary(text, page.locale)
        # With no word for pay beside it, one figure needs a period to be pay.
        if salary and (strength > _BESIDE_HEADING or salary.period or salary.low != salary.high):
            found.append((salary, Claim("layout", "", Origin("dom", node=node), text[:LONGEST_SNIPPET], strength)))
    return found


def _ends(salary: Salary) -> tuple[Decimal | None, Decimal | None]:
    return salary.low, salary.high


def _claims(inquiry: Inquiry, field: Field, statements: list[Statement]) -> Iterator[Claim]:
    """The leading statement gives the figures. Another may add a part only if its figures are the same."""
    leading = _declared(inquiry) or _shown(inquiry.page) or _recorded(inquiry)
    top = max((claim.strength for _, claim in leading), default=SURE)
    figures = {_ends(salary) for salary, claim in leading if claim.strength == top}
    for salary, claim in statements:
        if (value := getattr(salary, _PARTS[field.name])) is not None:
            doubt = None if figures == {_ends(salary)} else "another statement of the pay is as good or better"
            yield replace(claim, value=value, mark=salary.mark, dismissed=doubt)


def _finder(statements_of: Callable[[Inquiry], list[Statement]]) -> Finder:
    return lambda inquiry, field: _claims(inquiry, field, statements_of(inquiry))


declared_pay = _finder(_declared)
recorded_pay = _finder(_recorded)
visible_pay = _finder(lambda inquiry: _shown(inquiry.page))


def fits_the_shown_pay(inquiry: Inquiry, claim: Claim) -> str | None:
    """Job boards declare one default currency, whatever the advert says."""
    figures = tuple(inquiry.verdict(name).value for name in ("salary_min", "salary_max"))
    marks = [salary.mark for salary, _ in _shown(inquiry.page) if _ends(salary) == figures]
    fits = not marks or any(code_fits_mark(str(claim.value), mark) for mark in marks)
    return None if fits else f"the pay is shown in {marks[0]}"
