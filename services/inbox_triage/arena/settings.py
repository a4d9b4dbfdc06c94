"""The arena's settings. With none set, nothing leaves the machine."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr


class LanguageModelSettings(BaseModel):
    """An OpenAI-compatible endpoint. Clinicians' questions are sent to it."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: HttpUrl = Field(description="The base URL, usually ending in /v1.")
    model: str = Field(description="The model's name at that endpoint.")
    api_key: SecretStr | None = None
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"


class ArenaSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    language_models: dict[str, LanguageModelSettings] = Field({}, description="By their names on the leaderboard.")
    rankers: dict[str, Path] = Field({}, description="Model folders to set against the current model, by name.")
    max_answer_tokens: int = Field(1024, ge=1)
    answer_timeout_seconds: float = Field(120, gt=0)
    max_turns: int = Field(10, ge=1)
    nppes_file: Path | None = Field(None, description="A local NPPES CSV file. When set, an NPI must be in it.")
