"""Whether each model answers. That costs a few tokens, but a list of models would pass with no credit left."""

from http import HTTPStatus
from typing import TYPE_CHECKING

from pagewarden.settings import ModelSettings
from pagewarden_cli.diagnosis.finding import Finding

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_PATIENCE = 60.0
_ELSEWHERE = "; if only the repairer is given the key, run this beside it"
_ADDRESS = "see that the server runs, and that PAGEWARDEN_MODEL_URL is its base URL, which usually ends in /v1"


async def examine() -> list[Finding]:
    settings = ModelSettings.from_env()
    roles = {role: name for role in ("model", "strong_model", "vision_model") if (name := getattr(settings, role))}
    if not roles:
        return [Finding("off", "PAGEWARDEN_MODEL is unset, so pages are repaired without a model")]
    if not settings.api_key and not settings.model_url:
        remedy = f"set OPENAI_API_KEY, or set PAGEWARDEN_MODEL_URL to a server of your own{_ELSEWHERE}"
        return [Finding("failed", "a model is named, but neither a key nor a server", remedy)]
    from openai import AsyncOpenAI  # slow to load

    key = settings.api_key.get_secret_value() if settings.api_key else "none"
    async with AsyncOpenAI(base_url=settings.model_url, api_key=key, timeout=_PATIENCE, max_retries=0) as client:
        return [await _ask(client, name, settings.variable(role)) for role, name in roles.items()]


async def _ask(client: "AsyncOpenAI", model: str, variable: str) -> Finding:
    """The server's own words are left out, because some quote the key."""
    from openai import APIStatusError, OpenAIError

    try:
        answer = await client.chat.completions.create(
            model=model, messages=[{"role": "user", "content": "Answer with one word: ready"}]
        )
    except APIStatusError as error:
        remedies: dict[int, str] = {
            HTTPStatus.UNAUTHORIZED: f"set OPENAI_API_KEY to a key that this server accepts{_ELSEWHERE}",
            HTTPStatus.FORBIDDEN: "set OPENAI_API_KEY to a key that may use this model",
            HTTPStatus.NOT_FOUND: f"check the name in {variable}, and {_ADDRESS}",
            HTTPStatus.TOO_MANY_REQUESTS: "see to the account's credit and rate limit",
        }
        remedy = remedies.get(error.status_code, f"check the name in {variable}, and read the server's log")
        return Finding("failed", f"{model} was refused with HTTP {error.status_code}", remedy)
    except (OpenAIError, ValueError):
        return Finding("failed", f"the server of {model} gives no answer", _ADDRESS)
    if not getattr(answer, "choices", None):
        return Finding("failed", f"the server of {model} does not answer as an OpenAI-compatible one", _ADDRESS)
    return Finding("ok", f"{model} answers")
