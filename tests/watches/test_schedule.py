from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewarden.contracts.watch import Watch
from pagewarden.watches.schedule import next_check, next_turn

PRAGUE = ZoneInfo("Europe/Prague")


def turns(cron, start, count):
    watch, at = (
        Watch(id="w", url="https://shop.example/", cron=cron, timezone="europe/prague"),
        datetime.fromisoformat(start).timestamp(),
    )
    for _ in range(count):
        at = next_turn(watch, at + 0.3)
        yield datetime.fromtimestamp(at, PRAGUE).strftime("%d %H:%M %z")


@pytest.mark.parametrize(
    ("cron", "start", "expected"),
    [
        ("30 2 * * *", "2027-03-27T12:00+01:00", ["28 03:00 +0200", "29 02:30 +0200"]),
        ("30 2 * * *", "2027-10-30T12:00+02:00", ["31 02:30 +0200", "01 02:30 +0100"]),
        ("30 2 * * *", "2027-10-31T02:10+01:00", ["01 02:30 +0100"]),
        ("0 * * * *", "2027-10-31T01:30+02:00", ["31 02:00 +0200", "31 02:00 +0100", "31 03:00 +0100"]),
        ("0 8 * * mon-fri", "2027-03-26T09:00+01:00", ["29 08:00 +0200"]),
        ("@daily", "2027-01-01T09:00+01:00", ["02 00:00 +0100"]),
    ],
)
def test_cron_keeps_local_time_and_neither_skips_nor_repeats_at_a_clock_change(cron, start, expected):
    assert list(turns(cron, start, len(expected))) == expected


def checks(every, first, url="https://shop.example/", late=0.2):
    watch, times = Watch(id="w", url=url, every=f"{every}s"), [first]
    for _ in range(5):
        times.append(next_check(watch, times[-1], times[-1] + late, timedelta(seconds=30)))
    return times


@given(st.sampled_from([30, 45, 60, 3600, 86400]), st.floats(0, 1))
def test_watches_of_one_address_fall_into_step_within_two_checks(every, share):
    one, other = checks(every, 1.8e9), checks(every, 1.8e9 + share * every)
    assert other[2] in one and other[3] in one


@given(st.sampled_from([30, 45, 60, 3600, 86400]), st.integers(0, 86400))
def test_a_gap_is_never_below_the_shortest_interval_or_half_of_the_watchs(every, start):
    gaps = [round(later - earlier, 3) for earlier, later in pairwise(checks(every, 1_800_000_000 + start))]
    assert min(gaps) >= max(30, every / 2) and gaps[2:] == [every] * 3
    assert max(gaps) <= (every if every >= 60 else 2 * every)


def test_watches_of_a_sites_pages_that_are_added_together_spread_over_the_interval():
    minutes = {checks(3600, 1.8e9, f"https://shop.example/p/{n}")[2] % 3600 // 60 for n in range(600)}
    assert len(minutes) == 60


def test_a_check_that_ran_very_late_is_not_followed_at_once():
    due = checks(3600, 1.8e9)[2]
    watch = Watch(id="w", url="https://shop.example/", every="1h")
    assert next_check(watch, due, due + 3500, timedelta(seconds=30)) >= due + 3500 + 1800
