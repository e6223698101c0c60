"""Which recipe serves a check, and the stored collection of them. Nothing here reads a page."""

from collections import OrderedDict
from collections.abc import Iterable
from urllib.parse import urlsplit

from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.digests import digest, digest_of_data
from pagewarden.platform.store import Collection, Row, Store
from pagewarden.platform.store.collection import Entry
from pagewarden.records.recipe import Owner, Recipe

_MOST_CACHED = 2000
_USUAL_PORTS = {"http": 80, "https": 443}


def site_of(url: str) -> str:
    parts = urlsplit(url)
    port = "" if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.hostname}{port}"


def owner_of(scope: Scope, request: ReadRequest) -> Owner:
    if scope.watch is None:
        return Owner(audience="reads", team=scope.team)
    if request.examples:
        return Owner(audience="watch", team=scope.team, watch=scope.watch)
    if request.fields or request.is_personalised:
        return Owner(audience="team", team=scope.team)
    return Owner(audience="shared")


def blank_recipe(scope: Scope, request: ReadRequest) -> Recipe:
    """The recipe that serves this request, as it is before anything has been learned."""
    owner, site = owner_of(scope, request), site_of(request.url)
    parts = [owner.audience, owner.team or "", owner.watch or ""]
    # A watch keeps its lessons when it is edited: by then their examples may have left the page.
    if owner.audience != "watch":
        parts += [request.kind or "", str(request.is_personalised), *request.posted]
        parts += [digest_of_data(name, spec.model_dump()) for name, spec in sorted(request.fields.items())]
    return Recipe(id=f"{site}~{digest(*parts)}", site=site, kind=request.kind, owner=owner)


class RecipeRepository:
    """Keeps decoded recipes, and sees by the stored stamp when one has been repaired or rolled back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._recipes = Collection(store, Recipe)
        self._cached: OrderedDict[str, Entry[Recipe]] = OrderedDict()

    async def entry(self, recipe_id: str) -> Entry[Recipe] | None:
        return await self.opened(await self._store.get(Recipe.collection, recipe_id))

    async def opened(self, row: Row | None) -> Entry[Recipe] | None:
        if row is None:
            return None
        entry = self._cached.pop(row.key, None)
        if entry is None or entry.stamp != row.stamp:
            entry = await self._recipes.opened(row)
        if entry:
            self._cached[row.key] = entry
            if len(self._cached) > _MOST_CACHED:
                self._cached.popitem(last=False)
        return entry

    async def swap(self, recipe: Recipe, seen: Entry[Recipe] | None) -> bool:
        return await self._recipes.swap(recipe.id, recipe, seen) is not None

    async def current(self, versions: Iterable[str]) -> set[str]:
        """Those of these versions, as readings name them, that are still in use."""
        named = set(versions)
        rows = await self._store.get_many([(Recipe.collection, each) for each in {n.rpartition("@")[0] for n in named}])
        recipes = [entry.document for row in rows if (entry := await self.opened(row))]
        return named & {recipe.name_of(version) for recipe in recipes for version in recipe.layouts}
