"""The entries that this process wrote last, so that their next write needs no read first."""

from typing import Generic

from pagewarden.platform.store.collection import D, Entry

_MOST = 2000


class LastWritten(Generic[D]):
    """Another process may have written since. A swap then fails, as it does after any lost race."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry[D]] = {}

    def keep(self, entry: Entry[D]) -> None:
        self._entries[entry.key] = entry
        if len(self._entries) > _MOST:
            del self._entries[next(iter(self._entries))]

    def take(self, key: str) -> Entry[D] | None:
        return self._entries.pop(key, None)
