"""TLS and authentication."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, FilePath, SecretStr, model_validator

from inbox_triage.fhir.settings import PrivateUrl
from inbox_triage.inbox.caller import Role

_STRICT = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class TlsSettings(BaseModel):
    model_config = _STRICT

    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    client_ca_file: FilePath | None = None
    behind_proxy: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.cert_file or self.key_file or self.client_ca_file) and not (self.cert_file and self.key_file):
            raise ValueError("needs both CERT_FILE and KEY_FILE")
        return self


class OidcSettings(BaseModel):
    """`audience` turns on bearer tokens for the API; `client_id` turns on the portal's sign-in."""

    model_config = _STRICT

    issuer: PrivateUrl
    audience: str = ""
    client_id: str = ""
    client_secret: SecretStr | None = None
    portal_url: PrivateUrl | None = None
    session_secret: SecretStr | None = Field(default=None, min_length=32)
    session_minutes: int = Field(default=480, ge=1)
    scope: str = "openid profile"
    subject_claim: str = "sub"
    tenant_claim: str = ""
    roles_claim: str = "roles"
    role_names: dict[str, Role] = Field(default_factory=lambda: {role.value: role for role in Role})

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.audience or self.client_id):
            raise ValueError("needs AUDIENCE (for the API), CLIENT_ID (for the portal) or both")
        if self.client_id and not (self.portal_url and self.session_secret):
            raise ValueError("CLIENT_ID needs PORTAL_URL and SESSION_SECRET")
        return self


class AuthSettings(BaseModel):
    model_config = _STRICT

    keys_file: Path | None = None
    metrics_token: SecretStr | None = Field(default=None, min_length=32)


class ClientSettings(BaseModel):
    """The client package reads these itself. They are listed so that a misspelt one is an error."""

    model_config = _STRICT

    token: SecretStr | None = None
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
