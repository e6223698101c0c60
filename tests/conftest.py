import pytest
from hypothesis import settings

from pagewarden.store.sqlite import SqliteStore
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
async def store(tmp_path):
    opened = SqliteStore(tmp_path / "pagewarden.db")
    yield opened
    await opened.close()
