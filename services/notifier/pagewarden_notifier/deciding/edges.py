"""The edge rule: when an alert fires, and what it remembers."""

from dataclasses import dataclass
from typing import Literal

from pagewarden.records.state import AlertState
from pagewarden.watches.conditions import tests_in
from pagewarden.watches.watch import Alert
from pagewarden_notifier.deciding.changes import advanced
from pagewarden_notifier.deciding.evaluation import Facts, Verdict, evaluate

Decision = Literal["fired", "deferred", "already_told", "false", "unknown"]


@dataclass(frozen=True)
class Step:
    alert: Alert
    decision: Decision
    verdict: Verdict
    before: AlertState
    after: AlertState

    @property
    def quiet_until(self) -> float:
        return _quiet_until(self.alert, self.after)


def step(alert: Alert, state: AlertState, facts: Facts, now: float) -> Step:
    verdict = evaluate(alert.when, facts, state)
    decision = _decide(alert, state, verdict, now)
    armed = state.armed
    if verdict.now is False or verdict.at_rest is False:
        armed = True
    elif decision == "fired" and verdict.at_rest:
        armed = False

    # A change that could not be announced yet keeps its baseline, so that it is still a change at the next check.
    waiting = {test.field for test in verdict.changes} if decision in ("deferred", "unknown") else set()
    baselines, currencies = dict(state.baselines), dict(state.currencies)
    for test in tests_in(alert.when):
        name = facts.name_of(test)
        known = facts.fields.get(name)
        if known and test.is_change and name not in waiting and test not in verdict.blind:
            baselines[name] = advanced(state.baselines.get(name), known, is_index=name == facts.index)
        if known and known.currency and not test.is_change:
            currencies.setdefault(name, known.currency)

    after = AlertState(
        definition=state.definition,
        armed=armed,
        fired_at=now if decision == "fired" else state.fired_at,
        baselines=baselines,
        currencies=currencies,
    )
    return Step(alert, decision, verdict, state, after)


def _decide(alert: Alert, state: AlertState, verdict: Verdict, now: float) -> Decision:
    if not verdict.now:
        return "unknown" if verdict.now is None else "false"
    if not state.armed and not verdict.changes:
        return "already_told"
    return "deferred" if now < _quiet_until(alert, state) else "fired"


def _quiet_until(alert: Alert, state: AlertState) -> float:
    return state.fired_at + alert.cooldown.total_seconds() if alert.cooldown and state.fired_at is not None else 0
