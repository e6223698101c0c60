"""Watches of one page, of several teams, through two fetchers."""

from contextlib import AsyncExitStack
from itertools import count

from tests.support.shop import product, watch
from tests.support.site import Answer
from tests.support.system import SERVICES, System, joined
from tests.support.waiting import until

TEAMS = 4


async def test_teams_that_began_apart_cost_the_site_one_request_in_each_interval(tmp_path, bus, site):
    # Each answer has a tag of its own, and a price by which a check tells which answer it read.
    answers = count(100)
    site.pages["/kettle"] = lambda _: Answer(product(number := next(answers)), headers={"ETag": f'"{number}"'})

    def share_three_answers(teams):
        read = [{event["result"]["product"].get("price") for event in team.seen("checked")[1:]} for team in teams]
        shared = set.intersection(*read) - {None}
        return any({number + 1, number + 2} <= shared for number in shared)

    with System(tmp_path, nats_url=bus) as system:
        system.start_each(["fetcher", *SERVICES])
        async with AsyncExitStack() as stack:
            teams = [await stack.enter_async_context(joined(bus)) for _ in range(TEAMS)]
            for team in teams:
                await team.put(**watch(site, "kettle", every="1s"))
            await until(lambda: share_three_answers(teams))
