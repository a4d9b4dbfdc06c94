"""Settings of explanations."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Method = Literal["quick", "contextcite"]


class AttributionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    method: Method = Field("quick", description="contextcite is the slower reference: 64 ablations and a Lasso.")
    cache_entries: int = Field(5_000, ge=1, description="Explanations kept in memory.")
    max_running: int = Field(16, ge=1, description="Explanations being worked out at once; more are refused.")
