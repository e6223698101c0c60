"""What all replicas know of one host, and the rules for its turns. No I/O.

Jobs that must wait book slots in a line, one pace apart, and come back at their slot. Slots are times on the line's own
clock, which runs `slip` seconds behind the real one. When the host falls behind, `slip` grows: that moves every slot
at once, in one write, and keeps their order and their spacing.
"""

from typing import ClassVar, Self

from pagewarden.store import Document

LEASE = 20.0  # seconds for which a turn outlives its holder's last sign of life
CLAIM = 0.5  # seconds for which a waiting process's claim to be next holds
_UNUSED = 1.0  # a host that has been free this long is anyone's: whoever booked it has not come
_FIRST_BACKOFF = 30.0
_LONGEST_BACKOFF = 3600.0
_LONGEST_RETRY_AFTER = 86_400.0
_REMEMBERED = 86_400.0
_NEWEST_WEIGHT = 0.25  # of the latest turn, in the running mean of their lengths


class Booking(Document, frozen=True):
    """A job's place in a host's line."""

    collection: ClassVar[str] = "host_bookings"

    slot: float
    expires: float

    def due_at(self) -> float:
        return self.expires


class Host(Document, frozen=True):
    collection: ClassVar[str] = "hosts"

    holder: str | None = None
    held_since: float = 0
    held_until: float = 0
    claimant: str | None = None
    claimed_until: float = 0
    free_at: float = 0
    turn_seconds: float = 0.01
    strikes: int = 0
    objection: str | None = None
    slip: float = 0
    served: float = 0
    line_end: float = 0

    def due_at(self) -> float:
        return max(self.free_at, self.held_until, self.line_end + self.slip) + _REMEMBERED

    def pace(self, delay: float) -> float:
        return self.turn_seconds + delay

    def is_held(self, now: float) -> bool:
        return self.holder is not None and now < self.held_until

    def is_claimed_by_another(self, process: str, now: float) -> bool:
        return self.claimant not in (None, process) and now < self.claimed_until

    def opens_at(self, now: float, delay: float) -> float:
        """When the next turn can begin; a guess while one is under way. A turn that overruns is expected to go on."""
        if not self.is_held(now):
            return max(now, self.free_at)
        lasted = now - self.held_since
        remaining = self.turn_seconds - lasted if lasted < self.turn_seconds else lasted / 2
        return min(now + remaining, self.held_until) + delay

    def next_slot_at(self, now: float, delay: float) -> float:
        """When a job that joins the line now would be served."""
        return max(self.opens_at(now, delay), self.line_end + self.slip)

    def is_unused(self, now: float) -> bool:
        return not self.is_held(now) and now > self.free_at + _UNUSED

    def may_have_bookings(self) -> bool:
        return self.line_end > 0

    def booked(self, start: float, delay: float) -> Self:
        return self.model_copy(update={"line_end": start - self.slip + self.pace(delay)})

    def postponed(self, slot: float, start: float) -> Self:
        """Move the line so that `slot` comes no earlier than `start`. A straggler's own lateness moves nobody."""
        slip = start - max(slot, self.served)
        return self.model_copy(update={"slip": slip}) if slip > self.slip else self

    def claimed(self, process: str, now: float) -> Self:
        return self.model_copy(update={"claimant": process, "claimed_until": now + CLAIM})

    def taken(self, process: str, now: float) -> Self:
        return self.model_copy(
            update={"holder": process, "held_since": now, "held_until": now + LEASE, "claimant": None}
        )

    def renewed(self, now: float) -> Self:
        return self.model_copy(update={"held_until": now + LEASE})

    def released(self, now: float, delay: float, turns: int, slot: float) -> Self:
        """After `turns` jobs in a row, the latest of whose slots was `slot`."""
        lasted = (now - self.held_since) / turns
        return self.model_copy(
            update={
                "holder": None,
                "held_until": 0,
                "free_at": now + delay,
                "turn_seconds": self.turn_seconds + _NEWEST_WEIGHT * (lasted - self.turn_seconds),
                "served": max(self.served, slot),
            }
        )

    def backed_off(self, now: float, objection: str, retry_after: float | None) -> Self:
        doubled = min(_FIRST_BACKOFF * 2 ** min(self.strikes, 16), _LONGEST_BACKOFF)
        seconds = doubled if retry_after is None else min(retry_after, _LONGEST_RETRY_AFTER)
        free_at = max(self.free_at, now + seconds)
        moved = self.postponed(now - self.slip, free_at) if self.line_end + self.slip > now else self
        return moved.model_copy(update={"free_at": free_at, "strikes": self.strikes + 1, "objection": objection})

    def forgiven(self) -> Self:
        return self.model_copy(update={"strikes": 0, "objection": None}) if self.strikes else self

    def cause_of_wait(self, now: float, delay: float) -> str:
        if self.objection and self.free_at > now + delay:
            return f"it is being left alone after {self.objection}"
        waiting = round((self.line_end + self.slip - self.opens_at(now, delay)) / self.pace(delay))
        if waiting > 0:
            return f"about {waiting} other checks are waiting for it; check its pages less often"
        return "another check is using it" if self.is_held(now) else "it was visited a moment ago"
