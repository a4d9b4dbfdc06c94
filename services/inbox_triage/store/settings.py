"""Where marks, votes and site models are kept."""

import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, SecretStr


def _private_data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "inbox-triage"


class StoreSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: SecretStr | None = Field(None, description="A PostgreSQL or SQLite URL. Unset: a SQLite file in data_dir.")
    data_dir: Path = Field(default_factory=_private_data_folder, description="A folder that only this user can read.")
    secret_key: SecretStr | None = Field(
        None, min_length=32, description="Keys the pseudonyms. Unset: generated once and kept in the database."
    )
    connect_timeout_seconds: int = Field(2, ge=1)
    statement_timeout_seconds: float = Field(5, gt=0)
