"""Settings of pair models."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class PairSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    comparator: str = ""
    tournament: Literal["cascade", "full"] = "cascade"
