"""Puts each delivery that is not sent by itself into exactly one group, and lets it show how that group stands.

The store has no transactions. So a delivery first names a group, and is then added to that group's members. It names
another only once the first can never take it. Every step can be repeated, by any number of couriers.
"""

import time
from functools import partial

from pagewarden.digests import digest
from pagewarden.platform.store import Collection, Entry, Store
from pagewarden.records.delivery import Delivery
from pagewarden.records.groups import Group
from pagewarden.records.recipe_repository import site_of
from pagewarden.watches.schedule import next_turn, schedule_name
from pagewarden_notifier.delivering.batches import in_batches
from pagewarden_notifier.delivering.retries import CLAIM

# A site's first message goes at once. While more follow, the gap between them grows.
_FIRST_GAP, _GAP_GROWTH, _LONGEST_GAP = 15.0, 4, 3600.0
# A member looks at its group this long after the group was due, in case a kill kept the outcome from it.
_LOOK_AFTER = 60.0
_GROUPS_SEARCHED = 3


class Grouping:
    def __init__(self, store: Store) -> None:
        self._deliveries = Collection(store, Delivery)
        self._groups = Collection(store, Group)

    async def follow(self, entry: Entry[Delivery]) -> None:
        """Takes a pending delivery that is due. It joins a group if it is in none, and a replay is passed on."""
        key, delivery = entry.key, entry.document
        size = len(delivery.event.model_dump_json().encode())
        while True:
            name = entry.document.group
            seen = await self._groups.entry(name) if name else None
            if seen and seen.document.holds(key, delivery):
                group = await self._groups.update(seen.key, partial(_replayed, delivery.replays))
                break
            if name and (seen is None or seen.document.has_room(size)):
                group = seen.document if seen else _opened(delivery, await self._latest(_series(delivery)), time.time())
                group = group.model_copy(update={"members": [*group.members, key], "size": group.size + size})
                if await self._groups.swap(name, group, seen):
                    break
                continue
            named = entry.document.put_off(time.time() + CLAIM)
            named = named.model_copy(update={"group": await self._choose(delivery, size)})
            if not (taken := await self._deliveries.swap(key, named, entry)):
                return
            entry = taken
        if group:
            await self._deliveries.swap(key, _standing_as(group, entry.document), entry)

    async def report(self, key: str, group: Group) -> None:
        """Gives the members the outcome of an attempt, except any whose replay the group has yet to hear of."""

        def change(old: Delivery | None) -> Delivery | None:
            return _standing_as(group, old) if old and old.group == key and old.replays <= group.replays else None

        await in_batches(lambda member: self._deliveries.update(member, change), group.members)

    async def _choose(self, delivery: Delivery, size: int) -> str:
        series = _series(delivery)
        latest = await self._groups.page(series, limit=_GROUPS_SEARCHED if delivery.outage else 1, reverse=True)
        for entry in latest:
            if entry.document.tells_of(delivery.outage):
                # Whoever has heard of a recovery since then would take this watch to be well.
                recovery = await self._latest(_series(delivery, "recovered"))
                if recovery is None or recovery.opened_at < entry.document.opened_at:
                    return entry.key
        if latest and latest[0].document.has_room(size):
            return latest[0].key
        return f"{series}{int(latest[0].key.removeprefix(series)) + 1 if latest else 0:012d}"

    async def _latest(self, series: str) -> Group | None:
        return next((entry.document for entry in await self._groups.page(series, limit=1, reverse=True)), None)


def _series(delivery: Delivery, event_type: str | None = None) -> str:
    """What the keys of the groups that the delivery could join begin with."""
    event = delivery.event
    shared = schedule_name(delivery.digest) if delivery.digest else site_of(event.url)
    return f"{event.team}/{digest(delivery.target, event_type or event.type, shared)}/"


def _opened(delivery: Delivery, previous: Group | None, now: float) -> Group:
    opened_at, closes_at, gap = now, now, _FIRST_GAP
    if previous and previous.is_open:  # it is full, and this is its next part
        opened_at, closes_at, gap = previous.opened_at, previous.closes_at, previous.gap
    elif delivery.digest:
        closes_at = next_turn(delivery.digest, now)
    elif previous and now < previous.closes_at + previous.gap + _LONGEST_GAP:
        closes_at, gap = max(now, previous.closes_at + previous.gap), min(previous.gap * _GAP_GROWTH, _LONGEST_GAP)
    return Group(
        team=delivery.event.team,
        target=delivery.target,
        members=[],
        size=0,
        opened_at=opened_at,
        closes_at=closes_at,
        gap=gap,
        next_at=closes_at,
        place=delivery.place if closes_at <= now else None,
    )


def _replayed(replays: int, group: Group | None) -> Group | None:
    """Replays are counted, so that replaying all the members of a group sends it once."""
    if group is None or replays <= group.replays:
        return None
    return (group if group.is_open else group.replayed(time.time())).model_copy(update={"replays": replays})


def _standing_as(group: Group, delivery: Delivery) -> Delivery:
    outcome = group.model_dump(include={"status", "attempts", "waited", "error", "replays"})
    held_until = group.closes_at if group.is_open else None
    next_at = group.next_at + (_LOOK_AFTER if group.status == "pending" else 0)
    return delivery.put_off(next_at).model_copy(update=outcome | {"held_until": held_until})
