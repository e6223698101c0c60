"""Watches of one address that fall due together."""

import asyncio
import time

import pytest

from pagewarden.contracts.messages import Check, ExtractJob, FetchJob, Memo
from pagewarden.contracts.reading import Reading
from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.contracts.snapshot import Validators
from pagewarden.errors import NotYetError
from pagewarden_fetcher.stage import FetchStage
from tests.support.site import Answer

PAGE = "<h1>Copper Kettle</h1>"


def job(url, watch, started, memo=None, **request):
    scope, asked = Scope(team=f"team-of-{watch}", watch=watch), ReadRequest(url=url, **request)
    return FetchJob.first(
        Check(id=watch, scope=scope, request=asked, started=started, deadline=started + 60), memo=memo
    )


async def handled(stage, job):
    while True:
        try:
            return await stage.handle(job)
        except NotYetError as wait:
            await asyncio.sleep(wait.seconds)


@pytest.fixture
def stage(client):
    return FetchStage(client.fetcher)


@pytest.mark.parametrize("delay", ["0s", "500ms"])
async def test_they_cost_the_site_one_request(start, site, delay):
    site.pages["/kettle"], stage, now = PAGE, FetchStage((await start(host_delay=delay)).fetcher), time.time()
    done = await asyncio.gather(*(handled(stage, job(f"{site.url}/kettle", f"w{n}", now)) for n in range(20)))
    assert [(each.check.id, each.snapshots[0].text()) for each in done] == [(f"w{n}", PAGE) for n in range(20)]
    assert len(site.visits_to("/kettle")) == 1


async def test_they_cost_one_request_over_all_replicas_and_the_next_turn_costs_another(start, site):
    stages = [FetchStage((await start()).fetcher) for _ in range(3)]
    for turn, page in enumerate((PAGE, "<h1>Sold out</h1>"), 1):
        site.pages["/kettle"], due = page, {"fresh_since": time.time(), "is_shared": True}
        jobs = [job(f"{site.url}/kettle", f"w{n}", time.time() + n).model_copy(update=due) for n in range(12)]
        done = await asyncio.gather(*(handled(stages[n % 3], each) for n, each in enumerate(jobs)))
        assert {each.snapshots[0].text() for each in done} == {page}
        assert len(site.visits_to("/kettle")) == turn


async def test_a_replica_whose_fetch_fails_holds_up_no_other(start, site):
    shared = job(f"{site.url}/kettle", "a", time.time()).model_copy(update={"is_shared": True})
    for _ in range(2):
        assert (await FetchStage((await start()).fetcher).handle(shared)).sighting.reading.error.code == "gone"


async def test_second_looks_share_a_request_that_follows_their_first(stage, site):
    site.pages["/kettle"], now = PAGE, time.time()
    firsts = [await handled(stage, job(f"{site.url}/kettle", watch, now)) for watch in "abc"]
    site.pages["/kettle"] = "<h1>Sold out</h1>"
    seconds = [FetchJob(check=each.check.again("confirm", each.sighting(Reading())), pool="http") for each in firsts]
    assert {(await handled(stage, each)).snapshots[0].text() for each in seconds} == {"<h1>Sold out</h1>"}
    assert len(site.visits_to("/kettle")) == 2


async def test_a_failure_is_shared_too(stage, site):
    now = time.time()
    done = [await handled(stage, job(f"{site.url}/kettle", watch, now)) for watch in "ab"]
    assert [each.sighting.reading.error.code for each in done] == ["gone", "gone"]
    assert len(site.visits_to("/kettle")) == 1


async def test_no_check_gets_a_page_from_before_it_began(stage, site):
    for watch, page in (("a", PAGE), ("b", "<h1>Sold out</h1>")):
        site.pages["/kettle"] = page
        assert (await handled(stage, job(f"{site.url}/kettle", watch, time.time()))).snapshots[0].text() == page


@pytest.mark.parametrize("own", [{"cookies": {"member": "7"}}, {"headers": {"Accept-Language": "cs"}}])
async def test_a_page_that_may_be_personal_is_neither_given_nor_taken(stage, site, own):
    site.pages["/kettle"], now = PAGE, time.time()
    for watch, request in (("a", own), ("b", {}), ("c", own)):
        await handled(stage, job(f"{site.url}/kettle", watch, now, **request))
    assert len(site.visits_to("/kettle")) == 3


async def test_a_second_look_is_a_request_of_its_own(stage, site):
    site.pages["/kettle"], first = PAGE, job(f"{site.url}/kettle", "a", time.time())
    await handled(stage, first)
    await handled(stage, FetchJob(check=first.check.again("confirm", None), pool="http"))
    assert len(site.visits_to("/kettle")) == 2


async def test_one_watchs_not_modified_says_nothing_to_a_new_one(stage, site):
    site.pages["/kettle"] = lambda visit: Answer(status=304) if visit.headers["If-None-Match"] else Answer(PAGE)
    now, url = time.time(), f"{site.url}/kettle"
    memo = Memo(body_digest="", validators=Validators(etag='"1"'), recipe=None, read_at=now)
    assert (await handled(stage, job(url, "old", now, memo))).sighting is None
    new = await handled(stage, job(url, "new", now))
    assert isinstance(new, ExtractJob)
    assert new.snapshots[0].text() == PAGE


def remembering(site, watch, started, **validators):
    memo = Memo(body_digest="", validators=Validators(**validators), recipe=None, read_at=started)
    return job(f"{site.url}/kettle", watch, started, memo)


async def test_they_share_a_page_whose_tag_is_new_in_every_answer(stage, site):
    site.pages["/kettle"], now = lambda _: Answer(PAGE, headers={"ETag": f'"new{len(site.visits)}"'}), time.time()
    done = [await handled(stage, remembering(site, watch, now, etag=f'"{watch}"')) for watch in "abc"]
    assert [each.snapshots[0].text() for each in done] == [PAGE] * 3
    assert len(site.visits_to("/kettle")) == 1


async def test_not_modified_serves_those_with_the_same_tag_and_the_others_share_a_whole_page(stage, site):
    site.pages["/kettle"], now = lambda visit: 304 if visit.headers["If-None-Match"] == '"1"' else PAGE, time.time()
    tags = {"a": '"1"', "b": '"2"', "c": '"1"', "d": '"3"'}
    done = [await handled(stage, remembering(site, w, now, etag=tag, last_modified=w)) for w, tag in tags.items()]
    assert [isinstance(each, ExtractJob) for each in done] == [False, True, False, True]
    assert [visit.headers["If-None-Match"] for visit in site.visits_to("/kettle")] == ['"1"', None]
