"""Settings of pair models."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class PairSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    comparator: str = Field(
        default="", description="A hub id, a folder or an OpenAI-compatible URL. Unset: no pair model."
    )
    tournament: Literal["cascade", "full"] = "cascade"
    raise_levels: bool = Field(
        default=False, description="The model also reads each message alone, and may raise its level."
    )
    timeout_seconds: float = Field(
        default=300, gt=0, description="The wait for one inbox before the scoring model's order."
    )
    max_case_bytes: int = Field(
        default=8000, ge=1, description="A longer message and chart is left to the scoring model."
    )
    cache_entries: int = Field(default=200_000, ge=1, description="Answers kept in memory.")

    reuse_prefixes: bool = Field(default=True, description="A local model reads the shared start of its prompts once.")

    model: str = Field(default="", description="The model's name at the URL. Unset: the only one that it lists.")
    api_key: SecretStr | None = None
    max_calls: int = Field(default=8, ge=1, description="Requests in flight at the URL.")
    call_timeout_seconds: float = Field(default=30, gt=0, description="The wait for one answer from the URL or Triton.")
    extra_body: dict[str, Any] = Field(default={}, description="More fields for each request to the URL.")
