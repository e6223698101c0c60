"""The realestate kind: one advert for a home, a plot or premises."""

from pagewarden.extraction.claims import CORROBORATING
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import own_length
from pagewarden.extraction.fields import Context, Field, Identity, Kind
from pagewarden.extraction.kinds.product.price_words import keeps_its_words, price_and_words
from pagewarden.extraction.kinds.realestate import WORDS, areas, naming, price, rooms
from pagewarden.extraction.kinds.realestate.listing import listed
from pagewarden.extraction.kinds.realestate.recorded_price import recorded_price
from pagewarden.extraction.lists.cards import card_list
from pagewarden.extraction.parsers import parse_currency
from pagewarden.extraction.witnesses.currency import fits_the_price, mark_of_price
from pagewarden.extraction.witnesses.declared import declared, main_things, meta
from pagewarden.extraction.witnesses.layout import heading, labelled, picture
from pagewarden.extraction.witnesses.photos import shows_the_item
from pagewarden.extraction.witnesses.rules import nobody_wins, shown_wins
from pagewarden.extraction.witnesses.state import item_records, state
from pagewarden.values.area import area_unit
from pagewarden.values.vocabulary import load

_HOME_TYPES = frozenset(load(WORDS)["schema_types"])
_HOME_KEYS = frozenset(load(WORDS)["state_keys"])
_FACTS = ("transaction_type", "property_kind", "bedrooms", "usable_area", "land_area", "disposition")
_FEWEST_FACTS = 3
_REFERENCE_STRENGTH = 0.7
_ALL_SIGNS = 0.97


def _lists_properties(page: Page) -> bool:
    cards = card_list(page, "realestate")
    members = cards.members if cards and len(cards.members) > 2 else []
    return sum(len(member.card.text) for member in members) > own_length(page) / 2


def _recognise_data(context: Context) -> float:
    return 0.7 * any(_HOME_KEYS & {key.lower() for key in record.value} for record in item_records(context))


def _recognise(context: Context) -> float:
    """Portals declare their adverts as products, so enough facts of a property outrank such a declaration."""
    if any(thing.types & _HOME_TYPES for thing in main_things(context)):
        return _ALL_SIGNS
    if not any(context.verdict(name).winner for name in _FACTS[:2]):
        return 0
    score = _by_facts(context)
    return 0 if score and _lists_properties(context.page) else score


def _by_facts(context: Context) -> float:
    known = [name for name in _FACTS if context.verdict(name).winner]
    if len(known) == 1:
        return 0
    is_measured = len(set(known) - set(_FACTS[:2])) > 0
    is_offered = context.verdict("price").winner or price.has_no_single_price(context)
    if len(known) >= _FEWEST_FACTS:
        return _ALL_SIGNS if is_offered and len(known) > _FEWEST_FACTS else 0.92 if is_offered else 0.6
    return 0.65 if is_offered and (is_measured or not main_things(context)) else 0


KIND = Kind(
    name="realestate",
    identity=Identity("title", codes=("advert_id",), traits=("locality",)),
    schema_types=_HOME_TYPES | {"product"},
    state_keys=_HOME_KEYS | {"price", "prices", "rent"},
    recognise=_recognise,
    recognise_data=_recognise_data,
    fields=(
        Field(
            name="title",
            weight=3,
            required=True,
            declared=(declared("name"), meta("og:title", strength=0.5)),
            state=(state("title", "headline", strength=CORROBORATING),),
            layout=(heading,),
            checks=(naming.is_only_a_title,),
            rule=shown_wins,
        ),
        Field(
            name="price",
            weight=3,
            required=True,
            excused=price.has_no_single_price,
            declared=(
                listed("offers.price", "offers.priceSpecification.price", "price"),
                meta("product:price:amount", "og:price:amount"),
            ),
            state=(recorded_price,),
            layout=(price.visible_price,),
            checks=(price.is_a_real_price, price.is_for_the_whole, keeps_its_words),
            remember=price_and_words,
            rule=price.asking_price,
        ),
        Field(
            name="currency",
            weight=2,
            parser=parse_currency,
            declared=(
                listed("offers.priceCurrency", "offers.priceSpecification.priceCurrency", "priceCurrency"),
                meta("product:price:currency", "og:price:currency"),
                price.currency_of_same_offer,
            ),
            state=(state("currency", "currencyCode", "price.currency", "price.currencyCode"),),
            layout=(mark_of_price, price.currency_of_range, price.currency_by_address),
            checks=(fits_the_price,),
        ),
        Field(
            name="transaction_type",
            parser=naming.keyword("transactions"),
            declared=(listed("offers.businessFunction"),),
            state=(state("transactionType", "listingType", "offerType", "operation", "transaction.type"),),
            layout=(naming.named_as("transactions"),),
            rule=shown_wins,
        ),
        Field(
            name="property_kind",
            parser=naming.keyword("kinds"),
            declared=(listed("accommodationCategory"),),
            state=(state("propertyType", "homeType", "estateType", "property.type"),),
            layout=(naming.named_as("kinds"), labelled(WORDS, "labels", "kind")),
            rule=shown_wins,
        ),
        Field(name="disposition", layout=(rooms.visible_disposition,), rule=nobody_wins),
        Field(
            name="bedrooms",
            parser=rooms.parse_count,
            declared=(rooms.declared_bedrooms,),
            state=(
                state("bedrooms", "beds", "bedroomCount", "numberOfBedrooms", "numBedrooms", "property.bedroomCount"),
            ),
            layout=(rooms.visible_bedrooms,),
            rule=areas.shown_and_backed,
        ),
        Field(
            name="usable_area",
            parser=areas.parse_area,
            declared=(areas.declared_area("floorSize", "floorArea", "livingArea"),),
            state=(
                areas.recorded_area("livingarea", "livingspace", "usablearea", "floorsize", "surface", "area", "size"),
            ),
            layout=(areas.visible_area,),
            rule=areas.shown_and_backed,
        ),
        Field(
            name="land_area",
            parser=areas.parse_area,
            declared=(areas.declared_area("lotSize", "landArea", "landSize", "plotSize"),),
            state=(areas.recorded_area("landarea", "landsize", "lotsize", "plotarea", "plotsize"),),
            layout=(areas.visible_area,),
            checks=(areas.shares_the_unit,),
            rule=areas.shown_and_backed,
        ),
        Field(name="area_unit", parser=lambda raw, _: area_unit(raw), declared=(areas.unit_of_areas,)),
        Field(
            name="locality",
            parser=naming.parse_town,
            declared=(listed("address.addressLocality", "location.address.addressLocality"), meta("og:locality")),
            state=(state("city", "locality", "town", "suburb", "address.city", "address.locality", "location.city"),),
            layout=(labelled(WORDS, "labels", "locality"), naming.town_in_heading),
        ),
        Field(
            name="advert_id",
            parser=naming.parse_reference,
            declared=(declared("identifier.value", "identifier", "sku", "productID"),),
            state=(state("listingId", "id", strength=CORROBORATING),),
            layout=(naming.id_in_address, labelled(WORDS, "labels", "advert_id", strength=_REFERENCE_STRENGTH)),
            rule=naming.number_in_address,
        ),
        Field(
            name="image_url",
            declared=(listed("image.contentUrl", "image.url", "image"), meta("og:image", "twitter:image")),
            state=(state("imageUrl", "image.url", "image", strength=CORROBORATING),),
            layout=(picture,),
            checks=(shows_the_item,),
        ),
    ),
)
