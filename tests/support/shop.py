"""Small pages and watches for tests of the whole system."""

import json

BELOW_50 = {"field": "price", "op": "below", "value": 50}
CHANGED = {"field": "price", "op": "changed"}

_STORY = "<p>Hand-spun from a single sheet, with a riveted handle and a whistle that can be heard two rooms away.</p>"


def product(price, name="Copper kettle", *, declared=True, style="price", extra=""):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    data = json.dumps({"@type": "Product", "name": name, "offers": offer}).replace("<", "\\u003c")
    script = f'<script type="application/ld+json">{data}</script>' if declared else ""
    shown = name.replace("&", "&amp;").replace("<", "&lt;")
    return (
        f'<!doctype html><html lang="en"><title>{shown}</title>{script}<body><main><h1>{shown}</h1>'
        f'<p class="{style}">€{price:.2f}</p><p>In stock</p><button>Add to basket</button>{_STORY}</main>{extra}'
    )


def watch(site, name, when=BELOW_50, **more):
    site.pages.setdefault("/hook", 200)
    alerts = [{"name": "wanted", "when": when}]
    return {
        "id": name,
        "url": f"{site.url}/{name}",
        "kind": "product",
        "alerts": alerts,
        "notify": [f"{site.url}/hook"],
    } | more
