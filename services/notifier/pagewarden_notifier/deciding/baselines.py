"""What an alert remembers of a field's past: one baseline for each currency."""

from pydantic import JsonValue

from pagewarden.contracts.conditions import tests_in
from pagewarden.contracts.reading import Reading
from pagewarden.contracts.watch import Watch
from pagewarden.records.state import AlertState, Baseline, Known, WatchState
from pagewarden.values.keyed import keyed, remembered
from pagewarden_notifier.deciding.changes import amount, shared_links
from pagewarden_notifier.deciding.currencies import could_be_same, is_same, unit_of

_MOST_CURRENCIES = 10


def baselines_of(state: AlertState, name: str) -> list[Baseline]:
    """That of the page's usual currency comes first."""
    return [state.baselines[name], *state.other_baselines.get(name, [])] if name in state.baselines else []


def baseline_for(state: AlertState, name: str, known: Known) -> Baseline | None:
    """The one in this value's currency, or else one that could be in it."""
    kept = baselines_of(state, name)
    fitting = (each for fits in (is_same, could_be_same) for each in kept if fits(unit_of(each), unit_of(known)))
    return next(fitting, None)


def with_baseline(state: AlertState, name: str, old: Baseline | None, new: Baseline, *, is_usual: bool) -> AlertState:
    """The state with `new` in the place of `old`. A stray currency never takes the first place."""
    kept = baselines_of(state, name)
    rest = [each for each in kept if each is not old]
    rest.insert(0 if is_usual or not kept or kept[0] is old else 1, new)
    others = {field: each for field, each in (state.other_baselines | {name: rest[1:_MOST_CURRENCIES]}).items() if each}
    return state.model_copy(update={"baselines": state.baselines | {name: rest[0]}, "other_baselines": others})


def with_awaited_lists(watch: Watch, state: WatchState, reading: Reading) -> WatchState:
    """A list that was null because the page had none starts from an empty baseline, so its first items are new."""
    awaited = {name for name, field in reading.fields.items() if field.awaited and name not in state.known}
    if not awaited or state.last is None:
        return state
    alerts = dict(state.alerts)
    for alert in watch.alerts:
        empty = {test.field: Baseline(value=[]) for test in tests_in(alert.when) if test.field in awaited}
        alerts[alert.name] = alerts[alert.name].model_copy(update={"baselines": empty | alerts[alert.name].baselines})
    return state.model_copy(update={"alerts": alerts})


def held(old: Baseline, new: Known) -> Baseline:
    """The baseline of a change that waits to be told. A price that rises again meanwhile is no longer a new low."""
    return old.model_copy(update={"lowest_waiting": min(_amounts(new.value, old.lowest_waiting), default=None)})


def advanced(old: Baseline | None, new: Known, *, is_index: bool, counts_on: bool) -> Baseline:
    """The baseline after a reading. With `counts_on`, moves still count from earlier values as well."""
    old = old or Baseline(value=None)
    span = _amounts(new.value, *((old.value, old.peak, old.trough) if counts_on else ()))
    shared = shared_links(old, new) if is_index else set()
    seen = (key for key in old.seen if key not in shared)
    return Baseline(
        value=_filled(new.value, old) if is_index else new.value,
        follows_fields=is_index,
        currency=new.currency or old.currency,
        mark=new.mark or old.mark,
        lowest=min(_amounts(new.value, old.lowest, old.lowest_waiting), default=None),
        peak=max(span, default=None),
        trough=min(span, default=None),
        seen=remembered(seen, keyed(new.value, is_index=True)) if is_index else [],
    )


def _filled(listings: JsonValue, old: Baseline) -> JsonValue:
    """A listing's field that is null now keeps its last value, as a page's does."""
    before = keyed(old.value, is_index=True) if old.follows_fields else {}
    return [
        item | {name: value for name, value in was.items() if item.get(name) is None}
        if isinstance(item, dict) and isinstance(was := before.get(key), dict)
        else item
        for key, item in keyed(listings, is_index=True).items()
    ]


def _amounts(*values: JsonValue) -> list[float]:
    return [float(each) for each in map(amount, values) if each is not None]
