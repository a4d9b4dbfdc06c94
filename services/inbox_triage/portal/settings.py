"""Settings of the portal."""

import re
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator


class PortalSettings(BaseModel):
    """With no `inbox` file, the source is the EHR of the sync settings, if they name one."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    inbox: Path | None = Field(None, description="A FHIR or plain file. It is read again when it changes.")
    profile: str = Field("generic", description="The vendor profile for a FHIR file.")
    source: str = Field("", description="The file's name in marks, like `source` in a SortInbox request.")
    tenant: str | None = Field(None, description="Whose inbox it is. Unset: the sync settings' tenant.")
    as_of: datetime | None = Field(None, description="Stops the clock at this time, to look at an old export.")
    file_stale_minutes: float = Field(60, gt=0, description="The portal warns of a file that is older.")
    refresh_seconds: float = Field(10, gt=0, le=600)
    ehr_url: str = Field("", description="Opens a thread in the EHR. It may hold {patient}, {thread} and {message}.")

    @field_validator("ehr_url")
    @classmethod
    def _is_a_link(cls, url: str) -> str:
        if url and not re.fullmatch(r"https?://[^/{}\s]+(/([^{}\s]|\{(patient|thread|message)\})*)?", url):
            raise ValueError("must be an http(s) address, with only {patient}, {thread} or {message} after its host")
        return url
