import time
from datetime import timedelta

import pytest

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.messages import Finished, Memo
from pagewarden.contracts.watch import Watch
from pagewarden.records.watch import Revision
from pagewarden_scheduler.transitions import after_check, after_delete, after_finish, after_pause, after_put, next_job

WATCH = Watch(id="w", url="https://shop.example/", every="1h")
EDITED = WATCH.model_copy(update={"title": "Edited"})
LEASE = timedelta(minutes=15)
MEMO = Memo(body_digest="d", validators=None, recipe=None, read_at=100, engine=engine_version())


def revision(sequence):
    return Revision(sequence=sequence, at=100 + sequence)


def sent(record, now=100):
    job = next_job(record, record.watch, now, LEASE)
    leased = record.model_copy(update={"lease_until": job.check.ticket.lease_until})
    return leased, Finished(team="t", ticket=job.check.ticket, started=now, memo=MEMO, next_pool="browser")


def finish(record, finished, now=105):
    return after_finish(record, finished, now, timedelta(seconds=30))


@pytest.fixture
def record():
    return after_put(None, "t", WATCH, revision(1))


def test_a_redelivered_request_undoes_nothing(record):
    edited = after_put(record, "t", EDITED, revision(2))
    assert after_put(edited, "t", WATCH, revision(1)) is edited
    tombstone = after_delete(edited, revision(3))
    assert after_put(tombstone, "t", EDITED, revision(2)) is tombstone
    again = after_put(tombstone, "t", WATCH, revision(4))
    assert after_delete(again, revision(3)) is again
    assert after_pause(again, revision(2), True) is again
    assert again.incarnation != record.incarnation


def test_a_request_on_a_replaced_bus_counts_though_its_sequence_is_low():
    record = after_put(None, "t", WATCH, revision(900))
    assert after_put(record, "t", EDITED, Revision(sequence=1, at=5000)).watch.title == "Edited"


def test_a_check_asked_for_meanwhile_waits_for_the_lease_and_then_follows_at_once(record):
    leased, finished = sent(record)
    asked = after_check(leased, revision(2))
    assert asked.due_at() == 100 + LEASE.total_seconds()
    assert finish(asked, finished).due_at() <= 105


def test_a_watch_made_again_waits_for_the_deleted_ones_check(record):
    leased, finished = sent(record)
    again = after_put(after_delete(leased, revision(2)), "t", WATCH, revision(3))
    assert again.due_at() == leased.lease_until
    assert finish(again, finished).due_at() <= 105


def test_an_expired_lease_sends_the_same_check_again(record):
    leased, _ = sent(record)
    assert next_job(leased, WATCH, 9999, LEASE).check.id == next_job(record, WATCH, 100, LEASE).check.id


def test_a_result_that_overtakes_its_lease_ends_the_turn_and_a_repeat_does_not_end_the_next(record):
    _, finished = sent(record)
    leased, _ = sent(finish(record, finished), 4000)
    assert (leased.turn, finish(leased, finished)) == (1, leased)


def test_after_downtime_a_watch_is_checked_once(record):
    week = 7 * 86400
    assert week + 1800 <= finish(*sent(record), now=week).due_at() <= week + 3600


def test_a_paused_watch_is_due_only_when_asked_and_an_edit_leaves_it_paused(record):
    paused = after_pause(finish(*sent(record)), revision(2), True)
    assert after_put(paused, "t", EDITED, revision(3)).due_at() is None
    assert finish(*sent(after_check(paused, revision(3)))).due_at() is None
    assert after_check(paused, revision(3)).due_at() == 103


def test_validators_and_the_pool_go_into_the_next_job_until_an_edit(record):
    done = finish(*sent(record))
    job = next_job(done, WATCH, 200, LEASE)
    assert (job.memo, job.pool) == (MEMO, "browser")
    assert next_job(done, WATCH, 2 * 86400, LEASE).memo is None
    edited = after_put(done, "t", EDITED, revision(2))
    assert (edited.memo, edited.pool) == (None, "http")


def test_a_check_that_an_edit_overtook_leaves_no_validators(record):
    leased, finished = sent(record)
    assert finish(after_put(leased, "t", EDITED, revision(2)), finished).memo is None
    assert finish(after_check(leased, revision(2)), finished).memo == MEMO


def test_a_check_that_began_in_the_future_sets_neither_the_next_turn_nor_a_memo(record):
    leased, finished = sent(record, now=10**6)
    done = finish(leased, finished.model_copy(update={"memo": MEMO.model_copy(update={"read_at": 10**6})}), now=105)
    assert done.next_at == finish(*sent(record, now=105)).next_at < 105 + 3600
    assert next_job(done, done.watch, 4000, LEASE).memo is None


def test_a_request_that_the_bus_dated_in_the_future_is_due_now_and_hides_no_later_one():
    ahead = Revision(sequence=900, at=time.time() + 10**6)
    record = after_put(None, "t", WATCH, ahead)
    assert record.due_at() <= time.time()
    assert after_put(record, "t", WATCH, ahead) is record
    assert after_put(record, "t", EDITED, Revision(sequence=1, at=time.time())).watch.title == "Edited"


def test_a_page_that_another_version_of_the_engine_read_is_read_again(record):
    done = finish(*sent(record)).model_copy(update={"memo": MEMO.model_copy(update={"engine": ""})})
    assert next_job(done, WATCH, 200, LEASE).memo is None


def test_a_watch_on_the_text_with_no_kind_is_checked_as_a_page(record):
    watch = Watch.model_validate(
        WATCH.as_written() | {"alerts": [{"name": "a", "when": {"field": "text", "op": "changed"}}]}
    )
    assert [next_job(record, each, 100, LEASE).check.request.kind for each in (watch, WATCH)] == ["page", None]


def test_only_a_check_that_nobody_asked_for_takes_a_page_fetched_since_it_was_due(record):
    done = finish(*sent(record))
    late = done.next_at + 20
    assert next_job(done, WATCH, late, LEASE).fresh_since == done.next_at
    assert next_job(after_check(done, Revision(sequence=2, at=late - 1)), WATCH, late, LEASE).fresh_since is None
