"""A notice as a channel's message: filled into its templates, and sent through Apprise as plain text."""

import re
import time
import uuid
from typing import TYPE_CHECKING, Any

from liquid import Environment
from liquid.exceptions import LiquidError

from pagewarden.envelope import timestamp
from pagewarden.errors import InvalidInputError, PagewardenError
from pagewarden.events import AlertEvent, Notice
from pagewarden.records.delivery import Channel

if TYPE_CHECKING:
    from apprise import Apprise

DEFAULT_TITLE = "{{ title }}: {{ alert | default: type }}"
DEFAULT_BODY = """\
{{ message }}
{% if diff %}
{{ diff }}
{% else %}{% for proof in evidence %}The page says: “{{ proof[1] }}”
{% endfor %}{% endif %}
{{ url }}"""

_TITLE_LENGTH = 200
# What chat services would take for a mention or a disguised link, even in plain text. A zero-width space breaks it.
_CHAT_MARKUP = re.compile(r"<(?=[!@#]|[a-zA-Z]{2,20}:)|(?<![\w/])@(?=\w)|\](?=\()")


class _Templates(Environment):
    loop_iteration_limit = 10_000
    output_stream_limit = 100_000
    local_namespace_limit = 1_000_000


_templates = _Templates()


def check_channel(channel: Channel) -> None:
    """Raises InvalidInputError, whose message never holds the URL."""
    _apprise(channel)
    for part, template in (("title", channel.title), ("body", channel.body)):
        try:
            _templates.from_string(template or "").render(_variables(sample_alert("team")))
        except LiquidError as error:
            raise InvalidInputError(f"the template cannot be used: {error.message}", part) from None


def message_for(channel: Channel, event: Notice) -> tuple[str, str]:
    """The title and the body."""
    variables = _variables(event)
    title = " ".join(_filled(channel.title, DEFAULT_TITLE, variables).split())
    return title[:_TITLE_LENGTH], _filled(channel.body, DEFAULT_BODY, variables)


def send_to_channel(channel: Channel, event: Notice) -> None:
    """Blocks. Raises PagewardenError if the service did not take the message."""
    title, body = message_for(channel, event)
    # Declared as text, it is escaped for services that take HTML or Markdown.
    if not _apprise(channel).notify(body, title, body_format="text", interpret_escapes=False):
        raise PagewardenError(f"the {service_of(channel)} service did not take the message")


def service_of(channel: Channel) -> str:
    """All of a channel's URL that may be shown."""
    return channel.url.partition("://")[0]


def sample_alert(team: str) -> AlertEvent:
    return AlertEvent(
        id=uuid.uuid4().hex,
        team=team,
        watch="test",
        at=timestamp(time.time()),
        check="test",
        url="https://shop.example/kettle",
        alert="test",
        title="Pagewarden",
        message="This is a test. Kettle: price is 45 EUR, below 50 (was 60 EUR)",
        values={"price": 45, "currency": "EUR"},
        previous={"price": 60, "currency": "EUR"},
        evidence={"price": "€45.00"},
    )


def _apprise(channel: Channel) -> "Apprise":
    from apprise import Apprise, AppriseAsset  # slow to load, and many deployments have no channel

    sender = Apprise(asset=AppriseAsset(app_id="Pagewarden", app_desc="Pagewarden", async_mode=False))
    if not sender.add(channel.url):
        raise InvalidInputError("Apprise does not understand it; see its list of services for the form", "url")
    return sender


def _filled(template: str | None, default: str, variables: dict[str, Any]) -> str:
    """A template that fails on this event, or says nothing of it, must not cost the alert."""
    try:
        text = _templates.from_string(template or default).render(variables).strip()
    except LiquidError:
        text = ""
    return text or _templates.from_string(default).render(variables).strip()


def _variables(event: Notice) -> dict[str, Any]:
    return {name: _defused(value) for name, value in event.model_dump(mode="json").items()}


def _defused(value: Any) -> Any:
    if isinstance(value, str):
        return _CHAT_MARKUP.sub("\\g<0>\u200b", value)
    if isinstance(value, dict):
        return {name: _defused(inner) for name, inner in value.items()}
    return [_defused(inner) for inner in value] if isinstance(value, list) else value
