import asyncio
import json

import pytest

from pagewarden.contracts.messages import RepairJob
from pagewarden.errors import InvalidInputError, NotFoundError
from pagewarden.records.recipe import MOST_LAYOUTS, MOST_VERSIONS
from pagewarden.records.recipe_repository import RecipeRepository
from pagewarden.records.recipe_views import RecipeViews
from tests.extraction.conftest import Stages
from tests.extraction.pages import BUY, URL, cards, offer, product, shop
from tests.support.system import System


def old(price="59.00", more=""):
    return shop(f'<div class="buy"><p class="price">${price}</p></div>{BUY}{more}')


def new(price="59.00", name="offer-now"):
    return shop(f'<del class="price">$79.00</del><b class="{name}">${price}</b>{BUY}', before=cards("$9.00", "$24.00"))


def mended(reading):
    return [note.field for note in reading.repairs if not note.first_sight]


async def test_a_recipe_keeps_its_name_while_only_values_change(stages, store):
    first, second, third = [await stages.check(old(price)) for price in ("59.00", "59.00", "44.90")]
    assert [reading.values["price"] for reading in (first, second, third)] == [59, 59, 44.9]
    assert first.recipe == second.recipe == third.recipe
    assert await RecipeRepository(store).current([first.recipe])
    assert first.repairs and not mended(first) and not second.repairs
    assert stages.repair_jobs == 1


async def test_a_selector_that_lands_on_other_amounts_is_repaired(stages):
    before, after = await stages.check(old()), await stages.check(new("54.00"))
    assert after.values["price"] == 54 and after.recipe != before.recipe
    assert [(n.field, n.before, n.after) for n in after.repairs if n.field == "price"] == [
        ("price", ["p.price"], ["b.offer-now"])
    ]
    assert "price" in mended(after)


async def test_a_sale_beside_a_stale_declaration_is_noticed(stages):
    head = product(offer("59.00"))
    for _ in range(2):
        await stages.check(shop(f'<p><span class="price">$59.00</span></p>{BUY}', head=head))
    sale = shop(f'<p><del><span class="price">$59.00</span></del> <b>$39.00</b></p>{BUY}', head=head)
    assert await stages.value("price", sale) == 39


async def test_a_value_that_was_absent_is_noticed_when_it_appears(stages):
    assert [await stages.value("sku", old()) for _ in range(2)] == [None, None]
    assert await stages.value("sku", old(more="<p>SKU: KT-77</p>")) == "KT-77"


async def test_a_withdrawn_price_is_null_costs_one_repair_job_and_comes_back(stages):
    wrap = "<p>$4.50</p>"
    first = await stages.check(old(more=f"<p>Tin lining</p><p>Riveted</p><p>Polish</p>{wrap}"))
    gone = shop(f'<div class="buy"><p class="price"></p></div>{BUY}<p>Tin lining</p><p>Riveted</p><p>Polish</p>{wrap}')
    readings = [await stages.check(gone.replace("Riveted", word)) for word in ("Riveted", "Riveted", "Welded")]
    assert [reading.values["price"] for reading in readings] == [None] * 3
    assert {reading.recipe for reading in readings} == {first.recipe}
    assert stages.repair_jobs == 2
    assert await stages.value("price", old("61.00")) == 61


def reduced(offer, *, restyled=False):
    page = shop(f'<div class="buy">{offer}</div>{BUY}').replace("<main><div>", '<main class="item"><div class="top">')
    return page.replace('class="', 'class="x9').replace("x9was", "x9q").replace("x9price", "x9z") if restyled else page


FORMER, SALE = '<span class="was-price">$79.00</span>', '<b class="price">$59.00</b>'


@pytest.mark.parametrize("taught", [{}, {"examples": {"price": "59"}}], ids=["free", "taught"])
async def test_a_former_price_that_a_restyle_unmarks_does_not_replace_a_withdrawn_one(stages, taught):
    assert await stages.value("price", reduced(FORMER + SALE), **taught) == 59
    for word in ("Riveted", "Welded"):
        assert await stages.value("price", reduced(f"{FORMER}<p>{word}</p>", restyled=True), **taught) is None
    assert await stages.value("price", reduced("<b>$64.00</b>", restyled=True), **taught) == 64


async def test_a_sale_that_ends_gives_the_former_price(stages):
    assert await stages.value("price", reduced(FORMER + SALE)) == 59
    assert await stages.value("price", reduced('<span class="regular">$79.00</span>')) == 79


async def test_an_example_settles_that_a_former_price_is_the_price_again(stages):
    await stages.check(reduced(FORMER + SALE), examples={"price": "59"})
    assert await stages.value("price", reduced(FORMER, restyled=True), examples={"price": "79"}) == 79


async def test_a_site_that_alternates_keeps_both_layouts(stages):
    readings = [await stages.check(page) for page in (old(), new(), old("58.00"), new("57.00"), old())]
    assert [reading.values["price"] for reading in readings] == [59, 59, 58, 57, 59]
    assert stages.repair_jobs == 2


async def test_a_version_that_also_reads_the_old_pages_replaces_the_old_one(stages, store):
    first = await stages.check(shop(f'<p class="price amount">$59.00</p>{BUY}'))
    await stages.check(shop(f'<p class="amount">$59.00</p>{BUY}'))
    assert not await RecipeRepository(store).current([first.recipe])


async def test_watches_that_break_together_share_one_repair_across_teams_and_replicas(stages, store):
    watches = [{"url": f"{URL}?n={n}", "team": f"team{n % 3}", "watch": f"w{n}"} for n in range(12)]
    for watch in watches:
        await stages.check(old(), **watch)
    jobs = [await stages.extract(new(), **watch) for watch in watches]
    assert all(isinstance(job, RepairJob) for job in jobs)
    results = await asyncio.gather(*(Stages(store).repairer.handle(job) for job in jobs))
    readings = [result.sighting.reading for result in results]
    assert sum(bool(reading.repairs) for reading in readings) == 1
    assert len({(reading.recipe, reading.values["price"]) for reading in readings}) == 1


async def test_layouts_and_versions_are_bounded(stages, store):
    for letter in "abcdefghijklmnopqrstuvwx":
        assert await stages.value("price", new(name=f"offer-{letter}")) == 59
    views = RecipeViews(store)
    recipe = await views.get(None, (await views.page(None)).recipes[0].id)
    assert (len(recipe.in_use), len(recipe.versions)) == (MOST_LAYOUTS, MOST_VERSIONS)


async def test_a_rollback_holds_while_the_old_version_verifies(stages, store):
    first, second = await stages.check(old()), await stages.check(new())
    await RecipeViews(store).rollback(None, first.recipe.partition("@")[0])
    assert not await RecipeRepository(store).current([second.recipe])
    again = await stages.check(old())
    assert (again.recipe, again.repairs) == (first.recipe, [])
    assert mended(await stages.check(new()))


async def test_a_team_sees_only_its_own_and_the_shared_recipes(stages, store):
    await stages.check(old())
    for team in ("blue", "red"):
        await stages.check(old(), team=team, examples={"price": 59})
    await stages.check(old(), "https://other.example:8443/kettle", team="red", watch=None)
    views = RecipeViews(store)
    everything, blue = (await views.page(None)).recipes, (await views.page("blue")).recipes
    assert sorted(each.owner.audience for each in blue) == ["shared", "watch"]
    assert [each.site for each in (await views.page("red", search="HER.ex")).recipes] == ["other.example:8443"]
    first = await views.page(None, limit=3)
    assert first.recipes + (await views.page(None, after=first.next)).recipes == everything
    with pytest.raises(NotFoundError):
        await views.get("blue", next(each.id for each in everything if each.owner.team == "red"))
    with pytest.raises(InvalidInputError, match="operator"):
        await views.rollback("blue", next(each.id for each in blue if each.owner.team is None), 1)


def test_the_command_lists_compares_and_rolls_back(tmp_path):
    system, lines = System(tmp_path), []
    for number, page in enumerate((old(), new())):
        (tmp_path / f"{number}.html").write_text(page)
        lines.append(json.dumps({"url": URL, "kind": "product", "html_file": str(tmp_path / f"{number}.html")}))
    assert system.run("read", "--batch", "-", stdin="\n".join(lines)).returncode == 0
    assert [each["repairs"] for each in system.json("recipe", "list", URL)] == [1]
    assert {"- price: p.price", "+ price: b.offer-now"} <= set(system.json("recipe", "diff", "shop.example")["diff"])
    assert system.json("recipe", "rollback", "shop.example")["in_use"] == [1]
    assert [each["in_use"] for each in system.json("recipe", "show", "shop")["versions"]] == [False, True]
