"""The only code that talks to a model. Whatever goes wrong on the way comes back as no answer."""

import asyncio
import base64
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import orjson
import structlog
from prometheus_client import Counter
from pydantic import BaseModel, Field, ValidationError

from pagewarden.messages import Picture
from pagewarden.settings import ModelSettings
from pagewarden.spending import Budget, today
from pagewarden_repairer.model.tokens import estimate

if TYPE_CHECKING:
    from openai import AsyncOpenAI

TOKENS = Counter("pagewarden_model_tokens", "Tokens sent to and received from models", ["model", "direction"])
CALLS = Counter("pagewarden_model_calls", "Questions put to models, by what came of them", ["model", "outcome"])

# What a picture is taken to cost until the server has counted it.
_PICTURE_TOKENS = 1500
_RETRIES = 2
# Servers differ in the options that they accept. After a refusal, the next of these sets is tried.
_DIALECTS = (
    ("response_format", "max_completion_tokens", "temperature"),
    ("response_format", "max_completion_tokens"),
    ("max_tokens",),
)
_REFUSED_OPTIONS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)

log = structlog.get_logger()


@dataclass(frozen=True)
class Question:
    name: str
    rules: str
    text: str
    schema: dict[str, Any]
    picture: Picture | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(ge=1, le=10_000_000)
    completion_tokens: int = Field(ge=0, le=10_000_000)


class _UnansweredError(Exception):
    """Its message is our own: a server's words may quote the key."""

    def __init__(self, cause: str, *, may_be_billed: bool = False) -> None:
        super().__init__(cause)
        self.may_be_billed = may_be_billed


class Server:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._client: AsyncOpenAI | None = None
        self._dialects: dict[str, int] = {}

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    async def complete(self, model: str, question: Question, seconds: float) -> bytes:
        if not self.settings.model_url and not self.settings.api_key:
            raise _UnansweredError("neither PAGEWARDEN_MODEL_URL nor OPENAI_API_KEY is set")
        from openai import APIStatusError, AsyncOpenAI, OpenAIError  # slow to load, and most processes never need it

        if self._client is None:
            url, key = self.settings.model_url, self.settings.api_key
            secret = key.get_secret_value() if key else "none"
            self._client = AsyncOpenAI(base_url=url, api_key=secret, max_retries=_RETRIES, timeout=None)
        try:
            async with asyncio.timeout(seconds):
                return await self._in_its_dialect(self._client, model, question)
        except TimeoutError:
            raise _UnansweredError(f"no answer within {seconds:.0f}s", may_be_billed=True) from None
        except APIStatusError as error:
            raise _UnansweredError(f"the server answered HTTP {error.status_code}") from None
        except (OpenAIError, ValueError):
            raise _UnansweredError("the server cannot be reached") from None

    async def _in_its_dialect(self, client: "AsyncOpenAI", model: str, question: Question) -> bytes:
        from openai import APIStatusError

        most = self.settings.model_answer_tokens
        shape = {"name": question.name, "strict": True, "schema": question.schema}
        options: dict[str, Any] = {
            "response_format": {"type": "json_schema", "json_schema": shape},
            "max_completion_tokens": most,
            "max_tokens": most,
            "temperature": 0,
        }
        dialect = self._dialects.get(model, 0)
        while True:
            try:
                answer = await client.chat.completions.with_raw_response.create(
                    model=model, messages=_messages(question), **{name: options[name] for name in _DIALECTS[dialect]}
                )
            except APIStatusError as error:
                dialect += 1
                if error.status_code not in _REFUSED_OPTIONS or dialect == len(_DIALECTS):
                    raise
            else:
                self._dialects[model] = dialect
                return bytes(answer.http_response.content)


def _messages(question: Question) -> list[Any]:
    content: object = question.text
    if picture := question.picture:
        address = f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"
        content = [{"type": "image_url", "image_url": {"url": address}}, {"type": "text", "text": question.text}]
    return [{"role": "system", "content": question.rules}, {"role": "user", "content": content}]


@dataclass
class Conversation:
    """One check's questions: paid for by its team, and over by `until`."""

    server: Server
    budget: Budget
    team: str
    until: float
    tokens: int = 0
    trace: list[str] = field(default_factory=list)
    # Models that gave no answer are not asked again in this check.
    silent: set[str] = field(default_factory=set)
    is_broke: bool = False

    @property
    def settings(self) -> ModelSettings:
        return self.server.settings

    async def ask(self, model: str, question: Question) -> dict[str, Any] | None:
        """A JSON object whose contents are still unchecked, or None."""
        seconds = min(self.settings.model_timeout.total_seconds(), self.until - time.time())
        # A model that refuses pictures may still read text.
        asked = f"{model} with a picture" if question.picture else model
        if seconds <= 0:
            self._lost(model, question, "late", "the time for this repair is over")
            self.silent.add(asked)
        if asked in self.silent:
            return None
        sent = estimate(question.rules + question.text) + (_PICTURE_TOKENS if question.picture else 0)
        day, held = today(), sent + self.settings.model_answer_tokens
        if not await self.budget.set_aside(self.team, day, held):
            self.is_broke = True
            self._lost(model, question, "over_budget", "the daily token budget is spent")
            return None
        try:
            body = await self.server.complete(model, question, seconds)
        except _UnansweredError as error:
            self.silent.add(asked)
            await self._pay(model, day, held, sent if error.may_be_billed else 0, 0)
            self._lost(model, question, "unanswered", str(error))
            return None
        completion = _json_object(body) or {}
        text = _text_in(completion)
        await self._pay(model, day, held, *_used(completion, sent, self.settings.model_answer_tokens))
        # Servers that cannot be held to a schema wrap their JSON in a fence, or put their reasoning first.
        text = text.rpartition("</think>")[2]
        answer = _json_object(text[text.find("{") : text.rfind("}") + 1])
        if answer is None:
            self._lost(model, question, "unusable", "the answer is refused, cut off or not JSON")
        else:
            CALLS.labels(model, "answered").inc()
        return answer

    async def _pay(self, model: str, day: int, held: int, sent: int, received: int) -> None:
        self.tokens += sent + received
        TOKENS.labels(model, "input").inc(sent)
        TOKENS.labels(model, "output").inc(received)
        await self.budget.correct(self.team, day, sent + received - held)

    def _lost(self, model: str, question: Question, outcome: str, cause: str) -> None:
        CALLS.labels(model, outcome).inc()
        self.trace.append(f"{question.name}: {cause}")
        log.warning("a model gave no answer", model=model, question=question.name, cause=cause)


def _json_object(written: str | bytes) -> dict[str, Any] | None:
    try:
        parsed = orjson.loads(written)
    except orjson.JSONDecodeError:
        return None
    return parsed if isinstance(parsed, dict) else None


def _text_in(completion: dict[str, Any]) -> str:
    match completion:
        case {"choices": [{"finish_reason": "length" | "content_filter"}, *_]}:
            return ""
        case {"choices": [{"message": {"content": str(text)} as message}, *_]} if not message.get("refusal"):
            return text
    return ""


def _used(completion: dict[str, Any], sent: int, most: int) -> tuple[int, int]:
    """A server that does not count is taken to have used all that it was allowed."""
    try:
        usage = _Usage.model_validate(completion.get("usage"))
    except ValidationError:
        return sent, most
    return usage.prompt_tokens, usage.completion_tokens
