"""Chooses the store that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagewarden.settings import SystemSettings
from pagewarden.store.interface import Store
from pagewarden.store.sqlite import SqliteStore


@asynccontextmanager
async def open_store(settings: SystemSettings) -> AsyncIterator[Store]:
    store: Store
    if settings.mongo_url:
        from pagewarden.store.mongo import MongoStore  # the driver is slow to load

        store = MongoStore(settings.mongo_url.get_secret_value())
    else:
        store = SqliteStore(settings.home / "pagewarden.db")
    try:
        yield store
    finally:
        await store.close()
