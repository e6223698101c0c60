import asyncio
import csv
import io
import threading

import pytest

from tests.support.shop import product
from tests.support.shop import watch as definition
from tests.support.site import Answer
from tests.support.waiting import until

pytestmark = pytest.mark.xdist_group("commands")

FILE = """\
watches:
  - id: kettle
    url: {url}/kettle
    every: 2 Hours
    examples: {{price: 61.0}}
    alerts:
      - {{name: cheap, cooldown: 90m, when: {{not: {{field: price, op: Above, value: "1,6590"}}}}}}
  - {{id: 7, url: "{url}/seven", cron: "0 8 * * *", timezone: Europe/Prague, paused: yes, title: "no"}}
"""


@pytest.fixture
def watch(system, team):
    return lambda *arguments, **options: system.json("watch", *arguments, "--team", team.name, **options)


async def test_a_watch_is_added_checked_paused_and_deleted(system, watch, team, site):
    site.pages["/kettle"] = product(60, "=cmd|calc")
    name = watch("add", f"{site.url}/kettle", "--when", "price below 50 and in_stock is yes")["id"]
    await until(lambda: team.seen("checked"))
    site.pages["/kettle"] = product(45, "=cmd|calc")
    assert watch("check", name, "--wait")["product"]["price"] == 45
    assert [(status["health"], status["values"]["price"]) for status in watch("list")] == [("ok", 45)]
    assert [(point["values"]["price"], len(point["alerts"])) for point in watch("history", name)] == [(60, 0), (45, 1)]
    sheet = system.run("watch", "history", name, "--csv", "--team", team.name).stdout
    assert [row["product_name"] for row in csv.DictReader(io.StringIO(sheet))] == ["'=cmd|calc"] * 2
    watch("pause", name)
    assert watch("show", name)["paused"]
    assert watch("delete", name)[0]["effect"] == "deleted"
    assert system.run("watch", "show", name, "--team", team.name).returncode == 1


def test_add_does_not_overwrite_another_watch_unless_told_to(system, watch, team, site):
    watch("add", f"{site.url}/a", "--id", "one")
    assert watch("add", f"{site.url}/a", "--id", "one")["effect"] == "unchanged"
    assert system.run("watch", "add", f"{site.url}/b", "--id", "one", "--team", team.name).returncode == 2
    assert watch("add", f"{site.url}/b", "--id", "one", "--replace")["effect"] == "updated"


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_export_and_apply_round_trip(system, watch, team, site, form):
    assert [row["effect"] for row in watch("apply", "-f", "-", stdin=FILE.format(url=site.url))] == ["created"] * 2
    exported = system.run("watch", "export", "--team", team.name, *form).stdout
    assert [row["effect"] for row in watch("apply", "-f", "-", stdin=exported)] == ["unchanged"] * 2
    system.json("watch", "apply", "-f", "-", "--team", f"{team.name}-copy", stdin=exported)
    assert system.run("watch", "export", "--team", f"{team.name}-copy", *form).stdout == exported


def test_apply_reports_every_fault_and_publishes_nothing(system, watch, team, site):
    faulty = FILE.format(url=site.url) + "  - {id: x, url: nowhere}\n  - {id: kettle, url: 'https://shop.example/'}\n"
    done = system.run("watch", "apply", "-f", "-", "--team", team.name, stdin=faulty)
    assert (done.returncode, "watch 3 ('x'): url" in done.stderr, "same id" in done.stderr) == (2, True, True)
    assert watch("list") == []


@pytest.mark.parametrize("command", [["show", "\udce9"], ["add", "https://shop.example/", "--example", "price=\udca3"]])
def test_an_argument_in_another_encoding_is_explained(system, command):
    done = system.run("watch", *command)
    assert (done.returncode, "not text in UTF-8" in done.stderr) == (2, True)


async def test_waiting_for_a_check_skips_one_that_was_already_in_flight(watch, team, site):
    held = threading.Event()
    site.pages["/slow"] = lambda _: held.wait(60) and product(50 + len(site.visits_to("/slow")))
    await team.request("put", definition(site, "slow"))
    await until(lambda: site.visits_to("/slow"))
    waiting = asyncio.create_task(asyncio.to_thread(watch, "check", "slow", "--wait"))
    await until(lambda: len(team.seen("accepted")) == 2)
    held.set()
    assert (await waiting)["product"]["price"] == 52


async def test_waiting_for_a_check_ends_when_its_watch_is_deleted(system, team, site):
    held = threading.Event()
    site.pages["/doomed"] = lambda _: held.wait(60) and product(50)
    await team.request("put", definition(site, "doomed") | {"paused": True})
    command = ("watch", "check", "doomed", "--wait", "--team", team.name)
    waiting = asyncio.create_task(asyncio.to_thread(system.run, *command))
    await until(lambda: site.visits_to("/doomed"))
    assert (await team.request("check", {"id": "doomed", "hurry": True}))["type"] == "rejected"  # another's fault
    await team.request("delete", {"id": "doomed"})
    done = await waiting
    held.set()
    assert (done.returncode, "deleted before its check ended" in done.stderr) == (1, True)


async def test_validators_are_dropped_when_the_recipe_is_rolled_back(system, team, site):
    site.pages["/tagged"] = product(60, declared=False)
    await team.put(**definition(site, "tagged"))
    site.pages["/tagged"] = Answer(product(60, declared=False, style="cost"), headers={"ETag": '"v2"'})
    for _ in range(2):
        await team.check("tagged")
    system.json("recipe", "rollback", site.url.removeprefix("http://"))
    await team.check("tagged")
    assert [visit.headers["If-None-Match"] for visit in site.visits_to("/tagged")] == [None, None, '"v2"', None]
