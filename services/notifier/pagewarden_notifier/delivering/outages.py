"""What a person is told when several watches of one site fail or recover. Nothing here does I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pagewarden.contracts.events import Cause, Failing, Recovered
from pagewarden.contracts.schedule import Schedule
from pagewarden.contracts.watch import Watch
from pagewarden.digests import digest
from pagewarden.records.recipe_repository import site_of
from pagewarden.records.state import WatchState
from pagewarden.values.describing import shortened
from pagewarden.watches.schedule import next_turn

MOST_SURVEYED = 5000
# A site that is down gives any of these, from one check to the next.
_UNREACHABLE = ("blocked", "host_busy", "http_error", "network_error", "robots", "timeout", "unavailable")
_NAMED, _LONGEST_NAME = 10, 60
# A round of checks takes a watch's interval, and more when they must take turns at the host.
_ROUND, _ROUND_EXTRA = 1.5, 60.0
# From a check to the moment by which its event is in a group.
_ON_ITS_WAY = 5.0
_SHORTEST_LOOK, _LONGEST_LOOK = 2.0, 900.0

Events = Mapping[str, Failing | Recovered]
"""By the key of their watch's state. Of two events of one watch, the later."""


def outage_of(state_key: str, state: WatchState) -> str | None:
    """A name for the watch's present run of failed checks. A good check or another sort of cause ends it."""
    return digest(state_key, str(state.turn - state.failures), _sort(state.blind)) if state.blind else None


def _sort(cause: Cause) -> str:
    return "unreachable" if cause.code in _UNREACHABLE else cause.code


@dataclass(frozen=True)
class Standing:
    """How a watch of the site did at its last check."""

    name: str
    schedule: Schedule
    checked_at: float
    trouble: str | None
    outage: str | None
    failures: int
    is_failing: bool
    has_just_recovered: bool

    @classmethod
    def of(cls, state_key: str, watch: Watch, state: WatchState) -> Self:
        names = (str(state.known[field].value) for field in ("product_name", "title") if field in state.known)
        return cls(
            name=shortened(watch.title or next(names, watch.id), _LONGEST_NAME),
            schedule=watch,
            checked_at=state.last.at if state.last else 0,
            trouble=_sort(state.blind) if state.blind else None,
            outage=outage_of(state_key, state),
            failures=state.failures,
            is_failing=state.said_failing,
            has_just_recovered=any(event.type == "recovered" for event in state.outbox),
        )


Survey = Mapping[str, Standing]
"""The site's watches that tell the same channel, by the key of their state."""


def wait_for_recoveries(events: Events, survey: Survey, opened_at: float, now: float) -> float:
    """Zero if the message may go, or else the seconds until it is worth another look.

    It waits, for one round of checks at most, until each watch that was failing alike has been checked again.
    """
    turns = [next_turn(survey[key].schedule, opened_at) for key in events if key in survey]
    left = (min(turns, default=opened_at) - opened_at) * _ROUND + _ROUND_EXTRA - (now - opened_at)
    troubles = {_sort(event.reason) for event in events.values() if event.type == "recovered"}
    is_awaited = any(
        (each.is_failing and each.trouble in troubles and each.checked_at < opened_at)
        or (each.has_just_recovered and abs(now - each.checked_at) < _ON_ITS_WAY)
        for key, each in survey.items()
        if key not in events
    )
    return max(min(left, max((now - opened_at) / 4, _SHORTEST_LOOK), _LONGEST_LOOK), 0) if is_awaited else 0


def site_message(events: Events, survey: Survey) -> tuple[Failing | Recovered, frozenset[str]]:
    """One event that stands for all, and the outages of other watches that it tells of.

    By the time that one watch of a site that is down says `failing`, the others have failed a check or two. Naming
    them at once lets the message be both prompt and the only one.
    """
    first = next(iter(events.values()))
    others = [each for key, each in survey.items() if key not in events]
    lines = [event.message + _since(event, survey.get(key)) for key, event in events.items()]
    if first.type == "failing":
        troubles = {_sort(event.reason) for event in events.values()}
        others = [each for each in others if each.trouble in troubles and each.failures <= first.failures]
    else:
        others = [each for each in others if each.is_failing]
    if len(lines) == 1 and not (others and first.type == "failing"):
        return first.model_copy(
            update={"message": "\n".join(lines + _named("Still failing on this site", others))}
        ), frozenset()
    site, lines = site_of(first.url), _first_of(lines)
    if first.type == "failing":
        count = f"{'at least ' * (len(survey) >= MOST_SURVEYED)}{len(events) + len(others):,}"
        lines = [
            f"{site}: {count} watches could not be read",
            *lines,
            *_named("Others whose last check failed", others),
        ]
    else:
        lines = [
            f"{site}: {len(events):,} watches were read again",
            *_named("Still failing on this site", others),
            *lines,
        ]
    outages = frozenset(each.outage for each in others if each.outage and first.type == "failing")
    return first.model_copy(update={"title": site, "message": "\n".join(lines)}), outages


def _since(event: Failing | Recovered, now: Standing | None) -> str:
    """An event that was held back may be out of date."""
    if now is None or now.is_failing == (event.type == "failing"):
        return ""
    return " (it is failing again)" if now.is_failing else " (it is no longer failing)"


def _named(what: str, watches: Sequence[Standing]) -> list[str]:
    return [f"{what}: {', '.join(_first_of([each.name for each in watches]))}"] if watches else []


def _first_of(texts: list[str]) -> list[str]:
    return [*texts[:_NAMED], f"and {len(texts) - _NAMED:,} more"] if len(texts) > _NAMED else texts
