"""The cheap checks may only confirm: whatever could change a value must be noticed."""

import pytest

from pagewarden.recipes.hearing import Hearing
from tests.reading.pages import BUY, offer, product, shop

PAGE = shop(
    f'<p class="price">$59.00</p><p class="badge" hidden>Sold out</p><form>{BUY}</form><script>var t = 1</script>',
    head=product({"@type": "Offer", "price": "59.00"}, brand="Hearth") + "<style>.gone{color:red}</style>",
)


@pytest.mark.parametrize(
    ("old", "new", "name", "value"),
    [
        ("$59.00", "$49.00", "price", 49),
        ('"Hearth"', '"Forge"', "brand", "Forge"),
        ("<button>Add to cart", "<button disabled>Sold out", "in_stock", False),
        ('<p class="price">$59.00</p>', '<del class="price">$59.00</del><b>$39.00</b>', "price", 39),
        (".gone{color:red}", ".price{text-decoration:line-through}", "price", None),
        ("<form>", "<p>EAN: 4006381333931</p><form>", "ean", "4006381333931"),
    ],
)
async def test_a_change_is_noticed_on_the_next_check(stages, old, new, name, value):
    for _ in range(2):
        assert await stages.value(name, PAGE) != value
    assert await stages.value(name, PAGE.replace(old, new)) == value


async def test_a_page_that_differs_only_in_scripts_comments_and_tokens_is_not_parsed(stages, monkeypatch):
    first = await stages.check(PAGE)
    monkeypatch.delattr("pagewarden.page.model.LexborHTMLParser")
    visit = '<!-- 12 ms --><form><input type="hidden" name="csrfmiddlewaretoken" value="8fk2">'
    again = await stages.check(PAGE.replace("t = 1", "t = 2").replace("<form>", visit))
    assert (again.values, again.recipe, again.repairs) == (first.values, first.recipe, [])


async def test_a_value_that_only_a_script_holds_is_followed(stages):
    def page(price):
        return shop(f'<script>window.state = {{"product": {{"name": "Copper Kettle", "price": "{price}"}}}}</script>')

    assert [await stages.value("price", page(price)) for price in ("59.50", "59.50", "49.50")] == [59.5, 59.5, 49.5]


async def test_a_script_that_no_value_came_from_may_change_beside_one_that_did(stages, monkeypatch):
    def page(visit):
        state = '<script>window.state = {"product": {"name": "Copper Kettle", "price": "59.50"}}</script>'
        return shop(f"<script>visit = {{n: {visit}}}</script>{state}")

    await stages.check(page(1))
    monkeypatch.delattr("pagewarden.page.model.LexborHTMLParser")
    assert await stages.value("price", page(2)) == 59.5


async def test_text_that_looks_like_a_script_hides_no_change(stages):
    def page(price):
        return shop(
            f'<i title="<script>"></i><p class="price">${price}</p>{BUY}<script></script>', after="<script></script>"
        )

    assert [await stages.value("price", page(price)) for price in ("59.00", "59.00", "49.00")] == [59, 59, 49]


async def test_a_known_page_is_not_classified_again(stages, monkeypatch):
    page = shop(f'<p class="price">$59.00</p>{BUY}', head=product(offer("59.00")))
    await stages.check(page, kind=None)
    monkeypatch.delattr(Hearing, "read")
    assert (await stages.check(page.replace("<main>", '<main data-visit="2">'), kind=None)).entity == "product"


@pytest.mark.parametrize(
    "control", ['<a href="/cart/add">Add to cart</a>', '<input type="submit" value="Add to cart">']
)
async def test_a_buy_control_that_brings_no_plain_text_is_noticed(stages, control):
    pages = (shop(f'<p class="price">$59.00</p><form>{each}</form>') for each in ("", "", control))
    assert [await stages.value("in_stock", page) for page in pages] == [None, None, True]


async def test_stock_that_returns_in_script_state_alone_is_noticed(stages):
    def page(stock):
        record = f'{{"product": {{"name": "Copper Kettle", "price": "59.00", "inStock": {stock}}}}}'
        return shop(f'<p class="price">$59.00</p><script>window.state = {record}</script>')

    assert [await stages.value("in_stock", page(stock)) for stock in ("null", "null", "true")] == [None, None, True]
