"""Webhooks, signed as Standard Webhooks describes."""

import time
from datetime import UTC, datetime

import httpx
from standardwebhooks.webhooks import Webhook

from pagewarden.errors import PageError
from pagewarden.events import Notice
from pagewarden.records.delivery import signing_key
from pagewarden.store import Store
from pagewarden_notifier.delivering.retries import Undelivered


class Webhooks:
    def __init__(self, store: Store, client: httpx.AsyncClient) -> None:
        self._store = store
        self._client = client

    async def send(self, event: Notice, url: str) -> Undelivered | None:
        body, now = event.model_dump_json(), int(time.time())
        keys = (await signing_key(self._store, event.team)).in_use(now)
        signatures = (Webhook(key).sign(event.id, datetime.fromtimestamp(now, UTC), body) for key in keys)
        headers = {
            "content-type": "application/json",
            "webhook-id": event.id,
            "webhook-timestamp": str(now),
            "webhook-signature": " ".join(signatures),
        }
        try:
            # Streamed, so that the answer's body, of any size, is never read.
            async with self._client.stream("POST", url, content=body, headers=headers) as answer:
                if answer.is_success:
                    return None
                hint = "; redirects are not followed" if answer.is_redirect else ""
                return Undelivered(f"the receiver answered {answer.status_code}{hint}")
        except PageError as refusal:
            return Undelivered(str(refusal), hopeless=True)
        except httpx.TransportError as error:
            return Undelivered(f"the receiver cannot be reached: {error or type(error).__name__}")
