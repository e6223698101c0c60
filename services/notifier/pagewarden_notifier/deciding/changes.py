"""Tests on a change: how a value stands to its baseline."""

from decimal import Decimal

from pydantic import JsonValue

from pagewarden.contracts.conditions import Condition, Test
from pagewarden.contracts.events import ItemChange, ListChange
from pagewarden.digests import digest
from pagewarden.records.state import Baseline, Known
from pagewarden.values.keyed import essence, is_variant, keyed
from pagewarden_notifier.deciding.truth import Truth

SIZED = ("changed_by", "dropped_by", "rose_by")


def amount(value: JsonValue) -> Decimal | None:
    return Decimal(str(value)) if isinstance(value, int | float) and not isinstance(value, bool) else None


def differs(old: Known, new: Known, *, is_index: bool) -> bool:
    if old.value == new.value:
        return False
    if isinstance(old.value, list) and isinstance(new.value, list):
        return keyed(old.value, is_index=is_index).keys() != keyed(new.value, is_index=is_index).keys()
    return essence(old.value) != essence(new.value)


def moved(test: Test, old: Baseline, new: Known) -> Truth:
    """Whether an amount moved as the test asks."""
    before, now = amount(old.value), amount(new.value)
    if before is None or now is None:
        return None
    if test.op == "new_low":
        told, untold = amount(old.lowest), amount(old.lowest_waiting)
        return now < (before if told is None else told) and (untold is None or now <= untold)
    return moved_from(test, old, new) is not None


def moved_from(test: Test, old: Baseline, new: Known) -> Decimal | None:
    """For a test with a size: the peak or trough from which the amount has moved that far, if it has."""
    before, now = amount(old.value), amount(new.value)
    if before is None or now is None or test.op not in SIZED:
        return None
    peak, trough = (before if end is None else Decimal(str(end)) for end in (old.peak, old.trough))
    drop, rise, size = (peak, peak - now), (trough, now - trough), str(test.value)
    for start, change in {"dropped_by": [drop], "rose_by": [rise]}.get(test.op, [drop, rise]):
        least = abs(start) * Decimal(size.removesuffix("%")) / 100 if size.endswith("%") else Decimal(size)
        if change > 0 and change >= least:
            return start
    return None


def list_change(old: Baseline, new: Known, *, is_index: bool) -> ListChange:
    added, removed = _came_and_went(old, new, is_index=is_index)
    for came, went in _twins(added, removed, is_index=is_index):
        del added[came], removed[went]
    seen = set(old.seen)
    unseen = [item for key, item in added.items() if is_variant(item) or key not in seen]
    return ListChange(added=unseen, removed=[*removed.values()])


def shared_links(old: Baseline, new: Known) -> set[str]:
    """The keys of a feed's entries that have lost their link because others came to share it."""
    if not isinstance(new.value, list) or all(isinstance(item, dict) and item.get("url") for item in new.value):
        return set()
    return {went for _, went in _twins(*_came_and_went(old, new, is_index=True), is_index=True)}


def _came_and_went(old: Baseline, new: Known, *, is_index: bool) -> tuple[dict[str, JsonValue], dict[str, JsonValue]]:
    before, now = keyed(old.value, is_index=is_index), keyed(new.value, is_index=is_index)
    came = {key: item for key, item in now.items() if key not in before}
    return came, {key: item for key, item in before.items() if key not in now}


def changed_listings(old: Baseline, new: Known) -> list[ItemChange]:
    """The listings in which a field went from one value to another. A field that is null says nothing."""
    before = keyed(old.value, is_index=True) if old.follows_fields else {}
    changes = []
    for key, item in keyed(new.value, is_index=True).items():
        if isinstance(item, dict) and isinstance(was := before.get(key), dict) and was != item:
            known = (name for name in item if None not in (item[name], was.get(name)))
            if previous := {name: was[name] for name in known if essence(was[name]) != essence(item[name])}:
                changes.append(ItemChange(item=item, previous=previous))
    return changes


def condition_key(condition: Condition) -> str:
    return digest(condition.model_dump_json(by_alias=True, exclude_none=True))[:16]


def _twins(added: dict[str, JsonValue], removed: dict[str, JsonValue], *, is_index: bool) -> list[tuple[str, str]]:
    """A record that differs from one of before only where either has a null is that record. Gives its two keys.

    On an index the null must be the link, which a feed's entry loses when another entry comes to share it.
    """
    came, went = ({key: essence(item) for key, item in items.items()} for items in (added, removed))
    pairs = []
    for partial, others in ((came, went), (went, came)):
        for key, record in list(partial.items()):
            if isinstance(record, dict) and None in ([record.get("url")] if is_index else record.values()):
                twin = next((each for each, other in others.items() if _could_be(record, other)), None)
                if twin is not None:
                    del partial[key], others[twin]
                    pairs.append((key, twin) if partial is came else (twin, key))
    return pairs


def _could_be(record: dict[str, JsonValue], other: JsonValue) -> bool:
    return isinstance(other, dict) and all(
        value is None or other.get(name) in (None, value) for name, value in record.items()
    )
