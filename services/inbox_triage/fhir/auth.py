"""Signing in to a FHIR server: a bearer token, OAuth client credentials, or SMART Backend Services."""

import asyncio
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import httpx

from inbox_triage.fhir.fields import string
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.fhir.web import Reply, Web, same_origin
from inbox_triage.inbox.documents import decode_json, decode_text
from inbox_triage.inbox.errors import InvalidInputError, UnauthenticatedError

_ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
_USUAL_LIFETIME = 300


class Credentials:
    def __init__(self, settings: SyncSettings, base: str, web: Web) -> None:
        self._settings = settings
        self._base = base
        self._web = web
        self._token = settings.token.get_secret_value().strip() if settings.token else ""
        self._expires = 0.0
        self._signing_in = asyncio.Lock()

    async def headers(self) -> dict[str, str]:
        async with self._signing_in:
            if self._settings.client_id and time.monotonic() >= self._expires:
                await self._sign_in()
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    def renew(self) -> bool:
        """Forget a token that the server refused. False if there is no way to get another."""
        self._expires = 0
        return bool(self._settings.client_id)

    async def _sign_in(self) -> None:
        settings = self._settings
        url = settings.token_url or await self._discover()
        form = {"grant_type": "client_credentials"}
        options: dict[str, Any] = {}
        if settings.private_key_file:
            assertion = self._assertion(settings.private_key_file, url)
            form |= {"client_assertion_type": _ASSERTION_TYPE, "client_assertion": assertion}
            form["scope"] = "system/*.read" + (" system/Task.write system/Provenance.write" if settings.write else "")
        elif settings.client_secret:
            options["auth"] = (quote_plus(settings.client_id), quote_plus(settings.client_secret.get_secret_value()))
        if settings.scope:
            form["scope"] = settings.scope
        reply = await self._web.send("POST", url, data=form, **options)
        grant = _json(reply)
        self._token = string(grant, "access_token")
        if not self._token or not self._token.isascii():
            raise UnauthenticatedError(
                "EHR_SIGN_IN_FAILED",
                f"The EHR gave no token (HTTP {reply.status}). Check the client id, key and scope.",
            )
        lifetime = str(grant.get("expires_in"))
        self._expires = time.monotonic() + 0.8 * (float(lifetime) if lifetime.isdecimal() else _USUAL_LIFETIME)

    async def _discover(self) -> str:
        """Credentials go to another host only when the operator names it."""
        reply = await self._web.send(
            "GET", f"{self._base}/.well-known/smart-configuration", headers={"Accept": "application/json"}
        )
        url = string(_json(reply), "token_endpoint")
        with suppress(httpx.InvalidURL):
            if same_origin(httpx.URL(url), httpx.URL(self._base)):
                return url
        raise InvalidInputError(
            "TOKEN_URL_NEEDED",
            "The FHIR server names no token endpoint on its own host. Set INBOX_TRIAGE_SYNC__TOKEN_URL.",
        )

    def _assertion(self, key_file: Path, audience: str) -> str:
        import jwt
        from cryptography.hazmat.primitives.asymmetric import rsa
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        client, key_id = self._settings.client_id, self._settings.key_id
        claims = {"iss": client, "sub": client, "aud": audience, "exp": int(time.time()) + 240}
        try:
            key: Any = load_pem_private_key(key_file.read_bytes(), None)
            algorithm = "RS384" if isinstance(key, rsa.RSAPrivateKey) else "ES384"
            return jwt.encode(
                claims | {"jti": secrets.token_hex(16)},
                jwt.Key.load(key, algorithm),
                algorithm,
                {"kid": key_id} if key_id else {},
            )
        except (OSError, ValueError, TypeError, jwt.PyJWTError):
            raise InvalidInputError(
                "INVALID_PRIVATE_KEY", "private_key_file must be a readable RSA or P-384 key in PEM, with no password."
            ) from None


def _json(reply: Reply) -> Any:
    with suppress(InvalidInputError):
        return decode_json(decode_text(reply.body)) if reply.ok else None
    return None
