"""For an operator: makes the durable consumer from which a team reads its stored events.

Usage: NATS_URL=nats://pagewarden:PASSWORD@HOST:4222 python add_consumer.py TEAM
"""

import asyncio
import os
import re
import sys

import nats
from nats.js.api import AckPolicy


async def main(team: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", team):
        sys.exit("a team's name has only letters, digits, '-' and '_'")
    async with await nats.connect(os.environ["NATS_URL"]) as client:
        await client.jetstream().add_consumer(
            "PAGEWARDEN_EVENTS",
            durable_name=team,
            filter_subject=f"pagewarden.event.{team}.>",
            ack_policy=AckPolicy.EXPLICIT,
        )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
