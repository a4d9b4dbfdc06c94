"""Which scoring model runs, and where."""

import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, FilePath


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ModelSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    folder: Path | None = Field(
        default=None, description="A model repository made by `train`. Unset: the bundled model."
    )
    workers: int = Field(default_factory=_cores, ge=1, description="Threads of the embedded runtime.")
    cache_entries: int = Field(default=100_000, ge=1, description="Scores kept in memory.")


class TritonSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    address: str = Field(default="", description="HOST:PORT of Triton's gRPC port. Unset: the embedded runtime alone.")
    timeout_seconds: float = Field(
        default=10, gt=0, description="The wait for one call before the embedded model steps in."
    )
    max_calls: int = Field(default=32, ge=1, description="Calls in flight at once.")
    tls: bool | None = Field(
        default=None, description="Unset: TLS unless Triton is on this machine and no CA file is given."
    )
    ca_file: FilePath | None = Field(
        default=None, description="Who signed Triton's certificate. Unset: the public roots."
    )
    cert_file: FilePath | None = Field(default=None, description="Our certificate, for a Triton that asks for one.")
    key_file: FilePath | None = Field(default=None, description="That certificate's private key.")

    @property
    def uses_tls(self) -> bool:
        local = self.address.rpartition(":")[0] in ("127.0.0.1", "localhost", "[::1]")
        return bool(self.ca_file or not local) if self.tls is None else self.tls
