"""The cache may only confirm: whatever could change a value must be noticed."""

import pytest

from pagewarden.contracts.messages import Check, ExtractJob
from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.extraction.classify import Classifier
from tests.extraction.pages import BUY, URL, cards, offer, product, shop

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
    def page(visit):
        form = f'<!-- {visit} ms --><form><input type="hidden" name="csrfmiddlewaretoken" value="8fk{visit}">'
        script = f'<script nonce="n{visit}">var t = {{"name": "visit", "price": {visit}, "started": "a moment ago"}}'
        return PAGE.replace("<script>var t = 1", script).replace("<form>", form)

    first = await stages.check(page(9))
    monkeypatch.delattr("pagewarden.extraction.documents.page.LexborHTMLParser")
    again = await stages.check(page(12))
    assert (again.values, again.recipe, again.repairs) == (first.values, first.recipe, [])


async def test_a_reading_of_another_version_of_the_engine_does_not_stand(stages, monkeypatch):
    await stages.check(PAGE)
    monkeypatch.setattr("pagewarden.extraction.cache.validate.engine_version", lambda: "the next")
    monkeypatch.setattr("pagewarden.extraction.report.as_json", lambda _: "mended")
    assert await stages.value("price", PAGE) == "mended"


async def test_a_value_that_only_a_script_holds_is_followed(stages):
    def page(price):
        return shop(f'<script>window.state = {{"product": {{"name": "Copper Kettle", "price": "{price}"}}}}</script>')

    assert [await stages.value("price", page(price)) for price in ("59.50", "59.50", "49.50")] == [59.5, 59.5, 49.5]


async def test_a_script_that_no_value_came_from_may_change_beside_one_that_did(stages, monkeypatch):
    def page(visit):
        state = '<script>window.state = {"product": {"name": "Copper Kettle", "price": "59.50"}}</script>'
        return shop(f"<script>visit = {{n: {visit}}}</script>{state}")

    await stages.check(page(1))
    monkeypatch.delattr("pagewarden.extraction.documents.page.LexborHTMLParser")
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
    monkeypatch.delattr(Classifier, "kind")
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


ABOUT = f"<p>{'It pours well and keeps the heat. ' * 25}</p>"
FAR = shop(
    f'<div class="buy"><p class="price">$59.00</p><form><input id="qty_65f2a9c01b3de">{BUY}</form></div>',
    head=product(offer("59.00")) + '<style>.gone{color:red}</style><meta property="og:brand" content="Hearth">',
    before='<div class="slot" data-request="1"></div>',
    after=f"{ABOUT}<dl><dt>SKU</dt><dd>K-100</dd></dl>{ABOUT}{cards('$5.00', '$6.00')}{ABOUT}<p>Served in 12 ms</p>",
)


async def test_a_figure_that_nothing_read_may_change_without_a_parse(stages, monkeypatch):
    first = await stages.check(FAR)
    monkeypatch.delattr("pagewarden.extraction.documents.page.LexborHTMLParser")
    assert (await stages.check(FAR.replace("12 ms", "31 ms"))).values == first.values


async def test_a_figure_is_not_watched_for_sharing_a_digit_with_one_that_was_tried(stages, monkeypatch):
    page = FAR.replace("</dl>", "<dt>EAN</dt><dd>1</dd></dl>")
    first = await stages.check(page)
    monkeypatch.delattr("pagewarden.extraction.documents.page.LexborHTMLParser")
    assert (await stages.check(page.replace("12 ms", "31 ms"))).values == first.values


async def test_a_far_figure_that_was_tried_as_a_value_is_watched(stages):
    pages = (FAR.replace("Served in 12 ms", f"EAN: 400638133393{check}") for check in (0, 0, 1))
    assert [await stages.value("ean", page) for page in pages] == [None, None, "4006381333931"]


async def test_a_record_of_the_item_that_arrives_in_any_script_is_read(stages):
    record = 'var t = {"name": "Copper Kettle", "price": "59.00", "inStock": false}'
    pages = (PAGE, PAGE, PAGE.replace("var t = 1", record))
    assert [await stages.value("in_stock", page) for page in pages] == [True, True, None]


@pytest.mark.parametrize(
    ("old", "new", "name", "value"),
    [
        ("$59.00", "$49.00", "price", 49),
        ("K-100", "K-200", "sku", "K-200"),
        ('"USD"', '"CAD"', "currency", "CAD"),
        ('content="Hearth"', 'content="Forge"', "brand", "Forge"),
        ("<dl>", '<dl style="visibility:hidden">', "sku", None),
        (".gone{color:red}", ".buy{display:none}", "in_stock", None),
        ("<button>", '<button aria-disabled="true">', "in_stock", False),
    ],
)
async def test_a_change_in_no_word_is_noticed_wherever_it_bears_on_a_value(stages, old, new, name, value):
    for visit in "12":
        assert await stages.value(name, FAR.replace('request="1"', f'request="{visit}"')) != value
    assert await stages.value(name, FAR.replace(old, new)) == value


async def test_another_variant_that_a_far_form_selects_is_noticed(stages):
    offers = [offer("59.00", sku="small"), offer("79.00", sku="large")]

    def page(chosen):
        return shop(BUY, head=product(offers), after=f'{ABOUT}<input type="hidden" name="id" value="{chosen}">')

    assert [await stages.value("price", page(each)) for each in ("small", "small", "large")] == [59, 59, 79]


@pytest.mark.parametrize("selector", ["ul > li:last-child", "//ul/li[last()]"])
async def test_a_selector_by_position_follows_a_list_that_grows(stages, selector):
    fields = {"latest": {"type": "text", "selector": selector}}
    links = [f'<li><a href="/{n}">Release notes for the version {n}.0</a></li>' for n in range(41)]
    pages = (shop("", after=f"<ul>{''.join(links[:n])}</ul>") for n in (40, 40, 41))
    assert [(await stages.value("latest", page, fields=fields))[-4:] for page in pages] == ["39.0", "39.0", "40.0"]


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ('<meta name="token-price" content="{}">', "//meta[@name='token-price']/@content"),
        ('<input name="tokenAmount" value="{}">', "//input/@value"),
        ('<script id="build" type="text/plain">{}</script>', "#build"),
        ('<script src="{}"></script>', "//script/@src"),
    ],
)
async def test_a_value_in_what_looks_like_a_token_or_a_script_is_followed(stages, markup, selector):
    fields = {"mark": {"type": "text", "selector": selector}}
    marks = ["a.100", "a.100", "a.200"]
    assert [await stages.value("mark", shop(markup.format(mark)), fields=fields) for mark in marks] == marks


async def test_a_taught_value_that_comes_back_in_an_attribute_is_noticed(stages):
    fields = {"file": {"type": "text", "selector": "//p/@data-file"}}
    files = ["a.zip", "", "", "b.zip"]
    pages = (shop(f'<p data-file="{file}">Download</p>') for file in files)
    assert [await stages.value("file", page, fields=fields) or "" for page in pages] == files


async def test_a_page_that_has_gone_does_not_trouble_the_repairer(stages):
    await stages.check(FAR)
    for _ in range(2):
        assert (await stages.check(shop("", name="Page not found"))).error.code == "gone"
    assert stages.repair_jobs == 1


async def test_a_far_rival_of_a_disputed_value_is_watched_too(stages):
    def page(code):
        codes = f"{ABOUT}<p>SKU: K-100</p>{ABOUT}<p>SKU: {code}</p>{ABOUT}"
        return shop(f'<p class="price">$59.00</p>{BUY}', after=codes)

    codes = ("K-200", "K-200", "K-100")
    assert [await stages.value("sku", page(code)) for code in codes] == [None, None, "K-100"]


async def test_a_memo_stays_small_however_many_figures_its_page_has(stages):
    async def memo_of(rows):
        parts = "".join(f"<tr><td>Part A{n}x<td>Fits model M{n}y" for n in range(rows))
        page = shop(f'<p class="price">$59.00</p>{BUY}', after=f"<table>{parts}</table>")
        reading = [await stages.check(page) for _ in range(2)][-1]
        check = Check(id="1", scope=Scope(team="blue"), request=ReadRequest(url=URL), started=0, deadline=0)
        return ExtractJob(check=check, snapshots=[Snapshot(url=URL)], at=0, body_digest="a").sighting(reading).memo

    assert (await memo_of(100)).page
    assert len((await memo_of(2000)).model_dump_json()) < 20_000


@pytest.mark.parametrize(("sentences", "has_digest"), [(1, False), (60, True)])
async def test_the_fetcher_gets_no_digest_of_a_page_that_a_script_could_make_a_shell(stages, sentences, has_digest):
    text = "There are no slots yet. " * sentences
    page = f'<title>Slots</title><h1>Slots</h1><p>{text}</p><div id="root"></div><script src="/analytics.js"></script>'
    reading = await stages.check(page, kind=None)
    assert (reading.entity, reading.error, bool(reading.page_digest)) == ("page", None, has_digest)
