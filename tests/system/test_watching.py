"""From a request on the bus to an alert, through five processes on MongoDB and through `up` on SQLite."""

import asyncio
import threading

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from tests.support.servers import nats_url
from tests.support.shop import BELOW_50, CHANGED, product, watch
from tests.support.site import Answer
from tests.support.system import SERVICES, System, joined
from tests.support.waiting import until

_STORES = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("sqlite", "mongo")]


@pytest.fixture(scope="module", params=_STORES)
def system(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    mongo_url = request.getfixturevalue("mongo_url")() if request.param == "mongo" else None
    with nats_url(folder / "bus") as url, System(folder, nats_url=url, mongo_url=mongo_url) as running:
        running.start_each() if mongo_url else running.start("up")
        yield running


async def test_each_edge_gives_one_alert_and_an_outage_gives_none(team, site):
    site.pages["/cheap"] = product(60)
    await team.put(**watch(site, "cheap"))
    counts = []
    for price in (45, 45, None, 45, 44, 60, 45):
        site.pages["/cheap"] = 500 if price is None else product(price)
        result = await team.check("cheap")
        assert (result["success"], result["product"].get("price")) == (price is not None, price)
        counts.append(len(team.seen("alert")))
    assert counts == [1, 1, 1, 1, 1, 1, 2]
    await until(lambda: len(site.visits_to("/hook")) == 2)
    assert sorted((visit.json() for visit in site.visits_to("/hook")), key=lambda event: event["at"]) == team.seen(
        "alert"
    )


async def test_an_alert_carries_its_proof_and_a_valid_signature(system, team, site):
    site.pages["/kettle"] = product(60)
    await team.put(**watch(site, "kettle"))
    site.pages["/kettle"] = product(45.5)
    await team.check("kettle")
    [hook] = await until(lambda: site.visits_to("/hook"))
    event = Webhook(system.json("key", "show", "--team", team.name)["key"]).verify(hook.body, dict(hook.headers))
    assert hook.headers["webhook-id"] == event["id"]
    assert (event["values"]["price"], event["previous"]["price"], event["url"]) == (45.5, 60, f"{site.url}/kettle")
    assert "€45.50" in event["evidence"]["price"]
    assert event["message"] == "Copper kettle: price is 45.50 EUR, below 50 (was 60 EUR)"
    with pytest.raises(WebhookVerificationError):
        Webhook(system.json("key", "show", "--team", "another")["key"]).verify(hook.body, dict(hook.headers))


async def test_a_check_can_be_followed_through_every_service_by_its_id(system, team, site):
    site.pages["/traced"] = product(60)
    await team.put(**watch(site, "traced"))
    check = team.seen("checked")[0]["check"]
    await until(
        lambda: (
            {line.get("service") for line in system.log_lines() if line.get("check") == check}
            >= set(SERVICES) - {"repairer"}
        )
    )


async def test_a_watch_is_checked_on_its_schedule_until_paused(team, site):
    site.pages["/timed"] = site.pages["/clock"] = product(60)
    await team.put(**watch(site, "timed", every="1s"))
    await until(lambda: len(team.seen("checked")) >= 3)
    await team.request("pause", {"id": "timed"})
    await team.put(**watch(site, "clock", every="1s"))
    await until(lambda: len(team.seen("checked", "clock")) >= 2)
    at_rest = len(team.seen("checked", "timed"))
    await until(lambda: len(team.seen("checked", "clock")) >= 4)
    assert len(team.seen("checked", "timed")) == at_rest
    assert (await team.query("get", {"id": "timed"}))["health"] == "paused"
    await team.checked_after("resume", {"id": "timed"})
    for name in ("timed", "clock"):
        await team.request("delete", {"id": name})


async def test_checks_asked_for_during_a_check_become_one_that_follows_it(team, site):
    held = threading.Event()
    site.pages["/slow"] = lambda _: product(45) if held.wait(60) and len(site.visits_to("/slow")) == 1 else product(60)
    await team.request("put", watch(site, "slow", every="1d"))
    await until(lambda: site.visits_to("/slow"))
    for _ in range(3):
        await team.request("check", {"id": "slow"})
    held.set()
    await until(lambda: len(team.seen("checked")) == 2)
    await until(lambda: _is_idle(team, "slow"))
    assert [event["result"]["product"]["price"] for event in team.seen("checked")] == [45, 60]
    assert len(team.seen("alert")) == 1


async def _is_idle(team, name):
    status = await team.query("get", {"id": name})
    return status["next_check_at"] and status["next_check_at"][:13] > status["checked_at"][:13]


async def test_a_put_that_changes_nothing_does_nothing(team, site):
    site.pages["/same"] = product(45)
    await team.put(**watch(site, "same"))
    await until(lambda: _is_idle(team, "same"))
    again = await team.request("put", watch(site, "same", every="24h"))
    assert again["effect"] == "unchanged"
    assert await _is_idle(team, "same")
    assert len(site.visits_to("/same")) == 1


async def test_an_edit_keeps_an_unchanged_alert_quiet_and_a_new_url_does_not(team, site):
    site.pages["/edited"] = site.pages["/moved"] = product(45)
    await team.put(**watch(site, "edited"))
    alerts = [{"name": "wanted", "when": BELOW_50}, {"name": "new", "when": BELOW_50 | {"value": 46}}]
    await team.put(**watch(site, "edited", alerts=alerts))
    assert [event["alert"] for event in team.seen("alert")] == ["wanted", "new"]
    await team.put(**watch(site, "edited", url=f"{site.url}/moved"))
    assert [event["alert"] for event in team.seen("alert")] == ["wanted", "new", "wanted"]


async def test_a_watch_deleted_during_its_check_raises_no_alert_and_starts_afresh(team, site):
    held = threading.Event()
    site.pages["/gone"] = lambda _: held.wait(60) and product(45)
    await team.request("put", watch(site, "gone"))
    await until(lambda: site.visits_to("/gone"))
    assert (await team.request("delete", {"id": "gone"}))["effect"] == "deleted"
    held.set()
    await until(lambda: team.seen("checked"))
    assert not team.seen("alert")
    assert (await team.query("get", {"id": "gone"}))["error"]["code"] == "not_found"
    assert (await team.request("check", {"id": "gone"}))["error"]["code"] == "not_found"
    await team.put(**watch(site, "gone"))
    assert len(team.seen("alert")) == 1


async def test_requests_published_together_are_carried_out_in_order(team, site):
    site.pages["/burst"] = product(60)
    for verb, body in [
        ("put", watch(site, "burst")),
        ("delete", {}),
        ("put", watch(site, "burst", CHANGED)),
        ("pause", {}),
    ]:
        await team.publish(verb, body | {"id": "burst"})
    await until(lambda: len(team.seen("accepted")) == 4)
    status = await team.query("get", {"id": "burst"})
    assert (status["paused"], status["watch"]["alerts"][0]["when"]) == (True, CHANGED)


async def test_an_unchanged_page_is_asked_for_conditionally_until_the_watch_is_edited(team, site):
    def page(visit):
        return (
            Answer(status=304)
            if visit.headers["If-None-Match"] == '"v1"'
            else Answer(product(45), headers={"ETag": '"v1"'})
        )

    site.pages["/tagged"] = page
    await team.put(**watch(site, "tagged"))
    assert (await team.check("tagged"))["product"]["price"] == 45
    await team.put(**watch(site, "tagged", title="Edited"))
    assert [visit.headers["If-None-Match"] for visit in site.visits_to("/tagged")] == [None, '"v1"', None]
    assert len(team.seen("alert")) == 1


async def test_a_page_that_differs_only_in_its_tokens_goes_no_further_than_the_fetcher(system, team, site):
    def serve(build, price=45):
        page = product(price, extra=f'<script src="/app.{build}.js"></script><!-- build {build} -->')
        tag = f'"{build}"'
        site.pages["/built"] = lambda visit: (
            304 if visit.headers["If-None-Match"] == tag else Answer(page, headers={"ETag": tag})
        )

    def services(check):
        return [line["service"] for line in system.log_lines() if line.get("check") == check and "service" in line]

    serve(1)
    await team.put(**watch(site, "built"))
    serve(2)
    assert [(await team.check("built"))["product"]["price"] for _ in range(2)] == [45, 45]
    second = services(team.seen("checked", "built")[1]["check"])
    assert "fetcher" in second and "extractor" not in second
    serve(3, price=44)
    assert (await team.check("built"))["product"]["price"] == 44
    assert [visit.headers["If-None-Match"] for visit in site.visits_to("/built")[:4]] == [None, '"1"', '"2"', '"2"']


async def test_validators_are_not_kept_from_a_page_that_could_not_be_read(team, site):
    site.pages["/bare"] = Answer("<title>Kettle</title><h1>Kettle</h1><p>Ask us.</p>", headers={"ETag": '"v1"'})
    await team.put(**watch(site, "bare"))
    await team.check("bare")
    assert [visit.headers["If-None-Match"] for visit in site.visits_to("/bare")] == [None, None]


async def test_teams_with_the_same_ids_stay_apart_and_lists_come_in_pages(system, team, site):
    async with joined(system.nats_url) as other:
        await asyncio.gather(*(team.request("put", watch(site, f"w{n}", paused=True)) for n in range(5)))
        await other.request("put", watch(site, "w1", paused=True, title="Theirs"))
        first = await team.query("list", {"limit": 3})
        second = await team.query("list", {"limit": 3, "after": first["next"]})
        assert [status["id"] for status in first["watches"] + second["watches"]] == ["w0", "w1", "w2", "w3", "w4"]
        assert second["next"] is None
        assert (await team.query("list", {"search": "theirs"}))["watches"] == []
        assert len((await other.query("list", {"search": "THEIRS"}))["watches"]) == 1


async def test_a_read_query_is_answered_with_an_envelope(team, site):
    site.pages["/once"] = product(12.5)
    assert (await team.query("read", {"url": f"{site.url}/once"}))["product"]["price"] == 12.5
    refused = await team.query("read", {"url": f"{site.url}/once", "html_file": "/etc/hostname"})
    assert (refused["success"], refused["error"]["field"]) == (False, "html_file")
