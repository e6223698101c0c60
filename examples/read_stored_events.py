"""Prints the events that a team has not yet acknowledged, those from while it was away included.

An operator runs add_consumer.py first. The bus is set up as in deploy/nats/teams.conf.

Usage: NATS_URL=nats://acme:PASSWORD@HOST:4222 python read_stored_events.py TEAM
"""

import asyncio
import os
import sys
from contextlib import suppress

import nats


async def main(team: str) -> None:
    async with await nats.connect(os.environ["NATS_URL"], inbox_prefix=f"_INBOX.{team}") as client:
        stored = client.jetstream(prefix="pagewarden.stored")
        events = await stored.pull_subscribe_bind(team, stream="PAGEWARDEN_EVENTS")
        with suppress(TimeoutError):  # there are no more; a service would ask again
            while True:
                for message in await events.fetch(100, timeout=2):
                    print(message.data.decode(), flush=True)
                    # Only after the work is done. An event can come twice, and its `id` then is the same.
                    await message.ack()
        await client.flush()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
