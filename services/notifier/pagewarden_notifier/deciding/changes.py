"""Tests on a change: how a value stands to its baseline."""

from decimal import Decimal

from pydantic import JsonValue

from pagewarden.events import ListChange
from pagewarden.records.state import Baseline, Known
from pagewarden.watches.conditions import Test
from pagewarden.keyed import essence, keyed, remembered
from pagewarden_notifier.deciding.truth import Truth


def amount(value: JsonValue) -> Decimal | None:
    return Decimal(str(value)) if isinstance(value, int | float) and not isinstance(value, bool) else None


def currency_differs(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


def differs(old: Known, new: Known, *, is_index: bool) -> bool:
    if isinstance(old.value, list) and isinstance(new.value, list):
        return keyed(old.value, is_index=is_index).keys() != keyed(new.value, is_index=is_index).keys()
    return essence(old.value) != essence(new.value) or currency_differs(old.currency, new.currency)


def moved(test: Test, old: Baseline, new: Known) -> Truth:
    """Whether an amount moved as the test asks. Amounts in two currencies have not moved at all."""
    before, now = amount(old.value), amount(new.value)
    if before is None or now is None:
        return None
    if currency_differs(old.currency, new.currency):
        return False
    if test.op == "new_low":
        return now < (before if old.lowest is None else Decimal(str(old.lowest)))
    size = str(test.value)
    least = abs(before) * Decimal(size.removesuffix("%")) / 100 if size.endswith("%") else Decimal(size)
    change = {"dropped_by": before - now, "rose_by": now - before}.get(test.op, abs(now - before))
    return change > 0 and change >= least


def list_change(old: Baseline, new: Known, *, is_index: bool) -> ListChange:
    before, now = keyed(old.value, is_index=is_index), keyed(new.value, is_index=is_index)
    seen = {*before, *old.seen}
    return ListChange(
        added=[item for key, item in now.items() if key not in seen],
        removed=[item for key, item in before.items() if key not in now],
    )


def advanced(old: Baseline | None, new: Known, *, is_index: bool) -> Baseline:
    if old is None or currency_differs(old.currency, new.currency):
        old = Baseline(value=None)
    amounts = [each for each in (amount(new.value), amount(old.lowest)) if each is not None]
    return Baseline(
        value=new.value,
        currency=new.currency or old.currency,
        lowest=float(min(amounts)) if amounts else None,
        seen=remembered(old.seen, keyed(new.value, is_index=True)) if is_index else [],
    )
