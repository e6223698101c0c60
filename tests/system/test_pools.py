"""The fetcher's replicas and pools, with a real browser."""

from itertools import pairwise

import pytest

from tests.support.servers import program
from tests.support.shop import product, watch
from tests.support.site import Answer, Site
from tests.support.system import System, get, joined
from tests.support.waiting import until

SHELL = (
    """<!doctype html><html lang="en"><title>Shop</title><body><div id="root"></div><script src="/app.js"></script>"""
)
APP = Answer(
    """fetch('/api').then(answer => answer.json()).then(item => document.getElementById('root').innerHTML =
       `<main><h1>Copper kettle</h1><p class="price">€${item.cost}.00</p><button>Add to basket</button></main>`)""",
    headers={"Content-Type": "text/javascript"},
)


def scripted(site, price):
    site.pages |= {"/kettle": SHELL, "/app.js": APP, "/api": f'{{"cost": {price}}}'}


def how(result):
    return result["security"]["fetch"], result["product"]["price"]


async def test_three_fetchers_keep_the_host_delay_and_serve_other_hosts_meanwhile(tmp_path, bus):
    with Site() as crowded, Site("127.0.0.2") as quiet, System(tmp_path, nats_url=bus, host_delay="400ms") as system:
        processes = system.start_each(["fetcher"] * 3 + ["scheduler", "extractor", "repairer", "notifier"])
        crowded.pages |= {f"/p{n}": product(60) for n in range(20)}
        quiet.pages["/other"] = product(60)
        async with joined(bus) as team:
            for n in range(20):
                await team.publish("put", watch(crowded, f"p{n}"))
            await team.put(**watch(quiet, "other"))
            assert len(team.seen("checked")) < 15
            await until(lambda: len(team.seen("checked")) == 21)
        assert all(event["result"]["success"] for event in team.seen("checked"))
        assert min(later.at - earlier.at for earlier, later in pairwise(crowded.visits)) >= 0.4
        assert sum('"service":"fetcher"' in process.log.read_text() for process in processes[:3]) > 1


async def test_a_host_with_more_watches_than_its_delay_allows_is_reported_and_its_queue_empties(tmp_path, bus, site):
    with System(tmp_path, nats_url=bus, host_delay="4s", lease="9s") as system:
        up = system.start("up")
        site.pages |= {f"/p{n}": product(60) for n in range(10)}
        async with joined(bus) as team:
            for n in range(10):
                await team.publish("put", watch(site, f"p{n}"))
            await until(lambda: len(team.seen("checked")) == 10)
            await until(lambda: _is_empty(team, "PAGEWARDEN_FETCH"))
        codes = {event["result"].get("error", {}).get("code") for event in team.seen("checked")}
        assert codes == {None, "host_busy"}
        assert 'pagewarden_checks_total{outcome="host_busy"}' in get(up, "/metrics")[1]


async def _is_empty(team, stream):
    return (await team.client.jetstream().stream_info(stream)).state.messages == 0


async def test_a_site_gets_the_browser_while_it_needs_one_and_no_longer(tmp_path, bus, site):
    scripted(site, 45)
    with System(tmp_path, nats_url=bus, browser=program("chromium"), probe_interval="0s") as system:
        system.spawn("serve", "fetcher", "--pool", "http")
        system.spawn("serve", "fetcher", "--pool", "browser")
        system.start_each(["scheduler", "extractor", "repairer", "notifier"])
        async with joined(bus) as team:
            assert how(await team.put(**watch(site, "kettle"))) == ("browser", 45)
            assert how(await team.check("kettle")) == ("browser", 45)
            site.pages["/kettle"] = product(45, declared=False, extra="<script>fetch('/rendered')</script>")
            assert how(await team.check("kettle")) == ("browser", 45)
            assert [how(await team.check("kettle")) for _ in range(2)] == [("http", 45)] * 2
            assert len(site.visits_to("/rendered")) == 1
            assert len(team.seen("alert")) == 1


async def test_a_known_need_of_the_browser_is_not_probed_at_every_check_nor_a_futile_visit_repeated(
    tmp_path, bus, site
):
    scripted(site, 45)
    with System(tmp_path, nats_url=bus, browser=program("chromium")) as system, Site("127.0.0.2") as plain:
        system.start("up")
        priceless = product(1, declared=False, extra="<script src='/app.js'></script>").replace("€1.00", "")
        plain.pages |= {"/priceless": priceless, "/app.js": Answer("1", headers={"Content-Type": "text/javascript"})}
        async with joined(bus) as team:
            await team.put(**watch(site, "kettle"))
            await team.put(**watch(plain, "priceless"))
            site.visits.clear()
            assert how(await team.check("kettle")) == ("browser", 45)
            assert how(await team.check("priceless")) == ("http", None)
            assert (len(site.visits_to("/kettle")), len(plain.visits_to("/app.js"))) == (1, 1)


@pytest.mark.parametrize(("browser", "options"), [("off", []), ("/nowhere/chromium", []), (None, ["--fetch", "http"])])
def test_a_shell_that_cannot_be_rendered_says_so(tmp_path, site, browser, options):
    scripted(site, 45)
    done = System(tmp_path, browser=browser).run("read", f"{site.url}/kettle", *options)
    assert (done.returncode, '"needs_browser"' in done.stdout) == (1, True)


def test_a_list_runs_on_through_its_pages_and_is_not_given_in_part(tmp_path, site):
    def page(numbers, following):
        cards = (
            f'<li><a href="/p/{n}"><img src="/{n}.jpg"><h2>Kettle model {n}</h2></a><p>€{n}9.00</p></li>'
            for n in numbers
        )
        link = f'<a rel="next" href="{following}">Next</a>' if following else ""
        return f'<html lang="en"><title>Kettles</title><main><h1>Kettles</h1><ul>{"".join(cards)}</ul>{link}</main>'

    site.pages |= {"/all": page(range(1, 6), "/all?page=2"), "/all?page=2": page(range(5, 10), None)}
    read = ("read", f"{site.url}/all", "--kind", "product_index", "--max-pages", 3)
    assert len(System(tmp_path).json(*read)["product_index"]["items"]) == 9
    site.pages["/all?page=2"] = 500
    assert System(tmp_path).run(*read).returncode == 1


def test_the_title_and_the_small_print_of_a_shell_are_not_its_content(tmp_path, site):
    scripted(site, 45)
    site.pages["/kettle"] = SHELL.replace("<script", "<h1>Shop</h1><p>Cookie settings</p><script")
    for kind in ([], ["--kind", "product"]):
        assert '"needs_browser"' in System(tmp_path).run("read", f"{site.url}/kettle", *kind).stdout
    rendering = System(tmp_path, browser=program("chromium"))
    assert "€45.00" in rendering.json("read", f"{site.url}/kettle", "--kind", "page")["page"]["text"]
