"""Every setting, read from INBOX_TRIAGE_* variables."""

import hashlib
import os
from typing import Any, Literal

import msgspec
from pydantic import AnyHttpUrl, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from inbox_triage.arena.settings import ArenaSettings
from inbox_triage.attribution.settings import AttributionSettings
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.portal.settings import PortalSettings
from inbox_triage.server.access.settings import AuthSettings, ClientSettings, OidcSettings, TlsSettings
from inbox_triage.server.admission import LimitSettings
from inbox_triage.store.settings import StoreSettings
from inbox_triage.triage.clock import ClockSettings
from inbox_triage.triage.order import AgingSettings
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.settings import ModelSettings, TritonSettings

PREFIX = "INBOX_TRIAGE_"

ServiceName = Literal["triage", "attribution", "arena"]


class Settings(BaseSettings):
    """A nested setting joins its names with two underscores: INBOX_TRIAGE_TRITON__ADDRESS."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_nested_delimiter="__", frozen=True, extra="forbid", hide_input_in_errors=True
    )

    host: str = "127.0.0.1"
    grpc_port: int = Field(50051, ge=0, le=65535)
    http_port: int = Field(8080, ge=0, le=65535)
    ops_port: int | None = Field(None, ge=0, le=65535)
    only: ServiceName | None = None
    drain_delay_seconds: float = Field(0, ge=0)
    drain_seconds: int = Field(20, ge=0)
    log_level: Literal["info", "warning", "error"] | None = None
    traces_url: AnyHttpUrl | None = None

    tls: TlsSettings = Field(default_factory=TlsSettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    oidc: OidcSettings | None = None
    limits: LimitSettings = Field(default_factory=LimitSettings)
    client: ClientSettings = Field(default_factory=ClientSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    triton: TritonSettings = Field(default_factory=TritonSettings)
    pair: PairSettings = Field(default_factory=PairSettings)
    clock: ClockSettings = Field(default_factory=ClockSettings)
    aging: AgingSettings = Field(default_factory=AgingSettings)
    store: StoreSettings = Field(default_factory=StoreSettings)
    sync: SyncSettings = Field(default_factory=SyncSettings)
    attribution: AttributionSettings = Field(default_factory=AttributionSettings)
    portal: PortalSettings = Field(default_factory=PortalSettings)
    arena: ArenaSettings = Field(default_factory=ArenaSettings)

    @property
    def authenticates(self) -> bool:
        return bool(self.auth.keys_file or self.oidc)

    @property
    def version(self) -> str:
        """Changes with any setting that can change an inbox's order. Secrets are masked before hashing."""
        chosen = self.model_dump(include={"clock", "aging", "pair"})
        return hashlib.sha256(msgspec.json.encode(chosen, enc_hook=str, order="sorted")).hexdigest()[:12]


def load_settings(**flags: Any) -> Settings:
    """Flags that were given (not None) win over the environment. A misspelt variable is an error, never ignored."""
    for name in os.environ:
        field = name.upper().removeprefix(PREFIX).partition("__")[0].lower()
        if name.upper().startswith(PREFIX) and field not in Settings.model_fields:
            raise InvalidInputError("UNKNOWN_SETTING", f"{name} is not a setting.")
    try:
        return Settings(**_given(flags))
    except ValidationError as error:
        first = error.errors()[0]
        name = PREFIX + "__".join(map(str, first["loc"])).upper()
        problem = "not a setting" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        raise InvalidInputError("INVALID_SETTING", f"{name}: {problem}.") from None
    except SettingsError as error:
        raise InvalidInputError("INVALID_SETTING", f"A list or table setting must be JSON: {error}.") from None


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: _given(v) if isinstance(v, dict) else v for name, v in flags.items() if v is not None}
