"""How a watch's record changes. A record comes back unchanged when what happened is old news."""

from datetime import timedelta
from typing import Any

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.messages import Check, FetchJob, Finished, Ticket
from pagewarden.contracts.queries import Children
from pagewarden.contracts.scope import Scope
from pagewarden.contracts.summary import Summary
from pagewarden.contracts.watch import Watch
from pagewarden.digests import digest
from pagewarden.platform.clock import TOLERANCE, is_ahead
from pagewarden.records.watch import Revision, WatchRecord
from pagewarden.watches.schedule import next_check

# The fetch must begin within this share of the lease; the rest is for reading and repair.
_FETCH_SHARE = 2 / 3
# Even an unchanged page is read in full this often, and after an upgrade.
_MEMO_LIFE = 86400
_MOST_REQUEST_IDS = 100


def after_put(old: WatchRecord | None, team: str, given: Watch, revision: Revision) -> WatchRecord:
    if old and not revision.follows(old.revision):
        return old
    watch = given.model_copy(update={"paused": None})
    if old is None or old.watch is None:
        new = created(old, team, watch, revision)
        return _revised(new, revision, "created", paused=bool(given.paused), ask=not given.paused)
    if watch.as_written() == old.watch.as_written():
        return (
            _revised(old, revision, "unchanged") if given.paused is None else after_pause(old, revision, given.paused)
        )
    paused = old.paused if given.paused is None else given.paused
    # A child that a user edits becomes their own. At the same address, it still stands for its item.
    own = {"parent": None, "membership": old.membership if watch.url == old.watch.url else None}
    return _revised(edited(old, watch), revision, "updated", paused=paused, ask=not paused, **own)


def created(old: WatchRecord | None, team: str, watch: Watch, revision: Revision) -> WatchRecord:
    """`old` is the tombstone under its id, if there is one. No check is asked for yet."""
    # A check of the deleted watch may still be in flight, and this one's first follows it.
    carried = old.model_dump(include={"turn", "lease_until", "asked", "served"}) if old else {}
    return WatchRecord(
        team=team,
        id=watch.id,
        watch=watch,
        revision=revision,
        incarnation=digest(revision.model_dump_json())[:8],
        summary=Summary(),
        children=None if watch.for_each is None else Children(),
        **carried,
    )


def edited(old: WatchRecord, watch: Watch) -> WatchRecord:
    """No check is asked for yet."""
    children = old.children or (None if watch.for_each is None else Children())
    changes = {"memo": None, "pool": "http", "edited": old.asked + 1, "listed_at": 0, "children": children}
    return old.model_copy(update={"watch": watch, **changes})


def deleted(old: WatchRecord, revision: Revision) -> WatchRecord:
    return _revised(old, revision, "deleted", watch=None, memo=None, summary=None, last_labels=old.labels)


def after_pause(old: WatchRecord, revision: Revision, paused: bool) -> WatchRecord:
    if not revision.follows(old.revision):
        return old
    if old.membership:
        old = old.model_copy(update={"membership": old.membership.model_copy(update={"is_paused_by_list": False})})
    if paused == old.paused:
        return _revised(old, revision, "unchanged")
    return _revised(old, revision, "updated", paused=paused, ask=not paused)


def after_check(old: WatchRecord, revision: Revision, request_id: str | None = None) -> WatchRecord:
    if not revision.follows(old.revision):
        return old
    waiting = old.request_ids | ({} if request_id is None else {old.asked + 1: request_id})
    return _revised(old, revision, "asked", ask=True, request_ids=dict([*waiting.items()][-_MOST_REQUEST_IDS:]))


def after_accept(old: WatchRecord, revision: Revision) -> WatchRecord:
    """The check that this asks for takes whatever it finds for the watch's page."""
    if not revision.follows(old.revision):
        return old
    return _revised(old, revision, "asked", ask=True, memo=None, edited=old.asked + 1, accepted=old.asked + 1)


def after_delete(old: WatchRecord, revision: Revision) -> WatchRecord:
    return deleted(old, revision) if revision.follows(old.revision) else old


def with_trace(new: WatchRecord, old: WatchRecord | None, traceparent: str | None) -> WatchRecord:
    """If the request that made `new` of `old` asked for a check, that check is to continue the request's trace."""
    if traceparent and new.asked > (old.asked if old else 0):
        return new.model_copy(update={"trace": (new.asked, traceparent)})
    return new


def _revised(old: WatchRecord, revision: Revision, effect: str, *, ask: bool = False, **changes: Any) -> WatchRecord:
    if ask:
        # A check that is already waiting keeps its place in the line.
        waiting = not old.lease_until and 0 < old.next_at < revision.asked_at and not old.paused
        changes |= {"asked": old.asked + 1, "next_at": old.next_at if waiting else revision.asked_at}
    return old.model_copy(update={"revision": revision, "effect": effect, **changes})


def check_id(state_key: str, turn: int) -> str:
    return digest(state_key, str(turn))


def next_job(record: WatchRecord, watch: Watch, now: float, lease: timedelta, *, is_shared: bool = False) -> FetchJob:
    """The job for the next turn. Its id is the same whichever scheduler makes it, and however often."""
    turn, seconds = record.turn + 1, lease.total_seconds()
    ticket = Ticket(
        watch=record.id,
        incarnation=record.incarnation,
        turn=turn,
        asked=record.asked,
        accepted=record.accepted,
        revision=record.revision.sequence,
        due=record.next_at,
        lease_until=now + seconds,
        has_children=watch.for_each is not None,
    )
    check = Check(
        id=check_id(record.state_key, turn),
        scope=Scope(team=record.team, watch=record.id),
        request=watch.request_to_check,
        started=now,
        deadline=now + seconds * _FETCH_SHARE,
        wanted=sorted(watch.tested_fields),
        ticket=ticket,
    )
    memo = record.memo
    if memo and (memo.engine != engine_version() or not -TOLERANCE < now - memo.read_at < _MEMO_LIFE):
        memo = None
    # Whoever asks for a check wants the page as it is from then on, though the check was due before.
    since = min(record.next_at, now) if record.asked == record.served else None
    return FetchJob.first(check, record.pool, memo).model_copy(update={"fresh_since": since, "is_shared": is_shared})


def after_finish(old: WatchRecord, finished: Finished, now: float, shortest: timedelta) -> WatchRecord:
    ticket = finished.ticket
    # A turn of an incarnation whose tombstone has expired would be far ahead of this record's.
    if ticket.turn != old.turn + 1:
        return old
    changes: dict[str, Any] = {"turn": ticket.turn, "lease_until": None, "lapses": 0, "served": ticket.asked}
    changes["request_ids"] = {asked: each for asked, each in old.request_ids.items() if asked > ticket.asked}
    if old.watch and ticket.incarnation == old.incarnation:
        changes["summary"] = finished.summary
        if own := old.membership:
            changes["membership"] = own.model_copy(update={"gone": own.gone + 1 if finished.is_gone else 0})
    if old.watch and ticket.asked == old.asked:
        lag = old.membership.lag if old.parent and old.membership and old.watch.cron else 0
        started = now if is_ahead(finished.started, now) else finished.started
        due = next_check(old.watch, min(ticket.due, started) - lag, started - lag, shortest) + lag
        if due <= now:  # turns missed during a slow check or downtime are not made up
            due = next_check(old.watch, now - lag, now - lag, shortest) + lag
        if finished.recheck_at is not None:
            due = min(due, max(finished.recheck_at, now + shortest.total_seconds()))
        changes["next_at"] = due
    if ticket.incarnation == old.incarnation and ticket.asked >= old.edited:
        changes |= {"pool": finished.next_pool, "memo": finished.memo}
        changes["listed_at"] = now if finished.listing else 0
    return old.model_copy(update=changes)
