"""Questions about a value that would ship anyway. A model's "no" makes it null, and can do nothing else."""

from pagewarden.messages import Picture
from pagewarden.page.prose import prose
from pagewarden.phases import report
from pagewarden.recipes.findings import Finding
from pagewarden.recipes.memory import off_the_loop
from pagewarden.witnesses.nearness import run_of
from pagewarden_repairer.model import questions
from pagewarden_repairer.model.client import Conversation, Question
from pagewarden_repairer.model.outline import outline_of, subject_of
from pagewarden_repairer.model.target import Target

_LINES_AROUND = 5


async def fits_its_context(talk: Conversation, found: Finding) -> bool | None:
    """For a value that differs from the declaration. None if the model does not say."""
    target = Target(found.question)
    page, winner = target.page, found.verdict.winner
    if winner is None or found.spot is None:
        return None
    lines = (await off_the_loop(page, lambda: outline_of(page, [target], talk.settings.model_page_tokens))).lines
    start = prose(page).starts[run_of(page, found.spot.node)]
    at = max((number for number, line in enumerate(lines) if line.start <= start), default=None)
    if at is None or start > lines[at].start + len(lines[at].text):
        return None
    near = enumerate(lines[max(0, at - _LINES_AROUND) : at + _LINES_AROUND + 1], max(0, at - _LINES_AROUND))
    excerpt = "\n".join(f"{'→ ' * (number == at)}{line.text}" for number, line in near)
    report("repair", f"asking a model about the context of {target.name}")
    text = (
        f"{questions.fenced(f'Page about: {subject_of(page)}{chr(10)}{excerpt}')}\n"
        f'Does the line marked → give the field "{questions.described(target)}"?'
    )
    return await _said(talk, talk.settings.strong_model or talk.settings.model, questions.yes_or_no("context", text))


async def is_a_photo(talk: Conversation, found: Finding, picture: Picture) -> bool | None:
    report("repair", "asking a model about the photo")
    subject = questions.fenced(f"Page about: {subject_of(found.question.inquiry.page)}")
    text = f"{subject}\nIs this a real photo of such an item, and not a logo, a banner or a placeholder?"
    return await _said(talk, talk.settings.vision_model, questions.yes_or_no("photo", text, picture))


async def _said(talk: Conversation, model: str | None, question: Question) -> bool | None:
    answer = await talk.ask(model or "", question) or {}
    said = {"yes": True, "no": False}.get(str(answer.get("answer")).strip().lower())
    talk.trace.append(
        f"the {question.name} check {'gave no verdict' if said is None else 'passed' if said else 'failed'}"
    )
    return said
