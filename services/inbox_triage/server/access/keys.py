"""API keys. Their hashes are in a file and not in the database, so callers get in while the database is down."""

import fcntl
import hashlib
import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import (
    ConflictError,
    InvalidInputError,
    NotFoundError,
    UnauthenticatedError,
    UnavailableError,
)
from inbox_triage.store.private_files import write_private

KEY_PREFIX = "itk_"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@:-]{0,99}")


class ApiKey(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    tenant: str
    roles: tuple[Role, ...]
    sha256: str
    expires: Annotated[datetime, msgspec.Meta(tz=True)] | None = None


class KeyFile:
    """Read again whenever it changes, so a revoked key fails at its next call."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._stamp: object = None
        self._keys: dict[str, ApiKey] = {}

    def caller(self, secret: str) -> Caller:
        key = self.by_hash().get(_hash(secret))
        if key is None or (key.expires and key.expires <= datetime.now(UTC)):
            raise UnauthenticatedError("INVALID_KEY", "This API key is unknown, revoked or expired.")
        return Caller(key.tenant, key.name, frozenset(key.roles), authenticated=True)

    def by_hash(self) -> dict[str, ApiKey]:
        try:
            status = self._file.stat()
            if (stamp := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._stamp:
                keys = msgspec.json.decode(self._file.read_bytes(), type=list[ApiKey])
                self._keys, self._stamp = {key.sha256: key for key in keys}, stamp
        except (OSError, msgspec.DecodeError):
            advice = "`inbox-triage admin keys add` makes it"
            raise UnavailableError("KEYS_UNREADABLE", f"The API keys file cannot be read; {advice}.") from None
        return self._keys

    def add(self, name: str, tenant: str, roles: Collection[Role], expires: datetime | None = None) -> str:
        """Return the secret, which is stored nowhere. It has 256 random bits, so a fast hash is enough."""
        if not (NAME.fullmatch(name) and NAME.fullmatch(tenant)):
            raise InvalidInputError("INVALID_NAME", "A name or tenant is up to 100 letters, digits and _ . @ : -")
        secret = KEY_PREFIX + secrets.token_urlsafe(32)
        with self._editing() as keys:
            if (tenant, name) in keys:
                raise ConflictError("NAME_TAKEN", "This tenant already has a key of this name.")
            keys[tenant, name] = ApiKey(name, tenant, tuple(sorted(set(roles))), _hash(secret), expires)
        return secret

    def revoke(self, name: str, tenant: str) -> None:
        with self._editing() as keys:
            if not keys.pop((tenant, name), None):
                raise NotFoundError("UNKNOWN_KEY", "This tenant has no key of this name.")

    @contextmanager
    def _editing(self) -> Iterator[dict[tuple[str, str], ApiKey]]:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._file.with_name(f".{self._file.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            keys = {(key.tenant, key.name): key for key in self.by_hash().values()} if self._file.exists() else {}
            yield keys
            write_private(self._file, msgspec.json.format(msgspec.json.encode(list(keys.values()))) + b"\n")


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
