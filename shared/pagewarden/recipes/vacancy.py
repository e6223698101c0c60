"""Knowing that an amount has gone, when the visible page still offers others in its stead."""

from collections.abc import Sequence
from itertools import pairwise

from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import main_headings
from pagewarden.page.nodes import contains, lineage
from pagewarden.reading.pipeline import Question
from pagewarden.reading.report import as_json
from pagewarden.recipes.fingerprints import context_at
from pagewarden.recipes.model import FieldRecipe
from pagewarden.recipes.notes import Scene
from pagewarden.recipes.spots import Spot
from pagewarden.witnesses.claim import Candidate, Value, Verdict
from pagewarden.witnesses.regions import FURNITURE, OTHER_ITEM, why_elsewhere
from pagewarden.witnesses.shop.roles import amounts_at

_MOST_DECOYS = 30
_MOST_BOXES = 20
_MOST_CLASSES = 20
# A visible price this strong has moved, whatever is left of its old place.
_BEYOND_DOUBT = 0.75


def decoys(question: Question, verdict: Verdict) -> list[str]:
    """The surroundings of the other amounts that could have been taken for this one."""
    if question.field.type != "money" or verdict.winner is None:
        return []
    heard = question.inquiry.heard.get(question.field.name, [])
    shown = [(c.value, node) for c in heard if (node := c.origin.shown_in) and not c.dismissed][:_MOST_DECOYS]
    contexts = [(value == verdict.value, context_at(Spot(node))) for value, node in shown]
    return sorted({key for is_own, key in contexts if not is_own} - {key for is_own, key in contexts if is_own})


def scene_of(question: Question, value: Value) -> Scene | None:
    if question.field.type != "money":
        return None
    heard = question.inquiry.heard.get(question.field.name, [])
    # Other items often cost what this one will cost next, and are known by more than their classes.
    shown = (c.value for c in heard if c.witness == "layout" and c.dismissed not in (OTHER_ITEM, FURNITURE))
    amounts = list(dict.fromkeys(_written(amount) for amount in shown if amount != value))[:_MOST_DECOYS]
    return Scene(amounts=amounts, classes=_classes(question.inquiry.page)) if amounts else None


def was_beside(question: Question, winner: Candidate, scene: Scene) -> bool:
    """New class names wipe out what marked a former price or another's. Under the old ones, it is a sale that ended."""
    if any(claim.witness != "layout" for claim in winner.claims) or _written(winner.value) not in scene.amounts:
        return False
    return len(set(scene.classes).intersection(_classes(question.inquiry.page))) < len(scene.classes) / 2


def _written(amount: Value) -> str:
    return str(as_json(amount))


def _classes(page: Page) -> list[str]:
    around = (each for heading in main_headings(page)[:1] for each in lineage(heading) if each.tag != "body")
    return list(dict.fromkeys(name for each in around for name in each.attrs.sget("class").split()))[:_MOST_CLASSES]


def why_stand_in(question: Question, known: Sequence[FieldRecipe], winner: Candidate) -> str | None:
    """Why an amount that only the layout speaks for is not the remembered one."""
    nodes = [claim.origin.shown_in for claim in winner.claims]
    if question.field.type != "money" or any(claim.witness != "layout" for claim in winner.claims):
        return None
    spots = [Spot(node) for node in nodes if node]
    if spots and any(context_at(spots[0]) in recipe.fingerprint.decoys for recipe in known):
        return "the likeliest amount stands where another one stood beside the value"
    if known and winner.strength("layout") < _BEYOND_DOUBT and _is_vacant(question, known[-1], spots):
        return "its place is still on the page, and holds no amount"
    return None


def _is_vacant(question: Question, recipe: FieldRecipe, spots: Sequence[Spot]) -> bool:
    """Judged by the innermost of its remembered boxes that the page still has."""
    page = question.inquiry.page
    steps = (f"{outer} > {inner}" for inner, outer in pairwise(recipe.fingerprint.lineage))
    for step in (step for step in steps if any(mark in step for mark in ".#[")):
        boxes = [
            box
            for box in page.body.css(step)[:_MOST_BOXES]
            if not (look_of(page, box).hidden or why_elsewhere(page, box))
        ]
        if any(contains(box, spot.node) or contains(spot.node, box) for box in boxes for spot in spots):
            return False
        if boxes:
            return not any(amounts_at(page, box) for box in boxes)
    return False
