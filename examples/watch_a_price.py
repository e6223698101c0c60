"""Publishes a watch with plain nats-py, follows its first check, and asks for its values.

Usage: NATS_URL=nats://acme:PASSWORD@HOST:4222 python watch_a_price.py TEAM URL
"""

import asyncio
import json
import os
import sys
import uuid

import nats


async def main(team: str, url: str) -> None:
    watch = {
        "id": "kettle",
        "url": url,
        "kind": "product",
        "every": "15m",
        "alerts": [{"name": "cheap", "when": {"field": "price", "op": "below", "value": 50}}],
    }
    async with await nats.connect(os.environ["NATS_URL"], inbox_prefix=f"_INBOX.{team}") as client:
        # Subscribe first, or the answer may pass unseen.
        events = await client.subscribe(f"pagewarden.event.{team}.kettle.*")
        request_id = uuid.uuid4().hex
        body = json.dumps(watch | {"request_id": request_id}).encode()
        # This returns once the bus has stored the request, even if no service is running.
        await client.jetstream().publish(f"pagewarden.request.{team}.put", body)

        async for message in events.messages:
            event = json.loads(message.data)
            is_answer = event.get("request_id") == request_id
            if is_answer and event["type"] == "rejected":
                sys.exit(event["error"]["message"])
            if event["type"] == "alert":
                print("alert:", event["message"])
            if event["type"] == "checked" or (is_answer and event["effect"] == "unchanged"):
                break

        reply = await client.request(f"pagewarden.query.{team}.get", b'{"id": "kettle"}', timeout=20)
        print("values:", json.dumps(json.loads(reply.data)["values"]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
