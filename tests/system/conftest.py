import pytest

from tests.support.servers import nats_url
from tests.support.system import System, joined


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    """`pagewarden up` as on a laptop: its own bus, and the embedded store."""
    with System(tmp_path_factory.mktemp("system")) as running:
        running.up = running.start("up")
        running.env["PAGEWARDEN_NATS_URL"] = running.nats_url
        yield running


@pytest.fixture
async def team(system):
    async with joined(system.nats_url) as member:
        yield member


@pytest.fixture
def bus(tmp_path):
    with nats_url(tmp_path / "bus") as url:
        yield url
