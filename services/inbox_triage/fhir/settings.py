"""Settings of the EHR connector and its alerts."""

from datetime import datetime
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, model_validator


def _private_url(url: str) -> str:
    """Patient data and credentials cross a network only under TLS."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.port == 0:
        raise ValueError("must be an https:// address with no user name in it")
    if parts.scheme == "http" and not _is_loopback(parts.hostname):
        raise ValueError("must use https://, unless it is on this machine")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


PrivateUrl = Annotated[str, AfterValidator(_private_url)]


class SyncSettings(BaseModel):
    """Sign-in is by `token`, by `client_id` with `client_secret`, or by `client_id` with `private_key_file` (SMART)."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    fhir_url: PrivateUrl | None = None
    profile: str = "generic"
    tenant: str = "default"
    since: datetime | None = None
    interval_seconds: float = Field(default=60, ge=1)
    write: bool = False
    searches: tuple[str, ...] = ()

    token: SecretStr | None = None
    client_id: str = ""
    client_secret: SecretStr | None = None
    private_key_file: Path | None = None
    key_id: str = ""
    token_url: PrivateUrl | None = None
    scope: str = ""

    page_size: int = Field(default=200, ge=1, le=1000)
    timeout_seconds: float = Field(default=30, gt=0)
    retries: int = Field(default=4, ge=0)
    overlap_seconds: float = Field(default=120, ge=0)
    full_refresh_minutes: float = Field(default=60, gt=0)

    webhook_url: PrivateUrl | None = None
    webhook_secret: SecretStr | None = None
    escalate_minutes: float = Field(default=30, gt=0)
    backlog_minutes: float = Field(default=60, ge=0)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if sum(way is not None for way in (self.token, self.client_secret, self.private_key_file)) > 1:
            raise ValueError("set only one of token, client_secret and private_key_file")
        if bool(self.client_id) != bool(self.client_secret or self.private_key_file):
            raise ValueError("client_id goes with either client_secret or private_key_file")
        if self.webhook_url and not self.webhook_secret:
            raise ValueError("webhook_url needs webhook_secret, which signs each alert")
        return self
