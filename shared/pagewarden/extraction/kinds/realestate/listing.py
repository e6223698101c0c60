"""Where a declaration keeps the facts of a property: on the listing, or on the home that it is about."""

from pagewarden.extraction.documents.data import Datum
from pagewarden.extraction.fields import Context, Finder
from pagewarden.extraction.witnesses.declared import declared, main_things
from pagewarden.values.likeness import plain_key

_HOLDERS = ("", "mainEntity.", "about.", "itemOffered.", "offers.itemOffered.", "accommodationFloorPlan.")


def listed(*paths: str) -> Finder:
    return declared(*(holder + path for path in paths for holder in _HOLDERS))


def listed_data(context: Context, *names: str) -> list[Datum]:
    """What stands under any of these names, as a property or as the name of an additional one."""
    holders = [(thing, holder) for thing in main_things(context) for holder in _HOLDERS]
    data = [datum for thing, holder in holders for name in names for datum in thing.all(holder + name)]
    extras = (extra for thing, holder in holders for extra in thing.all(f"{holder}additionalProperty"))
    return data + [extra for extra in extras if plain_key(extra.text("name")) in map(plain_key, names)]
