import json
import threading

import pytest
from standardwebhooks.webhooks import Webhook

from tests.support.shop import CHANGED, product, watch
from tests.support.site import Site
from tests.support.system import System, joined
from tests.support.waiting import until

pytestmark = pytest.mark.xdist_group("delivery")


async def test_a_receiver_that_hangs_delays_no_other(team, site):
    released = threading.Event()
    site.pages |= {"/kettle": product(45), "/hangs": lambda _: released.wait(60) and 200}
    alerts = [{"name": f"a{n}", "when": {"field": "price", "op": "below", "value": 50 + n}} for n in range(20)]
    await team.put(**watch(site, "kettle", alerts=alerts, notify=[f"{site.url}/hangs", f"{site.url}/hook"]))
    await until(lambda: len(site.visits_to("/hook")) == 20)
    assert len(site.visits_to("/hangs")) < 20
    released.set()
    await until(lambda: len(site.visits_to("/hangs")) == 20)


async def test_a_delivery_survives_a_restart_and_repeats_only_under_its_id(tmp_path, bus, site):
    site.pages |= {"/kettle": product(45), "/hook": 503}
    with System(tmp_path, nats_url=bus) as system:
        up = system.start("up")
        async with joined(bus) as team:
            await team.put(**watch(site, "kettle"))
        await until(lambda: len(site.visits_to("/hook")) >= 2)
        up.stop()
        site.pages["/hook"] = 200
        system.start("up")
        await until(lambda: '"status":"delivered"' in system.logs())
    assert len({(visit.headers["webhook-id"], visit.body) for visit in site.visits_to("/hook")}) == 1


async def test_a_dead_delivery_is_listed_without_its_path_and_can_be_replayed(tmp_path, bus, site):
    site.pages |= {"/kettle": product(45), "/hook/s3cret": 500}
    with System(tmp_path, nats_url=bus, delivery_window="200ms") as system:
        system.start("up")
        async with joined(bus) as team:
            await team.put(**watch(site, "kettle", notify=f"{site.url}/hook/s3cret"))
        [letter] = await until(lambda: system.json("dead-letters", "list"))
        assert letter["cause"] == "the receiver answered 500"
        site.pages["/hook/s3cret"] = 200
        system.json("dead-letters", "replay", letter["id"])
        await until(lambda: '"status":"delivered"' in system.logs())
        assert system.json("dead-letters", "list") == []
        assert "s3cret" not in system.logs() + json.dumps(letter)


async def test_both_keys_sign_after_a_rotation(system, team, site):
    keys = [system.json("key", verb, "--team", team.name)["key"] for verb in ("show", "rotate")]
    site.pages["/kettle"] = product(45)
    await team.put(**watch(site, "kettle"))
    [hook] = await until(lambda: site.visits_to("/hook"))
    assert [Webhook(key).verify(hook.body, dict(hook.headers))["type"] for key in set(keys)] == ["alert", "alert"]


async def test_a_channel_hears_of_alerts_blindness_and_recovery_and_keeps_its_secret(system, team, site):
    with Site() as chat:
        chat.pages["/t0ken-77"] = 200
        system.json(
            "channel", "set", "chat", "--team", team.name, stdin=f"json://127.0.0.1:{chat.server_port}/t0ken-77\r\n"
        )
        system.json("channel", "test", "chat", "--team", team.name)
        site.pages["/kettle"] = product(60)
        await team.put(**watch(site, "kettle", CHANGED, notify=["chat"]))
        for page in (500, 500, 500, 500, product(55)):
            site.pages["/kettle"] = page
            await team.check("kettle")
        await until(lambda: len(chat.visits) == 4)
    titles = sorted(visit.json()["title"] for visit in chat.visits)
    assert titles == ["Copper kettle: failing", "Copper kettle: recovered", "Copper kettle: wanted", "Pagewarden: test"]
    listed = system.run("channel", "list", "--team", team.name).stdout
    assert "t0ken" not in system.logs() + json.dumps(team.events) + listed


async def test_a_glitch_that_the_second_fetch_does_not_repeat_raises_no_alert(team, site):
    prices = iter([60, 6, 60, 6, 6])
    site.pages["/kettle"] = lambda _: product(next(prices), declared=False)
    await team.put(**watch(site, "kettle"))
    assert (await team.check("kettle"))["product"]["price"] is None
    assert not team.seen("alert")
    assert (await team.check("kettle"))["product"]["price"] == 6
    assert [event["confirmed"] for event in team.seen("alert")] == [True]


async def test_a_deferred_alert_is_sent_when_its_cooldown_ends_without_waiting_for_the_schedule(team, site):
    site.pages["/kettle"] = product(60)
    await team.put(**watch(site, "kettle", alerts=[{"name": "moved", "when": CHANGED, "cooldown": "2s"}]))
    for price in (59, 58):
        site.pages["/kettle"] = product(price)
        await team.check("kettle")
    await until(lambda: [event["values"]["price"] for event in team.seen("alert")] == [59, 58])
