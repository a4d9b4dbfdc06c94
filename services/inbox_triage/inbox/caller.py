"""Who is asking."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    INTEGRATION = "integration"
    CLINICIAN = "clinician"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class Caller:
    """The identity behind a request. The default is the one user of a server without authentication."""

    tenant: str = "default"
    subject: str = "local"
    roles: frozenset[Role] = frozenset(Role)
    authenticated: bool = False
