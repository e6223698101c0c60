"""Keeps room in the event stream, so that it never has to refuse or drop an alert."""

from nats.js import JetStreamContext

from pagewarden.bus.connection import translated
from pagewarden.bus.streams import EVENTS

_HIGH_WATER = 0.75
# In the order in which they may go. Alerts and the other notices go only with age.
_DISPENSABLE = ("checked", "accepted", "rejected")
_SLICES = 4


async def make_room(jetstream: JetStreamContext) -> None:
    with translated("trim the event stream"):
        info = await jetstream.stream_info(EVENTS)
        first, span = info.state.first_seq, info.state.last_seq + 1 - info.state.first_seq
        for kind in _DISPENSABLE:
            for oldest in range(1, _SLICES + 1):
                if info.state.bytes < (info.config.max_bytes or 0) * _HIGH_WATER:
                    return
                subject = f"pagewarden.event.*.*.{kind}"
                await jetstream.purge_stream(EVENTS, seq=first + span * oldest // _SLICES, subject=subject)
                info = await jetstream.stream_info(EVENTS)
