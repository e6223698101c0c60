"""Settings for the language models that the repairer may call."""

from pydantic import Field, SecretStr

from pagewarden.settings.base import SettingsGroup


class ModelSettings(SettingsGroup, frozen=True):
    model: str | None = Field(None, description="The model that repairs. Unset: no model is called")
    model_url: str | None = Field(None, description="Base URL of an OpenAI-compatible server")
    api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY", description="The server's key")
    strong_model: str | None = Field(None, description="The model that takes over when the first makes no progress")
    vision_model: str | None = Field(None, description="The model for screenshots and images")
