"""Settings of the portal."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class PortalSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    inbox: Path | None = None
