"""The product kind."""

import re

from pagewarden.extraction.claims import CORROBORATING, SURE
from pagewarden.extraction.documents.nodes import word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.shops import has_a_cart
from pagewarden.extraction.fields import Context, Field, Identity, Kind
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.codes import code_in_address, code_in_form, named_code, shown_code_wins
from pagewarden.extraction.kinds.product.naming import declared_name
from pagewarden.extraction.kinds.product.offers import offered, offered_price, offered_stock
from pagewarden.extraction.kinds.product.price import visible_price
from pagewarden.extraction.kinds.product.price_rules import (
    includes_tax,
    is_no_placeholder,
    is_not_superseded,
    is_positive,
    is_to_scale,
    what_a_buyer_pays,
)
from pagewarden.extraction.kinds.product.price_words import keeps_its_words, price_and_words
from pagewarden.extraction.kinds.product.records import PRICE_KEYS, is_in_whole_units, recorded_price, variant_records
from pagewarden.extraction.kinds.product.regular_price import (
    declared_regular_price,
    is_above_the_price,
    recorded_regular_price,
    shown_regular_price,
)
from pagewarden.extraction.kinds.product.shipping import shipping_claims
from pagewarden.extraction.kinds.product.stock import own_control_or_declaration, visible_stock
from pagewarden.extraction.kinds.product.stock_doubts import is_beyond_doubt, remember_stock
from pagewarden.extraction.kinds.product.variant_list import remember_variants, variant_claims
from pagewarden.extraction.kinds.product.variants import is_of_the_variant, withdrawn_variant
from pagewarden.extraction.lists.index_kind import is_a_discussion
from pagewarden.extraction.parsers import parse_currency, parse_text
from pagewarden.extraction.witnesses.currency import fits_the_price, mark_of_price
from pagewarden.extraction.witnesses.declared import declared, main_things, meta
from pagewarden.extraction.witnesses.layout import heading, labelled, picture
from pagewarden.extraction.witnesses.lines import own_lines
from pagewarden.extraction.witnesses.photos import shows_the_item
from pagewarden.extraction.witnesses.rules import shown_wins
from pagewarden.extraction.witnesses.state import item_records, state
from pagewarden.values.gtin import gtin_key, parse_gtin
from pagewarden.values.likeness import path_steps
from pagewarden.values.stock import stock_from_declared
from pagewarden.values.vocabulary import fold, matcher, phrases

_CODE = re.compile(r"[^\W_][\w./+#-]{1,63}(?: [A-Z\d][A-Z\d./-]{0,15}){0,3}")
_LONGEST_BRAND = 60
_LONGEST_NAME = 400
_SOFTWARE = word_set("softwareapplication")
# For signs that are often right, and so may ship only when no better one speaks.
_LAST_RESORT = 0.6
# Declarations that differ on the price are rivals, for the visible page to settle.
_AS_ANY_DECLARATION = 0.92


def _filled_in(raw: object, page: Page, longest: int) -> str | None:
    text = parse_text(raw, page)
    if not text or len(text) > longest or "{{" in text or fold(text) in phrases(WORDS, "declared", "placeholders"):
        return None
    return text


def _parse_sku(raw: object, page: Page) -> str | None:
    code = (_filled_in(raw, page, _LONGEST_NAME) or "").removeprefix("sku:").lstrip("#")
    is_a_word = code.isalpha() and code.istitle()
    return code if _CODE.fullmatch(code) and not is_a_word else None


def _is_offered(context: Context) -> bool:
    return any(thing.first("offers", "hasVariant") for thing in main_things(context))


def _recognise(context: Context) -> float:
    """Properties and lists are declared as products too, so the surest sign is a price with a way to buy."""
    page, is_offered = context.page, _is_offered(context)
    has_price, has_code = (context.verdict(name).winner is not None for name in ("price", "sku"))
    stock = context.verdict("in_stock").claims
    shows_stock = any(claim.witness == "layout" and claim.strength >= SURE and not claim.objection for claim in stock)
    if shows_stock and (has_price or is_offered):
        return 0.96
    if not (has_price or shows_stock) and {name for each in main_things(context) for name in each.types} == _SOFTWARE:
        # A firm declares its service so for search engines. With no price, there is only its text to watch.
        return 0
    if is_offered:
        return 0.9
    says_product = bool(main_things(context)) or page.meta("og:type").lower().endswith("product")
    if has_code and not says_product and not has_price and context.verdict("brand").winner:
        # An item that nobody sells at present still has its code and its maker.
        return 0.7
    in_address = any(map(matcher("lists", "links", "of", "product").fullmatch, path_steps(page.snapshot.url)[:-1]))
    signs = 2 * says_product + has_price + shows_stock + has_code + in_address
    if in_address and signs == 1:
        # A firm describes its services at such addresses too, but has no cart and names no maker.
        return 0.25 * (has_a_cart(page) or _has_a_label_for_the_maker(page))
    return (0, 0.2 * (has_price and not is_a_discussion(page)), 0.6, 0.7, 0.8, 0.8)[signs]


def _has_a_label_for_the_maker(page: Page) -> bool:
    labels = [matcher(WORDS, "labels", key) for key in ("brand", "maker")]
    return any(label.fullmatch(line.folded.rstrip(": ")) for line in own_lines(page) for label in labels)


KIND = Kind(
    name="product",
    identity=Identity("product_name", codes=("sku", "ean"), traits=("brand",)),
    schema_types=word_set(
        "product productgroup individualproduct productmodel someproducts book vehicle car softwareapplication "
        "videogame"
    ),
    state_keys=frozenset((*PRICE_KEYS, "sku", "variants", "instock", "availability")),
    recognise=_recognise,
    recognise_data=lambda context: 0.9 if _is_offered(context) else 0.6 * bool(item_records(context)),
    reads_figures_locally=True,
    fields=(
        Field(
            name="product_name",
            weight=3,
            required=True,
            parser=lambda raw, page: _filled_in(raw, page, _LONGEST_NAME),
            declared=(declared_name,),
            state=(state("productName", "name", "title", strength=CORROBORATING),),
            layout=(heading,),
        ),
        Field(
            name="price",
            weight=3,
            required=True,
            excused=lambda context: context.verdict("in_stock").value is False,
            declared=(
                offered_price,
                meta(
                    "product:sale_price:amount", "product:price:amount", "og:price:amount", strength=_AS_ANY_DECLARATION
                ),
            ),
            state=(recorded_price,),
            layout=(visible_price,),
            checks=(
                is_of_the_variant,
                is_in_whole_units,
                is_positive,
                is_no_placeholder,
                is_to_scale,
                is_not_superseded,
                includes_tax,
                keeps_its_words,
            ),
            rule=what_a_buyer_pays,
            remember=price_and_words,
        ),
        Field(
            name="currency",
            weight=2,
            parser=parse_currency,
            declared=(
                offered("priceCurrency", "priceSpecification.priceCurrency"),
                declared("offers.priceCurrency"),
                meta("product:price:currency", "og:price:currency"),
            ),
            state=(
                state(
                    "currency",
                    "currencyCode",
                    "priceCurrency",
                    "price.currency",
                    "price.currencyCode",
                    "prices.currencyCode",
                ),
            ),
            layout=(mark_of_price,),
            checks=(fits_the_price,),
        ),
        Field(
            name="in_stock",
            weight=2,
            parser=lambda raw, _: stock_from_declared(raw),
            declared=(offered_stock, meta("product:availability", "og:availability")),
            state=(
                state(
                    *("inStock", "isInStock", "available", "isAvailable", "availableForSale", "availability"),
                    *("stockStatus", "availabilityStatus"),
                    records=variant_records,
                ),
            ),
            layout=(visible_stock, withdrawn_variant),
            checks=(is_of_the_variant, is_beyond_doubt),
            rule=own_control_or_declaration,
            remember=remember_stock,
        ),
        Field(
            name="ean",
            parser=lambda raw, _: parse_gtin(raw),
            key=lambda gtin: gtin_key(str(gtin)),
            bonus=0.25,
            declared=(
                offered("gtin13", "gtin", "gtin12", "gtin14", "gtin8", "isbn", "ean"),
                meta("product:ean", "product:upc", "product:gtin", "og:upc", "product:isbn"),
            ),
            state=(state("ean", "ean13", "gtin", "gtin13", "upc", "barcode", records=variant_records),),
            layout=(labelled(WORDS, "labels", "ean"),),
            checks=(is_of_the_variant,),
        ),
        Field(
            name="sku",
            parser=_parse_sku,
            declared=(offered("sku", "productID", "productGroupID"), meta("product:retailer_item_id", "product:sku")),
            state=(state("sku", records=variant_records),),
            layout=(
                labelled(WORDS, "labels", "sku"),
                labelled(WORDS, "labels", "code", strength=_LAST_RESORT),
                named_code,
                code_in_form,
                code_in_address,
            ),
            checks=(is_of_the_variant,),
            rule=shown_code_wins,
        ),
        Field(
            name="brand",
            parser=lambda raw, page: _filled_in(raw, page, _LONGEST_BRAND),
            declared=(
                declared("brand.name", "brand", "manufacturer.name", "manufacturer"),
                meta("product:brand", "og:brand"),
            ),
            state=(state("brand.name", "brand", "brandName", "vendor"),),
            layout=(
                labelled(WORDS, "labels", "brand"),
                labelled(WORDS, "labels", "maker", strength=_LAST_RESORT),
            ),
        ),
        Field(
            name="image_url",
            declared=(
                declared("image.contentUrl", "image.url", "image", "hasVariant.image"),
                meta("og:image", "og:image:secure_url", "twitter:image"),
            ),
            state=(state("imageUrl", "image.url", "image.src", "image", "featuredImage", strength=CORROBORATING),),
            layout=(picture,),
            checks=(shows_the_item,),
        ),
        Field(
            name="regular_price",
            weight=0,
            rests_on="price",
            declared=(declared_regular_price,),
            state=(recorded_regular_price,),
            layout=(shown_regular_price,),
            checks=(is_above_the_price,),
            rule=shown_wins,
        ),
        Field(name="shipping_price", weight=0, rests_on="price", layout=(shipping_claims,), rule=shown_wins),
        Field(name="variants", weight=0, takes_examples=False, layout=(variant_claims,), remember=remember_variants),
    ),
)
