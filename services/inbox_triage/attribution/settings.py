"""Settings of explanations."""

from pydantic import BaseModel, ConfigDict


class AttributionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)
