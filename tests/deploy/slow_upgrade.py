"""The steps of docs/upgrading.md, from the first release and back, with checks in flight and a key that is new."""

import asyncio
import io
import os
import subprocess
import tarfile
import threading

import pytest

from tests.deploy.programs import ROOT
from tests.support import shop
from tests.support.keys import OLD, files_of, found_in
from tests.support.servers import local_nats
from tests.support.system import System, joined
from tests.support.waiting import until

RELEASE = "8443789"
STEPS = (["notifier"], ["scheduler"], ["fetcher"], ["extractor", "repairer"])
PASSWORD, CHANNEL = "hunter2-hunter2", "/open-sesame"


@pytest.fixture
def release_path(tmp_path):
    """A PYTHONPATH with the release's packages, out of the repository's history."""
    packed = subprocess.check_output(["git", "archive", RELEASE, "shared", "cli", "services"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder := tmp_path / "release", filter="data")
    return os.pathsep.join(map(str, [folder / "shared", folder / "cli", *(folder / "services").iterdir()]))


class Shop:
    """Its pages stay unanswered from `lower` until `answer`."""

    def __init__(self, site, team):
        self.site, self.team, self._may_answer = site, team, threading.Event()
        site.pages[CHANNEL] = 200

    async def watch(self, name):
        self.site.pages[f"/{name}"] = shop.product(60)
        more = {"cookies": {"s": {"secret": "member"}}, "notify": [f"{self.site.url}/hook", "desk"]}
        await self.team.put(**shop.watch(self.site, name, **more))

    async def lower(self, name):
        self._may_answer.clear()
        visits = len(self.site.visits_to(f"/{name}"))
        self.site.pages[f"/{name}"] = lambda _: self._may_answer.wait(60) and shop.product(40)
        await self.team.request("check", {"id": name})
        await until(lambda: self.site.visits_to(f"/{name}")[visits:])

    async def answer(self, *stopping):
        """The processes get their signal while the page is on its way."""
        for process in stopping:
            process.running.terminate()
        self._may_answer.set()
        await asyncio.gather(*(asyncio.to_thread(process.running.wait, 60) for process in stopping))

    async def has_alerted(self, names):
        """Each once on the bus, at the webhook and in the channel, even after one more check of every watch."""
        await until(lambda: min(len(self.site.visits_to(path)) for path in ("/hook", CHANNEL)) >= len(names))
        await asyncio.gather(*(self.team.checked_after("check", {"id": name}) for name in set(names)))
        assert sorted(event["watch"] for event in self.team.seen("alert")) == sorted(names)
        assert sorted(visit.json()["watch"] for visit in self.site.visits_to("/hook")) == sorted(names)
        assert len(self.site.visits_to(CHANNEL)) == len(names)
        assert self.team.seen("failing") == self.team.seen("rejected") == []


async def test_an_upgrade_and_a_rollback_lose_no_alert_and_repeat_only_those_after_the_backup(
    tmp_path, site, release_path
):
    (tmp_path / "old").mkdir()
    home, backup = tmp_path / "home", tmp_path / "before-upgrade.jsonl.gz"
    with (
        local_nats(tmp_path / "bus") as bus,
        System(tmp_path / "old", home=home, nats_url=bus.url, team="acme") as old,
        System(tmp_path, home=home, nats_url=bus.url, team="acme", secret_key=OLD) as new,
    ):
        old.env["PYTHONPATH"] = release_path
        assert "--keep" not in old.run("backup", "--help").stdout, "this must be the release"
        services = [name for step in STEPS for name in step]
        replicas = dict(zip(services, old.start_each(services), strict=True))
        old.json("secret", "set", "member", stdin=PASSWORD)
        old.json("channel", "set", "desk", stdin=site.url.replace("http", "json") + CHANNEL)
        async with joined(bus.url, "acme") as team:
            pages, during = Shop(site, team), [step[0] for step in STEPS]
            await asyncio.gather(*map(pages.watch, ["before", *during, "rollback"]))
            await pages.lower("before")
            await pages.answer()
            await pages.has_alerted(["before"])
            old.json("backup", backup)

            for step in STEPS:
                await pages.lower(step[0])
                await asyncio.to_thread(new.start_each, step)
                await pages.answer(*(replicas[name] for name in step))
                await until(lambda step=step: team.seen("alert", step[0]), 120)
            await pages.has_alerted(["before", *during])
            assert found_in(files_of(home), [PASSWORD]), "the old replicas had to be able to read it"
            assert "sending failed" not in old.logs()

            await pages.lower("rollback")
            fetcher = new.processes[services.index("fetcher")]
            for process in new.processes:
                if process is not fetcher:
                    process.running.terminate()
            await asyncio.gather(
                *(asyncio.to_thread(each.running.wait) for each in new.processes if each is not fetcher)
            )
            await pages.answer(fetcher)  # so the new release leaves a job on the bus
            old.json("restore", backup, "--replace")
            await asyncio.to_thread(old.start, "up")
            # The first release does not say which request a check answers.
            await asyncio.gather(*(team.checked_after("check", {"id": name}) for name in [*during, "rollback"]))
            await pages.has_alerted(["before", *during, *during, "rollback"])
