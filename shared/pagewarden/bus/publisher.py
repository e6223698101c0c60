"""Confirmed publishing. Each call returns once the bus has stored the message, or raises UnavailableError."""

import uuid
from contextlib import suppress

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError

from pagewarden.bus.connection import translated
from pagewarden.bus.streams import DEAD_PREFIX, OVERSIZED, QUEUES, Queue
from pagewarden.events import BaseEvent
from pagewarden.messages import Message
from pagewarden.wire import pack

MESSAGE_ID = "Nats-Msg-Id"
OBJECT = "Pagewarden-Object"
SUBJECT = "Pagewarden-Subject"
CAUSE = "Pagewarden-Cause"

_TIMEOUT = 5.0
_HEADER_ROOM = 4096


class Publisher:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.jetstream = client.jetstream(timeout=_TIMEOUT)

    @property
    def room(self) -> int:
        """The largest body that one message can have."""
        return self.client.max_payload - _HEADER_ROOM

    async def send(self, message: Message) -> None:
        body, headers = pack(message), {MESSAGE_ID: message.identity}
        with translated(f"add to the {message.queue} queue"):
            if len(body) > self.room:
                headers[OBJECT] = uuid.uuid4().hex
                await (await self.jetstream.object_store(OVERSIZED)).put(headers[OBJECT], body)
                body = b""
            await self.jetstream.publish(QUEUES[message.queue].subject, body, headers=headers)

    async def emit(self, event: BaseEvent) -> None:
        body = event.model_dump_json().encode()
        with translated("publish an event"):
            await self.jetstream.publish(event.subject, body, headers={MESSAGE_ID: event.id})

    async def answer(self, inbox: str, body: bytes) -> None:
        with translated("answer"):
            await self.client.publish(inbox, body)

    async def body_of(self, queue: Queue, raw: Msg) -> bytes:
        if not (name := _object_name(queue, raw)):
            return raw.data
        with translated("load an oversized message"):
            try:
                return (await (await self.jetstream.object_store(OVERSIZED)).get(name)).data or b""
            except NotFoundError:
                raise ValueError("its oversized body has expired") from None

    async def release(self, queue: Queue, raw: Msg) -> None:
        """Free the room that a finished message took in the object store."""
        if name := _object_name(queue, raw):
            with translated("delete an oversized message"), suppress(NotFoundError):
                await (await self.jetstream.object_store(OVERSIZED)).delete(name)

    async def bury(self, queue: Queue, raw: Msg, cause: str) -> None:
        headers = {
            MESSAGE_ID: f"{queue.name}.{raw.metadata.sequence.stream}.{raw.metadata.timestamp.timestamp()}",
            SUBJECT: _header_text(raw.subject),
            CAUSE: _header_text(cause),
        }
        if name := _object_name(queue, raw):
            headers[OBJECT] = name
        with translated("store a dead letter"):
            await self.jetstream.publish(DEAD_PREFIX + queue.name, raw.data[: self.room], headers=headers)


def _object_name(queue: Queue, raw: Msg) -> str | None:
    # Teams write the headers of requests, and must not be able to point at another's page.
    return None if queue.name == "requests" else (raw.headers or {}).get(OBJECT)


def _header_text(text: str) -> str:
    return " ".join(text.split()).encode("ascii", "backslashreplace").decode()[:500]
