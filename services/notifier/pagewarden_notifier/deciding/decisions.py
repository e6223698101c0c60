"""From one check's reading to the watch's next state, which holds the events that the check causes."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from pydantic_core import to_json

from pagewarden.contracts.conditions import tests_in
from pagewarden.contracts.envelope import envelope, timestamp
from pagewarden.contracts.events import AlertEvent, Cause, Checked, Event, Failing, Recovered, Repaired
from pagewarden.contracts.messages import Check, Sighting
from pagewarden.contracts.reading import FieldReading, Reading, RepairNote
from pagewarden.contracts.watch import Watch
from pagewarden.digests import digest
from pagewarden.records.state import Known, WatchState
from pagewarden.values.describing import shortened
from pagewarden_notifier.deciding.baselines import with_awaited_lists
from pagewarden_notifier.deciding.blindness import NAMES, blindness
from pagewarden_notifier.deciding.changes import differs
from pagewarden_notifier.deciding.confirmation import agrees, doubted, index_field, is_absent, is_index
from pagewarden_notifier.deciding.currencies import unsettled
from pagewarden_notifier.deciding.edges import Step, step
from pagewarden_notifier.deciding.facts import Facts
from pagewarden_notifier.deciding.link_tokens import may_have_new_tokens, with_present_links
from pagewarden_notifier.deciding.noise import sifted
from pagewarden_notifier.deciding.wording import compared_with, difference, items_fired, phrases_found, summary

# An alert that a second fetch did not bear out is looked into again this soon, whatever the schedule.
_SECOND_THOUGHTS = 300
# Alerts stay on the bus for days and are never trimmed, so a long text or list goes only as its difference.
_LONGEST_PAIR = 8192


class NeedsConfirmation:
    """An alert, now or later, would rest on a doubtful value: nothing is recorded until a second fetch."""


def heading(check: Check, now: float, *identity: str) -> dict[str, Any]:
    """What every event of a check has. Its id comes from the check's, so a repeat of the work repeats the id."""
    return {
        "id": digest(check.id, *identity),
        "team": check.scope.team,
        "watch": check.scope.watch,
        "at": timestamp(now),
        "check": check.id,
        "url": check.request.url,
    }


def checked_event(check: Check, sighting: Sighting, now: float) -> Checked:
    revision = check.ticket.revision if check.ticket else 0
    return Checked(**heading(check, now, "checked"), revision=revision, result=envelope(check, sighting, now))


def decide(
    watch: Watch, state: WatchState, check: Check, sighting: Sighting, now: float, patience: int
) -> WatchState | NeedsConfirmation:
    """`state` has been carried over to this watch; `patience` is how many blind checks pass before it says so."""
    state, check, sighting = with_present_links(state, check, sighting)
    state = with_awaited_lists(watch, state, sighting.reading)
    first = check.earlier.reading if check.reason == "confirm" and check.earlier else None
    without_noise, needs_second_look = sifted(watch, state, sighting, first)
    case = _Case(watch, without_noise, check, sighting, now)
    if first:
        case = case.without_what_is_unconfirmed(first)
        if case.refuted:  # a text that does not stand must move no baseline
            case = replace(case, state=sifted(watch, state, case.sighting, first).state)
    elif needs_second_look or case.doubts or may_have_new_tokens(state, sighting.reading):
        return NeedsConfirmation()
    return case.next_state(patience)


@dataclass(frozen=True)
class _Case:
    watch: Watch
    state: WatchState
    check: Check
    sighting: Sighting
    now: float
    refuted: bool = False

    @property
    def reading(self) -> Reading:
        return self.sighting.reading

    @cached_property
    def facts(self) -> Facts:
        fields = {} if self.reading.error else self.reading.fields
        known = {name: None if field.value is None else Known.of(field) for name, field in fields.items()}
        return Facts(known, index_field(self.reading), unsettled(self.state, known), partial(is_absent, self.reading))

    @cached_property
    def steps(self) -> list[Step]:
        return [step(alert, self.state.alerts[alert.name], self.facts, self.now) for alert in self.watch.alerts]

    @cached_property
    def repairs(self) -> list[RepairNote]:
        return [note for note in self.check.repairs + self.reading.repairs if not note.first_sight]

    @cached_property
    def doubts(self) -> set[str]:
        resting = {name for each in self.steps if each.has_consequences for name in self._fields_of(each)}
        return doubted(resting, self.reading, self.repairs, self.state)

    def without_what_is_unconfirmed(self, first: Reading) -> "_Case":
        """A doubtful value stands only if both fetches gave it and no witness objects."""
        suspects = self.doubts | _Case(self.watch, self.state, self.check, self._with(first), self.now).doubts
        refuted = {
            name: FieldReading(outcome="unverified", trace=field.trace)
            for name, field in self.reading.fields.items()
            if name in suspects and not agrees(first.fields.get(name), field, is_index=is_index(first, name))
        }
        if not refuted and not self.reading.error:
            return self
        reading = self.reading.model_copy(update={"fields": self.reading.fields | refuted, "reliable": False})
        return _Case(self.watch, self.state, self.check, self._with(reading), self.now, refuted=True)

    def next_state(self, patience: int) -> WatchState:
        old, reading = self.state, self.reading
        blind = blindness(reading, self.facts, self.steps)
        failures = old.failures + 1 if blind else 0
        events: list[Event] = [
            *self._repair_events(),
            *self._health_events(blind, failures, patience),
            *(self._alert_event(each) for each in self.steps if each.decision == "fired"),
        ]
        looks = [each.quiet_until for each in self.steps if each.decision == "deferred"]
        if failures < patience and (self.refuted or (blind and old.recheck_at)):
            looks.append(max(old.recheck_at or 0, self.now + _SECOND_THOUGHTS))
        if not blind and any(each.held for each in old.noise.values()):
            looks.append(self.now + _SECOND_THOUGHTS)
        return WatchState(
            turn=old.turn,
            url=old.url,
            sources=old.sources,
            tokens=old.tokens,
            last=self.sighting.model_copy(update={"reading": reading.model_copy(update={"repairs": []})}),
            known=old.known | {name: known for name, known in self.facts.fields.items() if known},
            unsettled=dict(self.facts.unsettled),
            noise=old.noise,
            recipe=old.recipe if blind else reading.recipe,
            alerts={each.alert.name: each.after for each in self.steps},
            blind=blind,
            failures=failures,
            said_failing=failures >= patience,
            recheck_at=min(looks, default=None),
            outbox=[*events, checked_event(self.check, self.sighting, self.now)],
            noteworthy=bool(events) or self._is_news(),
        )

    def _with(self, reading: Reading) -> Sighting:
        return self.sighting.model_copy(update={"reading": reading, "memo": None})

    def _fields_of(self, each: Step) -> list[str]:
        return list(dict.fromkeys(self.facts.name_of(test) for test in tests_in(each.alert.when)))

    def _is_news(self) -> bool:
        last = self.state.last.reading if self.state.last else None
        if last is None or (last.error and last.error.code) != (self.reading.error and self.reading.error.code):
            return True
        before = last.values
        return any(
            value != before.get(name) and differs(Known(value=before.get(name)), Known(value=value), is_index=False)
            for name, value in self.reading.values.items()
        )

    @cached_property
    def _title(self) -> str:
        names = (self.facts.fields.get(name) or self.state.known.get(name) for name in NAMES)
        return shortened(self.watch.title or next((str(known.value) for known in names if known), self.watch.id))

    def _alert_event(self, each: Step) -> AlertEvent:
        previous = self.state.known | compared_with(each.before, each.verdict, self.facts)
        names = self._fields_of(each)
        snippets = {name: f.snippet for name in names if (f := self.reading.fields.get(name)) and f.snippet}
        values, before = self.reading.values, {name: known.value for name, known in previous.items()}
        omitted = [
            name for name in values | before if len(to_json([values.get(name), before.get(name)])) > _LONGEST_PAIR
        ]
        return AlertEvent(
            **heading(self.check, self.now, "alert", each.alert.name),
            alert=each.alert.name,
            title=self._title,
            message=f"{self._title}: {summary(each, self.facts, previous)}",
            values={name: value for name, value in values.items() if name not in omitted},
            previous={name: value for name, value in before.items() if name not in omitted} if before else None,
            omitted=omitted,
            evidence=snippets | phrases_found(each, self.facts),
            items=items_fired(each),
            diff=difference(each, self.facts, previous),
            confirmed=self.check.reason == "confirm",
        )

    def _repair_events(self) -> list[Repaired]:
        mended = ", ".join(dict.fromkeys(note.field for note in self.repairs))
        message = f"{self._title}: the page changed, and {mended} had to be found again"
        return (
            [Repaired(**heading(self.check, self.now, "repaired"), message=message, repairs=self.repairs)]
            if mended
            else []
        )

    def _health_events(self, blind: Cause | None, failures: int, patience: int) -> list[Failing | Recovered]:
        old, title = self.state, self._title
        if blind and failures >= patience and not old.said_failing:
            message = f"{title}: not read in {failures} checks in a row: {blind.message}"
            head = heading(self.check, self.now, "failing")
            return [Failing(**head, title=title, message=message, reason=blind, failures=failures)]
        if not blind and old.said_failing and old.blind:
            message = f"{title}: read again, after {old.failures} checks that were not"
            return [
                Recovered(**heading(self.check, self.now, "recovered"), title=title, message=message, reason=old.blind)
            ]
        return []
