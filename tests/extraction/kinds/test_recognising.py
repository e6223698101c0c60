"""What a page is taken for when the request names no kind."""

import pytest

from tests.extraction.pages import BUY, json_ld, offer, read

CART = '<nav><a href="/warenkorb">0</a></nav>'
TEXT = "<p>Made in our own workshop, and sent within the week.</p>"
NAMES = ["Copper kettle", "Steel pan", "Oak board", "Linen cloth", "Clay jug", "Iron pot", "Glass jar", "Tin mug"]


def cards(link="/{name}", more="", names=NAMES):
    links = (link.format(name=name.replace(" ", "-"), n=n, year=2027 if n % 2 else "") for n, name in enumerate(names))
    boxes = (
        f'<li><img src="/a.jpg"><h3><a href="{to}">{name}</a></h3>{more}' for to, name in zip(links, names, strict=True)
    )
    return f"<ul>{''.join(boxes)}</ul>"


def reading(body, path="/kitchen"):
    return read(f"<title>Kitchen</title>{body}", f"https://hearth.example{path}", kind=None)


DATE, HEADLINES = "<p>3 June 2027</p>", [f"{name} wins a prize" for name in NAMES]
H1, PRICED = "<h1>Kitchen</h1>", cards(more="<p>$19.00</p>")


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (f'<body class="archive tax-product_cat">{H1}{TEXT}', "/kitchen"),
        (f'{H1}{TEXT}<div itemscope itemtype="https://schema.org/SomeProducts"></div>', "/kitchen"),
        (f"{CART}{H1}{TEXT}", "/kategorie/kitchen"),
        (f"{CART}{H1}{TEXT}{json_ld({'@type': 'CollectionPage'})}", "/kitchen"),
        (H1 + TEXT + json_ld([{"@type": "Product", "name": name} for name in NAMES]), "/kitchen"),
    ],
)
def test_a_collection_whose_cards_are_yet_to_come_is_known_by_what_it_is_called(body, path):
    assert reading(body, path).entity == "product_index"


@pytest.mark.parametrize(
    "body",
    [f'{H1}<div class="grid-and-pagination">{PRICED}</div>', PRICED + H1, CART + H1 + cards("/products/{name}", TEXT)],
    ids=["named for its pager", "above its heading", "without prices"],
)
def test_a_shops_cards_are_a_collection(body):
    found = reading(body)
    assert (found.entity, len(found.values["items"])) == ("product_index", len(NAMES))


@pytest.mark.parametrize(
    ("body", "path", "kind"),
    [
        (H1 + TEXT, "/category/kitchen", "page"),
        (f'<nav><a href="/golf-cart-hire">Hire</a></nav>{H1}{TEXT}', "/category/kitchen", "page"),
        (CART + H1 + cards("/blog/{name}", TEXT), "/category/news", "index"),
        (H1 + TEXT, "/products/kitchen", "page"),
        (CART + H1 + TEXT, "/products/kitchen", "product"),
        (f"{H1}<h3>Manufacturer</h3><div><p>Hearth</p></div>", "/products/kitchen", "product"),
    ],
)
def test_an_address_needs_a_second_sign(body, path, kind):
    assert reading(body, path).entity == kind


@pytest.mark.parametrize(
    "listed",
    [cards("/news/{name}{year}", TEXT), cards("/topic{n}/{name}", DATE, HEADLINES)],
    ids=["alike", "dated"],
)
def test_posts_are_an_index_by_their_addresses_or_their_dates(listed):
    assert reading(H1 + listed).entity == "index"


def test_the_posts_of_a_discussion_are_no_index():
    assert reading(H1 + cards("/member{n}/{name}", DATE + TEXT)).entity == "page"
    assert reading(H1 + cards("/members/{name}", TEXT) + json_ld({"@type": "DiscussionForumPosting"})).entity == "page"


def test_undated_cards_that_lead_to_pages_of_all_sorts_are_no_index():
    assert reading(H1 + cards("/topic{n}/{name}", TEXT)).entity == "page"


def test_a_paragraph_that_speaks_of_a_manager_is_no_job():
    blurb = f"<p>{'Every manager can rely on it, in the office and on the road. ' * 3}</p>"
    assert reading(H1 + cards("/services/{name}", blurb, NAMES[:4])).entity == "page"


@pytest.mark.parametrize(("price", "kind"), [(None, "page"), ("0", "page"), ("4.99", "product")])
def test_software_is_a_product_only_if_it_has_a_price(price, kind):
    declaration = json_ld({"@type": "SoftwareApplication", "name": "Kitchen", "offers": offer(price)})
    assert reading(H1 + TEXT + declaration).entity == kind


def test_an_item_with_its_own_price_and_buy_control_is_a_product_however_many_cards_follow():
    many = cards(more="<p>$19.00</p>", names=[f"{name} {size}" for name in NAMES for size in range(10)])
    assert reading(f'{H1}<p class="price">$59.00</p>{BUY}{many}').entity == "product"


@pytest.mark.parametrize("declared", ["59.00", "16.00"])
def test_a_collection_that_is_declared_as_a_product_is_known_by_its_row_of_buy_controls(declared):
    rows = (f'<tr><td><a href="/p/{1000 + n}">{name}</a><td>${n + 9}.00<td>{BUY}' for n, name in enumerate(NAMES))
    declaration = json_ld({"@type": "Product", "name": "Kitchen", "offers": offer(declared)})
    assert reading(f"{H1}<table>{''.join(rows)}</table>{declaration}").entity == "product_index"
