"""Which scheduler sends the due checks first, so that two seldom send the same one. Nothing relies on its being one."""

import secrets
import time
from typing import ClassVar, Self

from pagewarden.contracts.document import Document
from pagewarden.platform.store import Collection, Store

_TERM = 20.0
_KEY = "dispatch"


class Term(Document, frozen=True):
    collection: ClassVar[str] = "leads"

    holder: str
    until: float

    def due_at(self) -> float:
        return self.until

    def rewound(self, seconds: float, now: float) -> Self:
        return self.model_copy(update={"until": now})


class Lead:
    def __init__(self, store: Store) -> None:
        self._terms = Collection(store, Term)
        self._process = secrets.token_hex(8)
        self._is_ours = False
        self._next_look = 0.0

    async def is_ours(self) -> bool:
        """Takes the lead if nobody has it, and renews it. It asks the store only three times in a term."""
        if time.monotonic() >= self._next_look:
            term = await self._terms.update(_KEY, self._claimed)
            self._is_ours = term is not None and term.holder == self._process
            self._next_look = time.monotonic() + _TERM / 3
        return self._is_ours

    def _claimed(self, old: Term | None) -> Term | None:
        is_anothers = old and old.holder != self._process and time.time() < old.until
        return None if is_anothers else Term(holder=self._process, until=time.time() + _TERM)
