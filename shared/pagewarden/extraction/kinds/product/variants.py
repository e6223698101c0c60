"""The variant that an address names. It may be gone, and the markup may show the default one in its place."""

import re
from collections.abc import Iterator
from decimal import Decimal

from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import contains, name_words
from pagewarden.extraction.fields import Context, Field
from pagewarden.extraction.kinds.product import WORDS
from pagewarden.extraction.kinds.product.offers import (
    Offer,
    all_offers,
    is_addressed,
    offer_ids,
    offer_parameters,
    offers_by_declaration,
    selected_ids,
)
from pagewarden.extraction.kinds.product.pickers import addressed_option, asked_for, pickers, plain_id
from pagewarden.extraction.kinds.product.price import price_claims
from pagewarden.extraction.kinds.product.records import addressed_records, places_of_default, recorded_variants
from pagewarden.extraction.objections import Absence, Objection
from pagewarden.extraction.witnesses.declared import main_things
from pagewarden.extraction.witnesses.state import item_records
from pagewarden.values.likeness import tokens
from pagewarden.values.money import declared_amount, might_hold_amount
from pagewarden.values.vocabulary import matcher

_VARIANT_FIELDS = "input[type=hidden i]:is([name=id], [name*=variant i])"
_LONGEST_SIZE = 3
# A note on a page: a picker has had the option that the address names.
WAS_LISTED = "listed"
_DIGITS = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d]+")


class VariantFault(Objection):
    UNKNOWN = "the address names a variant, and the page knows only another"
    DEFAULT = "it is the default variant's, and the address names another"


def is_of_the_variant(context: Context, claim: Claim) -> Objection | None:
    """A check for every field in which variants differ."""
    if not asked_for(context) or (claim.witness == "address" and claim.value is False):
        return None
    if missing := _why_missing(context):
        return missing
    is_known = any(value in _known_ids(context) for _, value in asked_for(context))
    if WAS_LISTED in context.notes.get("in_stock", ()) and not is_known and not context.new_examples:
        return VariantFault.UNKNOWN
    if claim.origin.source in ("dom", "meta"):
        is_default = _shows_default(context) and not _is_on_addressed_option(context, claim)
    elif claim.source == "state":
        is_default = _shows_default(context) and not addressed_records(context)
    else:
        is_default = not _addressed_offers(context) and _declares_another(context)
    is_shared = isinstance(claim.value, Decimal) and claim.value in _prices(context, _addressed_offers(context))
    return VariantFault.DEFAULT if is_default and not is_shared else None


def is_listed(context: Context) -> bool:
    return bool(asked_for(context)) and any(addressed_option(context, picker) for picker in pickers(context.page))


def withdrawn_variant(context: Context, _field: Field) -> Iterator[Claim]:
    """For stock: what the page no longer lists cannot be bought."""
    if asked_for(context) and _why_missing(context) is Absence.VARIANT_GONE:
        yield Claim("address", False, Origin("url", ("query",)), Absence.VARIANT_GONE.reason)


@computed_once
def _why_missing(context: Context) -> Objection | None:
    """The page lists variants under a parameter of the address, and nowhere knows that parameter's value."""
    for name, value in asked_for(context):
        listed = _listed_under(context, name, value)
        if value and listed and value not in listed | _known_ids(context):
            return Absence.VARIANT_GONE if len(listed) > 1 else VariantFault.UNKNOWN
    return None


def _offers(context: Context) -> list[Offer]:
    return [offer for declared in all_offers(context) for offer in declared]


def _recorded(context: Context) -> list[Datum]:
    return [variant for record in item_records(context) for variant in recorded_variants(record)]


def _means_a_variant(name: str) -> bool:
    return bool(matcher(WORDS, "parameters", "variant").search(name_words(name)))


def _listed_under(context: Context, name: str, value: str) -> set[str]:
    """An id for each variant that this parameter could name, by the best source that has any."""
    page, offers = context.page, _offers(context)
    linked = {plain_id(own) for offer in offers for key, own in offer_parameters(offer) if key == name}
    picked = {option.name for each in pickers(page) if each.name == plain_id(name) for option in each.options}
    if len(linked) > 1 or picked:
        return linked if len(linked) > 1 else picked
    if name.lower() in ("size", "color"):
        ids = {offer.item.text(name, f"{name}.name") for offer in offers}
        # An address may also give a size or a colour by a number of the shop's own.
        return ids - {""} if len(value) <= _LONGEST_SIZE or value.isalpha() else set()
    if not _means_a_variant(name):
        return set()
    sent = (node.attrs.sget("value") for node in page.tree.css(_VARIANT_FIELDS))
    sources = (
        [each.text("id") for each in _recorded(context)],
        [each.text("sku") for offer in offers for each in offer],
        sent,
    )
    # Only ids of one pattern are comparable: "blue" may be what the page calls 4441.
    alike = ({each for each in map(plain_id, ids) if _pattern(each) == _pattern(value)} for ids in sources)
    return max((linked, *alike), key=len)


def _pattern(code: str) -> str:
    return _LETTERS.sub("a", _DIGITS.sub("0", code))


@computed_once
def _known_ids(context: Context) -> set[str]:
    """All that the page calls the item or any of its variants."""
    page, offers = context.page, _offers(context)
    options = [option for picker in pickers(page) for option in picker.options]
    names = [option.name for option in options]
    names += [offer.item.text(key, f"{key}.name") for offer in offers for key in ("size", "color")]
    known = {*selected_ids(page), *names, *(word for name in names for word in tokens(name))}
    known.update(*map(offer_ids, offers), *(option.ids for option in options))
    records = (*main_things(context), *item_records(context), *_recorded(context))
    known.update(each.text(key) for each in records for key in ("id", "sku", "productID", "productGroupID"))
    return set(map(plain_id, known))


@computed_once
def _addressed_offers(context: Context) -> list[Offer]:
    offers = (offer for declared in offers_by_declaration(context) for offer in declared)
    return [offer for offer in offers if is_addressed(context, offer)]


def _declares_another(context: Context) -> bool:
    """Whether every declared offer has another value for a parameter that picks the variant."""
    offers = _offers(context)
    picked = {each.name for each in pickers(context.page)}
    names = {name for name, _ in asked_for(context) if _means_a_variant(name) or plain_id(name) in picked}
    is_keyed = bool(offers) and all(names & {key for key, _ in offer_parameters(offer)} for offer in offers)
    return is_keyed or (len(offers) == 1 and _picks_another(context))


def _picks_another(context: Context) -> bool:
    if places_of_default(context) is not None:
        return True
    for picker in pickers(context.page):
        if addressed := addressed_option(context, picker):
            # With none marked, the page shows the first, which matters if the addressed one has a price of its own.
            is_priced = might_hold_amount(addressed.note) or "data-price" in addressed.node.attrs
            if (picker.chosen or (picker.options[0] if is_priced else addressed)) is not addressed:
                return True
    return False


@computed_once
def _shows_default(context: Context) -> bool:
    """Many shops send the same markup for every variant, and leave it to a script to follow the address."""
    page, addressed = context.page, _addressed_offers(context)
    if _picks_another(context):
        return True
    others = [offer for offer in _offers(context) if not is_addressed(context, offer)]
    own_ids, other_ids = ({each for offer in offers for each in offer_ids(offer)} for offers in (addressed, others))
    marked = (option for picker in pickers(page) if (option := addressed_option(context, picker)) and option.is_chosen)
    if not addressed or any(marked) or (own_ids - other_ids) & selected_ids(page):
        return False
    shown = max((each for each in price_claims(page) if not each.objection), key=lambda c: c.strength, default=None)
    is_others_price = shown is not None and shown.value in _prices(context, others) - _prices(context, addressed)
    return is_others_price or bool((other_ids - own_ids) & selected_ids(page))


def _is_on_addressed_option(context: Context, claim: Claim) -> bool:
    options = (addressed_option(context, picker) for picker in pickers(context.page))
    return any(option and claim.origin.node and contains(option.node, claim.origin.node) for option in options)


def _prices(context: Context, offers: list[Offer]) -> set[object]:
    written = (offer.terms.text("price", "priceSpecification.price") for offer in offers)
    return {declared_amount(each, context.page.locale) for each in written}
