"""When a watch or a digest is next due."""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from pagewarden.contracts.durations import format_duration
from pagewarden.contracts.schedule import Schedule
from pagewarden.contracts.watch import DEFAULT_INTERVAL, Watch
from pagewarden.digests import digest
from pagewarden.errors import InvalidInputError

_MILLISECOND = timedelta(milliseconds=1)
_TURNS_EXAMINED = 125  # enough to see every gap within two hours of a schedule by minutes
_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def next_turn(schedule: Schedule, after: float) -> float:
    """The first turn after the Unix time `after`."""
    if schedule.cron:
        # In the hour that the autumn change repeats, the first turn offered may be the one of an hour ago.
        return next(at for turn in _turns(schedule, after) if (at := turn.timestamp()) > after)
    return after + (schedule.every or DEFAULT_INTERVAL).total_seconds()


def next_check(watch: Watch, due: float, started: float, shortest: timedelta) -> float:
    """When to check again, after a check that was due at one Unix time and started at another.

    With `every`, the address decides where in the interval the checks fall. So watches of one page fall due together
    and share a fetch, while those of a site's other pages are spread over the interval.
    """
    if watch.cron:
        return next_turn(watch, started)
    # In whole milliseconds, so that all watches of the address come to the very same time.
    least = shortest // _MILLISECOND
    interval = max((watch.every or DEFAULT_INTERVAL) // _MILLISECOND, least, 1)
    after = round(1000 * (due if 1000 * (started - due) < interval / 2 else started))
    wait = (int(digest(watch.url), 16) - after) % interval or interval
    # A watch falls into step by one or two shorter gaps, or by a longer one where those are not allowed.
    allowed = (gap for gap in (wait, (wait + interval) // 2) if gap >= max(interval // 2, least))
    return (after + next(allowed, wait + interval)) / 1000


def check_schedule(schedule: Schedule, now: float, shortest: timedelta, what: str = "checks") -> None:
    """Raises InvalidInputError. `what` names the things that the schedule is for."""
    too_often = f"{what} must be at least {format_duration(shortest)} apart"
    if not schedule.cron:
        if schedule.every is not None and (schedule.every < shortest or not schedule.every):
            raise InvalidInputError(too_often if shortest else "the interval cannot be zero", "every")
        return
    try:
        turns = [turn.timestamp() for turn in islice(_turns(schedule, now), _TURNS_EXAMINED)]
    except CronSimError as error:
        raise InvalidInputError(f"{str(error).lower()}; write five fields, such as '30 8 * * 1-5'", "cron") from None
    if not turns:
        raise InvalidInputError("this schedule never comes round", "cron")
    if any(later - earlier < shortest.total_seconds() for earlier, later in pairwise(turns)):
        raise InvalidInputError(too_often, "cron")


def schedule_name(schedule: Schedule) -> str:
    """The same for two schedules that differ only in spelling, such as `60m` and `1h`."""
    if schedule.cron:
        return f"{_cron(schedule)} {_zone(schedule.timezone)}"
    return format_duration(schedule.every or DEFAULT_INTERVAL)


def _cron(schedule: Schedule) -> str:
    written = " ".join((schedule.cron or "").lower().split())
    return _SHORTHANDS.get(written, written)


def _turns(schedule: Schedule, after: float) -> CronSim:
    return CronSim(_cron(schedule), datetime.fromtimestamp(after, _zone(schedule.timezone)))


def _zone(name: str | None) -> tzinfo:
    if not name:
        return UTC
    if known := _zones().get(name.strip().lower().replace(" ", "_")):
        return ZoneInfo(known)
    raise InvalidInputError(f"{name!r} is not an IANA time zone, such as Europe/Prague", "timezone")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
