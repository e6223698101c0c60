"""After any edits of a page, a watch that has a cache reads what a watch without one does."""

import asyncio
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewarden.platform.store.sqlite import SqliteStore
from tests.extraction.conftest import Stages
from tests.extraction.pages import BUY, cards, offer, product, shop

ABOUT = f"<p>{'It pours well and keeps the heat. ' * 20}</p>"
NOISE = """<!-- 12 ms --><input type="hidden" name="csrf_token" value="8fk2"><meta name="request-id" content="a1">
<script nonce="x1">var visit = {"name": "visit", "number": 17, "started": "a moment ago"}</script><script></script>"""
FAR = f"""{ABOUT}<p>EAN: 4006381333930</p>{ABOUT}<p>Stock: 0</p>{ABOUT}<h2>Copper Kettle 2</h2>{ABOUT}
<p hidden class="c1">Sold out</p><span class="sku">1</span>{ABOUT}{cards("$5.00", "$6.00")}{ABOUT}<p>12 looking</p>"""
STATE = {"name": "Copper Kettle", "price": "59.00", "inStock": True, "sku": "K-100"}
RESOURCES = ['<link rel="stylesheet" href="/a1.css">', '<script async src="/b2.js" data-visit="3"></script>']
STYLE = f"{RESOURCES[0]}<style nonce='x1'>.c1{{display:none}}.c2{{text-decoration:line-through}}</style>{RESOURCES[1]}"
OFFER = f'<p class="price"><del>$80.00</del> $59.00 <b>-26%</b></p><p>Only 3 left</p>{BUY}'
ROWS = "<table><tr><th>Weight</th><td>12 kg</td></tr><tr><th>Delivery</th><td>3 days</td></tr></table>"
TAUGHT = {"fields": {"weight": "number"}, "examples": {"weight": 12}}

SIZES = '<select name="size"><option selected>41</option><option>42</option><option disabled>43</option></select>'
DELIVERY = "<p>Delivery $4.90, free over $50</p>"
VARIANTS = [{"title": str(size), "sku": f"K-{size}", "price": 5900, "available": size < 43} for size in (41, 42, 43)]
SIZED = f"<script>window.item = {json.dumps(STATE | {'variants': VARIANTS})}</script>"

WATCHES = {
    "options": (shop(OFFER + SIZES + DELIVERY + NOISE, head=STYLE, after=FAR), {}),
    "variants": (shop(f"{OFFER}<p>Free delivery</p>{SIZED}", after=f"{FAR}{ABOUT}<p>Free shipping over $50</p>"), {}),
    "declared": (shop(OFFER + NOISE, head=STYLE + product(offer("59.00")), after=FAR), {}),
    "shown": (shop(OFFER + NOISE, head=STYLE, after=FAR), {}),
    "state": (shop(f"{NOISE}<script>window.state = {json.dumps(STATE)}</script>", after=FAR), {}),
    "no kind": (shop(OFFER + NOISE, head=STYLE, after=FAR), {"kind": None}),
    "taught": (shop(ROWS + NOISE, after=FAR), TAUGHT),
    "selector": (shop(ROWS + NOISE), {"fields": {"mark": {"selector": "//input/@value"}}}),
    "list": (shop(cards("$5.00", "$6.00", "$7.00", "$8.00") + NOISE, name="Boards"), {"kind": "product_index"}),
    "job": (shop(f"<p>Salary: $40,000 - $50,000 a year</p>{NOISE}", name="Welder", after=FAR), {"kind": "job"}),
    "text": (shop(ROWS + NOISE, after=FAR), {"kind": "page"}),
}
SCRIPTS = [
    "",
    "track(42)",
    'shop.currency = {"active":"CAD"}',
    *(f"var item = {json.dumps(STATE | more)}" for more in ({"inStock": False}, {"price": "49.00"}, {"brand": "Ash"})),
    f"var all = {json.dumps([{'name': f'Board {n}', 'url': f'/products/other-{n}', 'price': 5} for n in range(6)])}",
    f"var item = {json.dumps(STATE | {'variants': VARIANTS[1:]})}",
    'var t = "<!-- <script>"',
]
PIECES = ["Sold out", "$49.00", "<p>SKU: K-7</p>", BUY, "<del>", "</div>", " hidden", '"', "<!--", "-->", "<script>"]
ELEMENTS = [*RESOURCES, *(f"<script>{text}</script>" for text in SCRIPTS)]

# Each is a pattern, and what one of its matches may be replaced with.
EDITS = [
    (r"\d", st.sampled_from("0123456789")),
    (r"\d(?=[^<>]*</(?:p|h2|span)>)", st.sampled_from("0123456789")),
    (r"(?<=>)[^<]*(?=</script>)", st.sampled_from(SCRIPTS)),
    (r"(?<=<!--).*?(?=-->)", st.sampled_from(["", " 31 ms ", *PIECES])),
    (r'(?<==")[^"]*', st.sampled_from(["", "c1", "c2", "price", "copper-kettle", "9zz"])),
    (r"(?<=>)|(?=>)", st.sampled_from(PIECES)),
    (r"(?=<(?:script|link|style|/head|/div)\b)", st.sampled_from(ELEMENTS)),
    (r"<[^<>]*>|[A-Za-z]+", st.just("")),
]
edits = st.one_of(st.tuples(st.just(pattern), st.integers(0, 500), new) for pattern, new in EDITS)


def edited(page, pattern, number, new):
    found = list(re.finditer(pattern, page))
    start, end = found[number % len(found)].span() if found else (0, 0)
    return page[:start] + new + page[end:]


async def never(*_):
    return None


async def readings(pages, request, *, has_cache):
    with TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder) / "store")
        stages = Stages(store)
        if not has_cache:
            stages.extractor._service.cached = never
        found = [await stages.check(page, **request) for page in pages]
        await store.close()
    return [(r.entity, r.error, r.reliable, {n: (f.value, f.currency) for n, f in r.fields.items()}) for r in found]


@pytest.mark.parametrize("watch", WATCHES)
@settings(max_examples=20)
@given(st.lists(edits, min_size=4, max_size=8))
def test_the_cache_changes_no_reading(watch, steps):
    page, request = WATCHES[watch]
    pages = [page]
    for step in steps:
        pages.append(edited(pages[-1], *step))
    assert asyncio.run(readings(pages, request, has_cache=True)) == asyncio.run(
        readings(pages, request, has_cache=False)
    )


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        (f"<script data-product='{json.dumps(STATE)}'></script>", "59.00", "49.00"),
        (f'{OFFER}<link rel="preload" href="/pay.js?currency=CAD">', "CAD", "AUD"),
        (f'{OFFER}<script src="/pay.js?currency=CAD"></script>', "CAD", "AUD"),
    ],
)
async def test_the_cache_sees_what_is_read_in_a_scripts_attributes(markup, old, new):
    pages = [shop(markup, lang="en"), shop(markup, lang="en"), shop(markup.replace(old, new), lang="en")]
    cached = await readings(pages, {}, has_cache=True)
    assert cached[1] != cached[2] and cached == await readings(pages, {}, has_cache=False)


LINK, SCRIPT = RESOURCES
METAS = '<meta name="a" content="one"><meta name="b" content="two">'
TOKENS = '<input name="token_a" value="a1"><input name="token_b" value="b1">'
BARRED = '<p class="price">$59.00</p><button disabled>Add to cart</button>'


def selecting(selector, sort="text"):
    return {"fields": {"value": {"type": sort, "selector": selector}}}


@pytest.mark.parametrize(
    ("page", "old", "new", "asked"),
    [
        pytest.param(shop(ROWS, head=SCRIPT + METAS), SCRIPT, "", selecting("//head/*[4]/@content"), id="position"),
        pytest.param(shop(TOKENS), "a1", "a2", selecting("//input/@value", "list"), id="list of tokens"),
        pytest.param(shop(f"<p>Add this:</p><xmp>{LINK}</xmp>"), "a1", "a2", {"kind": "page"}, id="link as text"),
        pytest.param(shop(f"<p id=e title='{LINK}'>Add</p>"), "a1", "a2", selecting("//p/@title"), id="link as value"),
        pytest.param(shop(BARRED, head=LINK), LINK, LINK + SCRIPT, {}, id="first script"),
    ],
)
async def test_the_cache_sees_a_change_in_what_it_usually_leaves_out_where_that_matters(page, old, new, asked):
    pages = [page, page, page.replace(old, new)]
    cached = await readings(pages, asked, has_cache=True)
    assert cached[1] != cached[2] and cached == await readings(pages, asked, has_cache=False)
