"""Whether a page calls itself a shop's collection. It may leave its cards to scripts, or show no prices on them."""

import re

from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.main_thing import main_of
from pagewarden.extraction.documents.nodes import names_of, word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import is_named
from pagewarden.extraction.documents.shops import has_a_cart
from pagewarden.extraction.lists.cards import unpriced_products
from pagewarden.extraction.lists.index_kind import share_of_page
from pagewarden.values.likeness import path_steps, split_url
from pagewarden.values.vocabulary import matcher

# The addresses that common shop software gives a collection.
_COLLECTION = re.compile(r"/(?:collections/[^/]+/?$|product-category/)")
_LISTS = word_set("collectionpage searchresultspage offercatalog")
_PRODUCT = word_set("product productgroup")
_FEWEST_PRODUCTS = 6
_LEAST_SHARE = 0.15


def is_called_a_collection(page: Page) -> bool:
    """By its type for link previews, or by the name, the declaration or the address that shop software gives one."""
    if page.meta("og:type") == "product.group" or is_named(names_of(page.body), "lists", "collection"):
        return True
    if any("someproducts" in thing.types and not thing.text("name") for thing in things(page)):
        return True
    return bool(_COLLECTION.search(split_url(page.snapshot.url).path)) and has_a_cart(page)


def leads_to_products(page: Page) -> bool:
    """A shop's page whose own list has the addresses of products."""
    cards = unpriced_products(page)
    return cards is not None and share_of_page(page, cards) >= _LEAST_SHARE


def may_be_a_collection(page: Page) -> bool:
    """It declares many products and is about none of them, or it is a shop's list by its address or its type."""
    if sum(bool(thing.types & _PRODUCT) for thing in things(page)) >= _FEWEST_PRODUCTS:
        return not main_of(page, _PRODUCT)
    steps = path_steps(page.snapshot.url)
    named = (("collections", steps), ("shops", steps[-1:]))
    is_a_list = any(matcher("lists", "links", key).fullmatch(step) for key, some in named for step in some)
    return (is_a_list or any(thing.types & _LISTS for thing in things(page))) and has_a_cart(page)
