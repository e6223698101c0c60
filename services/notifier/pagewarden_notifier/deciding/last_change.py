"""Whether a check found a change, for lists of watches. An alert need not have asked about it."""

from pydantic import JsonValue

from pagewarden.contracts.conditions import tests_in
from pagewarden.contracts.summary import Change, FieldChange
from pagewarden.contracts.watch import Watch
from pagewarden.records.state import Noise, WatchState
from pagewarden.records.summaries import differences


def change_between(watch: Watch, before: WatchState, after: WatchState) -> Change | None:
    """`before` has been carried over to the watch, so an edit is no change. Nor is a failure, or noise."""
    old: dict[str, JsonValue] = {}
    new: dict[str, JsonValue] = {}
    sifted = after.noise.keys() & {t.field for alert in watch.alerts for t in tests_in(alert.when) if t.is_change}
    for name, known in after.known.items():
        if (was := before.known.get(name)) is None:
            continue
        if name in sifted:
            then, now = before.noise.get(name, Noise()), after.noise[name]
            if (was, then.settled, then.passed_over) == (known, now.settled, now.passed_over):
                continue
            passed = {*now.passed_over} - {*then.passed_over}
            old[name], new[name] = _told(was.value, then, passed), _told(known.value, now, passed)
        # Where alerts are about the text, noise in the links has not been told from edits, and the reverse.
        elif after.noteworthy and not (sifted and name in after.noise):
            old[name], new[name] = was.value, known.value
    fields = differences(old, new) or _alerted(watch, before, after)
    return Change(at=after.checked.at, fields=fields) if fields and after.checked else None


def _told(value: JsonValue, noise: Noise, passed: set[str]) -> list[JsonValue]:
    lines = noise.settled or (value if isinstance(value, list) else str(value).split("\n"))
    return [line for line in lines if line not in passed]


def _alerted(watch: Watch, before: WatchState, after: WatchState) -> dict[str, FieldChange]:
    """What only an alert can tell: that a value is absent and not just unknown, or that an order matters."""
    if before.last is None or after.last is None:
        return {}
    fired = {event.alert for event in after.outbox if event.type == "alert"}
    tests = (test for alert in watch.alerts if alert.name in fired for test in tests_in(alert.when) if test.is_change)
    old, new = before.last.reading.values, after.last.reading.values
    names = {test.field: None for test in tests if old.get(test.field) != new.get(test.field)}
    return {name: FieldChange.of(*_first_unlike(old.get(name), new.get(name))) for name in [*names][:1]}


def _first_unlike(old: JsonValue, new: JsonValue) -> tuple[JsonValue, JsonValue]:
    if isinstance(old, str) and isinstance(new, str):
        pairs = zip(old.split("\n"), new.split("\n"), strict=False)
        return next(((went, came) for went, came in pairs if went != came), (old, new))
    return old, new
