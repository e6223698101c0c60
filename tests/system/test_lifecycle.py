"""Starting, stopping, and saying truthfully whether work is being done."""

import asyncio
import json
import shutil
import threading

import pytest

from tests.support.servers import local_nats
from tests.support.shop import product, watch
from tests.support.system import System, get, joined, wait_until_ready
from tests.support.waiting import until


async def test_a_request_published_while_the_services_are_down_is_carried_out_later(tmp_path, bus, site):
    site.pages["/later"] = product(45)
    with System(tmp_path, nats_url=bus) as system:
        system.start("serve", "extractor").stop()
        async with joined(bus) as team:
            await team.publish("put", watch(site, "later"))
            system.start("up")
            await until(lambda: team.seen("alert"))


async def test_sigterm_lets_the_job_in_hand_finish(tmp_path, bus, site):
    held = threading.Event()
    site.pages["/slow"] = lambda _: held.wait(60) and product(45)
    with System(tmp_path, nats_url=bus) as system:
        _, fetcher, *_ = system.start_each()
        async with joined(bus) as team:
            await team.request("put", watch(site, "slow"))
            await until(lambda: site.visits_to("/slow"))
            fetcher.running.terminate()
            await until(lambda: get(fetcher, "/readyz")[0] == 503)
            held.set()
            await until(lambda: team.seen("alert"))
        assert fetcher.running.wait(30) == 0
        assert len(site.visits_to("/slow")) == 1
        assert all(json.loads(line)["level"] == "info" for line in fetcher.log.read_text().splitlines())


async def test_readiness_goes_red_with_the_bus_and_a_bus_that_lost_its_data_is_set_up_again(tmp_path, site):
    site.pages["/kettle"] = product(60)
    with local_nats(tmp_path / "bus") as server, System(tmp_path, nats_url=server.url) as system:
        up = system.start("up")
        async with joined(server.url) as team:
            for _ in range(3):
                await team.put(**watch(site, "kettle", title=f"Edit {len(team.events)}"))
            server.kill()
            await until(lambda: get(up, "/readyz")[0] == 503)
            assert get(up, "/healthz")[0] == 200
            shutil.rmtree(tmp_path / "bus" / "jetstream")
            server.start()
            await until(lambda: get(up, "/readyz")[0] == 200 and team.client.stats["reconnects"])
            await until(lambda: team.client.is_connected)
            assert (await team.request("pause", {"id": "kettle"}))["effect"] == "updated"


async def test_readiness_goes_red_when_the_consumer_is_gone(tmp_path, bus):
    with System(tmp_path, nats_url=bus) as system:
        extractor = system.start("serve", "extractor")
        async with joined(bus) as team:
            await team.client.jetstream().delete_consumer("PAGEWARDEN_EXTRACT", "extractor")
        status, body = get(extractor, "/readyz")
        assert (status, "extract queue" in body) == (503, True)
        wait_until_ready(extractor)


async def test_up_keeps_its_watches_and_its_bus_address_across_a_restart(tmp_path, site):
    site.pages["/kept"] = product(45)
    with System(tmp_path) as system:
        up, url = system.start("up"), system.nats_url
        async with joined(url) as team:
            await team.put(**watch(site, "kept"))
        assert "pagewarden_checks_total" in get(up, "/metrics")[1]
        assert up.stop() == 0
        assert system.run("watch", "list").returncode == 3
        system.start("up")
        async with joined(url, team.name) as team:
            await team.check("kept")
            assert not team.seen("alert")
    assert url.split("@")[0].removeprefix("nats://") not in system.logs()


def test_up_says_how_to_get_a_missing_nats_server(tmp_path):
    system = System(tmp_path)
    system.env["PATH"] = str(tmp_path)
    done = system.run("up", "--port", 0)
    assert (done.returncode, "apt-get install nats-server" in done.stderr) == (3, True)


@pytest.mark.parametrize(("name", "value"), [("host_delay", "fast"), ("allow_networks", "local"), ("stream_size", "1")])
def test_a_bad_setting_is_named(tmp_path, bus, name, value):
    done = System(tmp_path, nats_url=bus, **{name: value}).run("up", "--port", 0)
    assert (done.returncode, f"PAGEWARDEN_{name.upper()}" in done.stderr) == (2, True)


async def test_a_check_that_no_service_finishes_ends_as_a_failure(tmp_path, bus, site):
    with System(tmp_path, nats_url=bus, lease="1s") as system:
        system.start_each(["scheduler", "notifier"])
        async with joined(bus) as team:
            assert (await team.put(**watch(site, "orphan")))["error"]["code"] == "timeout"


async def test_a_command_that_waits_for_events_says_so_when_the_bus_goes(tmp_path, site):
    held = threading.Event()
    site.pages["/kettle"] = lambda _: held.wait(60) and 404
    with local_nats(tmp_path / "bus") as server, System(tmp_path, nats_url=server.url) as system:
        up = system.start("up")
        async with joined(server.url, "default") as team:
            await team.request("put", watch(site, "kettle", paused=True))
            waiting = asyncio.create_task(asyncio.to_thread(system.run, "watch", "check", "kettle", "--wait"))
            await until(lambda: site.visits_to("/kettle"))
        up.kill()
        server.kill()
        done = await waiting
    held.set()
    assert (done.returncode, "the connection to the bus was lost" in done.stderr) == (3, True)
